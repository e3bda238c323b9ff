# The files for CMake's find_package(). Each layer has one of its own, so that the layers can be
# installed one at a time.
cmake_folder = get_option('libdir') / 'cmake' / 'libasync'

if 'core' in layers
  settings = {
    'version': meson.project_version(),
    'major': meson.project_version().split('.')[0],
    'pointer_size': cc.get_define('__SIZEOF_POINTER__'),
    'cmakedir': get_option('prefix') / cmake_folder,
    'includedir': get_option('prefix') / get_option('includedir'),
    'bindir': get_option('prefix') / get_option('bindir'),
    'options': ' '.join(text_args),
  }
  foreach file : ['libasync-config.cmake', 'libasync-config-version.cmake']
    configure_file(input: file + '.in', output: file, format: 'cmake@', configuration: settings,
      install_dir: cmake_folder)
  endforeach
endif

umbrella_needs = []
foreach name : layers
  umbrella_needs += name in optional_layers ? [] : [name]
endforeach
foreach name : layers + ['libasync']
  configure_file(input: 'target.cmake.in', output: 'target-@0@.cmake'.format(name), format: 'cmake@',
    configuration: {
      'name': name,
      'needs': ' '.join(layer_needs.get(name, umbrella_needs)),
      'links': ' '.join(layer_links.get(name, [])),
    },
    install_dir: cmake_folder,
  )
endforeach
