project('cmocka', 'c', version: '1.1.5', license: 'Apache-2.0')

features = ['SIGNAL_H', 'INTTYPES_H', 'SNPRINTF', 'VSNPRINTF', 'GCC_THREAD_LOCAL_STORAGE']
if host_machine.system() != 'windows'
  features += ['STRINGS_H', 'SIGLONGJMP', 'STRSIGNAL']
endif
# Its warnings are not ours to mend.
private_args = ['-w', '-D_GNU_SOURCE']
foreach feature : features
  private_args += '-DHAVE_' + feature
endforeach

# cmocka.h declares uintptr_t itself unless it sees a guard that it knows, and musl has none of them.
public_args = host_machine.system() == 'linux' ? ['-D_UINTPTR_T'] : []

include = include_directories('include', is_system: true)
cmocka_dep = declare_dependency(
  link_with: static_library('cmocka', 'src/cmocka.c', include_directories: include,
    c_args: private_args + public_args, override_options: ['optimization=0']),
  include_directories: include,
  compile_args: public_args,
)
