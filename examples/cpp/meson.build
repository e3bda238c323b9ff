# Built if there is a C++20 compiler that matches the C one. The libraries need none.
if 'host' not in layers or meson.is_cross_build() or not add_languages('cpp', required: false, native: false)
  subdir_done()
endif
cpp = meson.get_compiler('cpp')

# CC alone may have chosen another word size or C library, or another runtime for instrumented code.
libc_header = '#include <limits.h>'
instrumented = get_option('b_sanitize') != 'none' or get_option('b_lto') or get_option('b_coverage')
if (cpp.links('#include <coroutine>\n#include <string>\nint main() { std::noop_coroutine()(); }',
    args: '-std=c++20', name: 'C++20 coroutines')
  and cpp.sizeof('void *') == cc.sizeof('void *')
  and cpp.get_define('__GLIBC__', prefix: libc_header) == cc.get_define('__GLIBC__', prefix: libc_header)
  and (cpp.get_id() == cc.get_id() or not instrumented))
  example_programs += {
    'cpp-await': executable('cpp-await', 'main.cpp', dependencies: layer_deps['host'],
      override_options: ['cpp_std=c++20']),
  }
else
  message('The C++ example is skipped: it needs a C++20 compiler that matches the C compiler')
endif
