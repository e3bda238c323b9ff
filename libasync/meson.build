# The umbrella: one header and one package for every layer that was built, but the optional ones.
includes = []
packages = []
all_deps = []
foreach name : layers
  if name in optional_layers
    continue
  endif
  includes += '#include <libasync/@0@.h>'.format(name)
  packages += 'libasync-@0@ >= @1@'.format(name, meson.project_version())
  all_deps += layer_deps[name]
endforeach

configure_file(input: 'libasync.h.in', output: 'libasync.h',
  configuration: {'includes': '\n'.join(includes)},
  install_dir: get_option('includedir') / 'libasync',
)
pkgconfig.generate(name: 'libasync', description: 'Async/await for C', requires: packages,
  version: meson.project_version())

libasync_dep = declare_dependency(include_directories: include_directories('..'),
  dependencies: all_deps, version: meson.project_version())
meson.override_dependency('libasync', libasync_dep)
