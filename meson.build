project('libasync', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized', 'default_library=both'],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
board_on_host = '-DASYNC__BOARD_ON_HOST' in get_option('c_args') # see tools/checks/board-on-host.sh
hosted = host_machine.system() not in ['none', 'wasi'] and not board_on_host
elf = hosted and host_machine.system() not in ['windows', 'cygwin', 'darwin']
version_needed = '>=' + meson.project_version()

add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wstrict-prototypes',
    '-Wmissing-prototypes', '-Wundef', '-Wvla', '-Wwrite-strings', '-fno-semantic-interposition',
    # Panic messages name a source file from the top of the project.
    '-fmacro-prefix-map=../=', '-fmacro-prefix-map=@0@/='.format(meson.current_source_dir())),
  language: 'c',
)
# Asks the system's headers for everything that strict C11 hides.
system_args = ['-D_GNU_SOURCE']
if host_machine.system() == 'windows'
  system_args = ['-D_WIN32_WINNT=0x0A00', '-DWIN32_LEAN_AND_MEAN'] # which halves the time to compile
endif

# A call within a library is direct, and one into another takes no jump through the PLT.
elf_args = elf ? cc.get_supported_arguments('-fno-plt') : []
elf_link_args = elf ? cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions') : []

fs = import('fs')
assertion_args = get_option('assertions') ? ['-DASYNC__ASSERTIONS'] : []
text_args = get_option('panic_text') ? [] : ['-DASYNC_NO_PANIC_TEXT']
port_args = get_option('custom_port') ? ['-DASYNC_CUSTOM_PORT'] : []

# What a line of a sources.txt may ask for. A layer adds conditions of its own.
conditions = [hosted ? 'hosted' : 'bare']
if host_machine.system() == 'windows'
  conditions += 'windows'
elif hosted
  conditions += ['posix', host_machine.system() in ['linux', 'android'] ? 'linux' : 'bsd']
endif

layer_folders = {}
layer_needs = {}
optional_layers = []
foreach line : fs.read('layers.txt').split('\n')
  row = line.split()
  if row.length() > 0 and not line.startswith('#')
    layer_folders += {row[0]: row[1]}
    layer_needs += {row[0]: row[2] == '-' ? [] : row[2].split(',')}
    optional_layers += 'optional' in row ? [row[0]] : []
  endif
endforeach
foreach name : get_option('layers')
  if name != 'all' and name not in layer_folders
    error('There is no layer called "@0@": choose from @1@'.format(name, ', '.join(layer_folders.keys())))
  endif
endforeach

# Each layer's folder describes its library in `layer`; they are all built the same way here.
layers = []
layer_deps = {}
layer_libraries = {}
layer_sources = {}
layer_links = {} # a layer's `dependencies`, as CMake names them
foreach name, folder : layer_folders
  if name not in get_option('layers') and 'all' not in get_option('layers')
    continue
  endif
  subdir(folder)
  if not layer.get('wanted', true)
    continue
  endif
  package = 'libasync-' + name
  include = include_directories(folder / 'include')
  sources = []
  foreach entry : fs.read(folder / 'sources.txt').split()
    parts = entry.split(':')
    if parts.length() == 1 or parts[0] in conditions + layer.get('conditions', [])
      sources += files(folder / parts[-1])
    endif
  endforeach
  needs = []
  requires = []
  foreach needed : layer_needs[name]
    needs += dependency('libasync-' + needed, version: version_needed)
    requires += 'libasync-@0@ >= @1@'.format(needed, meson.project_version())
  endforeach

  version_script = configure_file(input: 'abi' / package + '.map', output: package + '.map',
    configuration: {'version': meson.project_version()})
  script_arg = '-Wl,--version-script=' + meson.current_build_dir() / package + '.map'

  lib = library('async-' + name, sources,
    include_directories: include,
    dependencies: needs + layer.get('dependencies', []),
    c_args: ['-DASYNC__BUILDING'] + assertion_args + text_args + port_args + elf_args
      + layer.get('c_args', [])
      + (hosted ? system_args : ['-ffreestanding', '-ffunction-sections', '-fdata-sections']),
    gnu_symbol_visibility: 'hidden',
    version: meson.project_version(),
    soversion: meson.project_version().split('.')[0],
    link_args: (elf ? [script_arg] : []) + elf_link_args + layer.get('link_args', []),
    link_depends: version_script,
    install: true,
    # A program's own run path does not reach the layers that it needs only through others.
    install_rpath: elf and get_option('prefix') != '/usr' ? '$ORIGIN' : '',
  )
  install_subdir(folder / 'include' / 'libasync', install_dir: get_option('includedir'))
  pkgconfig.generate(lib, name: package, filebase: package, description: layer['description'],
    requires: requires, extra_cflags: text_args)

  dep = declare_dependency(link_with: lib, include_directories: include, compile_args: text_args,
    dependencies: needs, version: meson.project_version())
  meson.override_dependency(package, dep)
  layers += name
  layer_deps += {name: dep}
  layer_libraries += {name: lib}
  layer_sources += {name: sources}
  layer_links += {name: layer.get('cmake_links', [])}
endforeach

subdir('libasync')
subdir('packaging/cmake')

top_level = not meson.is_subproject()
build_examples = get_option('examples').disable_auto_if(not top_level).allowed()
if build_examples
  subdir('examples')
endif
if get_option('benchmarks').enabled()
  subdir('bench')
endif
if get_option('reference').enabled()
  subdir('docs/reference')
endif
if get_option('model_check').enabled()
  subdir('tests/model')
endif
# cmocka needs an operating system, so other targets have the runner in tests/support. Where it is
# not installed, -Dtests=enabled builds subprojects/cmocka.wrap, and `auto` downloads nothing.
tests_option = get_option('tests').disable_auto_if(not top_level).require(get_option('panic_text'),
  error_message: 'the tests read the texts of panics, so they need -Dpanic_text=true')
if hosted
  cmocka = dependency('cmocka', required: tests_option)
endif
build_tests = hosted ? cmocka.found() : tests_option.allowed()
if build_tests
  subdir('tests')
endif

summary({'layers': layers, 'examples': build_examples, 'tests': build_tests},
  bool_yn: true, list_sep: ', ')
