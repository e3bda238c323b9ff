# These check their own results.
foreach name : ['async-demo', 'bridge', 'cpp-await']
  if name in example_programs
    test(name, example_programs[name], suite: 'examples', timeout: 120)
  endif
endforeach

if 'sim-demo' in example_programs
  test('sim-demo', example_programs['sim-demo'], args: ['--seeds', '1000'], suite: ['examples', 'sim'],
    timeout: 240)
  if not meson.is_cross_build()
    test('sim_demo', find_program('python3'),
      args: [files('sim_demo.py'), example_programs['sim-demo']], suite: 'examples')
  endif
endif

# These are driven from another process.
if 'net' in layers and not meson.is_cross_build()
  python = find_program('python3')
  if 'async-demo' in example_programs
    test('demo_serve', python, args: [files('demo_serve.py'), example_programs['async-demo']],
      suite: 'examples', timeout: 120)
  endif
  if 'run-jobs' in example_programs
    run_jobs = [files('run_jobs.py'), example_programs['run-jobs']]
    foreach backend : net_backends
      test('run-jobs-' + backend, python, args: [run_jobs, backend, 'Input', 'Results', 'Stopping'],
        suite: ['examples', backend], timeout: 240)
    endforeach
    test('run-jobs-scale', python, args: [run_jobs, 'auto', 'Scale'],
      env: {'SANITIZER': get_option('b_sanitize')}, suite: 'examples', timeout: 240)
  endif
  # Between them, the two servers try every back end on one thread and on several.
  foreach backend : net_backends
    foreach name, threads : {'echo-server': backend == 'epoll' ? 1 : 3, 'tcp-proxy': backend == 'epoll' ? 3 : 1}
      test(name + '-' + backend, python,
        args: [files(name.underscorify() + '.py'), example_programs[name],
          '--backend', backend, '--threads', threads.to_string()],
        env: {'THREADS_UNDER_TSAN': (threads > 1 and get_option('b_sanitize') == 'thread').to_string()},
        suite: ['examples', backend], timeout: 120)
    endforeach
  endforeach
endif

if 'kv-server' in example_programs
  test('kv_store', executable('kv-store', 'kv_store.c',
    dependencies: [test_support_dep, libasync_dep, kv_store_dep]), suite: 'examples')
  if not meson.is_cross_build()
    foreach backend : net_backends
      test('kv-server-' + backend, python,
        args: [files('kv_server.py'), example_programs['kv-server'], '--backend', backend],
        suite: ['examples', backend], timeout: 120)
    endforeach
  endif
endif

if 'file-server' in example_programs
  foreach backend : net_backends
    test('file-server-' + backend, python,
      args: [files('file_server.py'), 'tls' in layers ? 'tls' : 'plain', example_programs['file-server'],
        '--backend', backend, '--threads', backend == 'poll' ? '1' : '2'],
      suite: ['examples', backend], timeout: 240)
  endforeach
elif 'os' in layers and not meson.is_cross_build() and host_machine.system() != 'windows'
  test('file-server', find_program('sh'), suite: 'examples',
    args: ['-c', 'echo "file-server was not built: llhttp is absent"; exit 77'])
endif

if 'tls-cat' in example_programs and not meson.is_cross_build()
  test('tls-cat', python, args: [files('tls_cat.py'), example_programs['tls-cat']],
    suite: 'examples', timeout: 120)
endif

subdir('libraries')
