example_programs = {}

if 'net' in layers
  server_options_dep = declare_dependency(
    link_with: static_library('server-options', 'options.c',
      c_args: system_args, dependencies: layer_deps['net']),
    dependencies: layer_deps['net'],
  )
  example_programs += {
    'echo-server': executable('echo-server', 'echo-server.c', dependencies: server_options_dep),
    'tcp-proxy': executable('tcp-proxy', 'proxy/main.c', 'proxy/proxy.c',
      dependencies: server_options_dep),
  }
endif

if 'os' in layers and 'sync' in layers and host_machine.system() != 'windows'
  kv_store_dep = declare_dependency(
    link_with: static_library('kv-store', 'kv/store.c', c_args: system_args),
    include_directories: 'kv',
  )
  example_programs += {
    'kv-server': executable('kv-server', 'kv/server.c',
      dependencies: [libasync_dep, server_options_dep, kv_store_dep]),
    'run-jobs': executable('run-jobs', 'jobs/main.c', 'jobs/list.c', 'jobs/job.c',
      dependencies: [server_options_dep, layer_deps['os'], layer_deps['sync']]),
  }
endif

if 'os' in layers and not meson.is_cross_build() and host_machine.system() != 'windows'
  llhttp = dependency('libllhttp', required: false, method: 'pkg-config', include_type: 'system')
  # Debian 12 has no library, but its node-llhttp has the sources. They are not ours to warn about.
  if not llhttp.found() and fs.is_file('/usr/share/llhttp/llhttp.c')
    llhttp_include = include_directories('/usr/share/include/llhttp', is_system: true)
    llhttp = declare_dependency(
      link_with: static_library('llhttp',
        '/usr/share/llhttp/api.c', '/usr/share/llhttp/http.c', '/usr/share/llhttp/llhttp.c',
        include_directories: llhttp_include, c_args: '-w'),
      include_directories: llhttp_include,
    )
  endif
  if llhttp.found()
    example_programs += {
      'file-server': executable('file-server',
        'file_server/main.c', 'file_server/request.c', 'file_server/response.c', 'file_server/beneath.c',
        c_args: [system_args, 'tls' in layers ? ['-DWITH_TLS'] : []],
        dependencies: [server_options_dep, layer_deps['os'], layer_deps.get('tls', []), llhttp]),
    }
  else
    message('Skipping the file server: it needs llhttp (libllhttp-dev, or node-llhttp on Debian 12)')
  endif
endif

if 'tls' in layers and 'os' in layers
  example_programs += {
    'tls-cat': executable('tls-cat', 'tls-cat.c',
      dependencies: [server_options_dep, layer_deps['os'], layer_deps['tls']]),
  }
endif

if 'sim' in layers and 'net' in layers
  sim_world = files('sim/world.c', 'sim/peers.c', 'proxy/proxy.c')
  example_programs += {
    'sim-demo': executable('sim-demo', 'sim/main.c', sim_world,
      dependencies: [server_options_dep, layer_deps['sim']]),
  }
endif

if 'sync' in layers and 'pool' in layers
  if host_machine.system() != 'windows'
    example_programs += {
      'bridge': executable('promise-bridge', 'bridge/main.c', 'bridge/directory.c',
        dependencies: [libasync_dep, dependency('threads')]),
    }
  endif
  if 'net' in layers
    example_programs += {
      'async-demo': executable('async-demo',
        'demo/main.c', 'demo/http.c', 'demo/client.c', 'demo/primes.c',
        dependencies: [libasync_dep, server_options_dep]),
    }
  endif
endif

subdir('foreign')
subdir('cpp')
subdir('curl')

if host_machine.system() == 'none'
  subdir('board')
elif host_machine.cpu_family() == 'wasm32'
  subdir('wasm')
endif
