example_programs = {}

if 'net' in layers
  server_options_dep = declare_dependency(
    link_with: static_library('server-options', 'options.c',
      c_args: system_args, dependencies: layer_deps['net']),
    dependencies: layer_deps['net'],
  )
  example_programs += {
    'echo-server': executable('echo-server', 'echo-server.c', dependencies: server_options_dep),
  }
endif

subdir('foreign')
