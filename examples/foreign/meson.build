# Each is built if its loop is installed. The libraries depend on neither.
if 'host' in layers and not meson.is_cross_build()
  foreach name, package : {'libuv': 'libuv', 'glib': 'glib-2.0'}
    loop = dependency(package, required: false, method: 'pkg-config', include_type: 'system')
    if loop.found()
      example_programs += {
        'foreign-' + name: executable('foreign-' + name, name + '.c',
          c_args: system_args, dependencies: [layer_deps['host'], loop]),
      }
    endif
  endforeach
endif
