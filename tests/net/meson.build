suite_hosted_programs += ['address']

# Each of `net_programs` runs once on every back end, which it learns from ASYNC_TEST_BACKEND.
net_programs = ['close', 'pace', 'runtime', 'runtime_state', 'tcp']
if host_machine.system() == 'linux'
  net_programs += 'accept_calls'
  net_programs += 'descriptors'
  net_programs += 'failed_calls'
  test('first_subscription',
    executable('net-first_subscription', 'first_subscription.c',
      dependencies: [test_support_dep, libasync_dep, dependency('dl'), dependency('threads')]),
    suite: 'net', timeout: 120)
endif
net_fixture_dep = declare_dependency(
  link_with: static_library('net-fixture', 'fixture.c',
    dependencies: [test_support_dep, libasync_dep]),
  include_directories: include_directories('.'),
  dependencies: [test_support_dep, libasync_dep],
)

subdir('backends')
subdir('daemon')
subdir('io_uring')
subdir('kqueue')
subdir('serve')
subdir('sockets')
subdir('streams')
subdir('windows')

# The others need the system's descriptors or threads.
if 'sim' in layers
  simulated_fixture = static_library('net-fixture-sim', 'fixture.c', c_args: '-DTEST_SIMULATED',
    dependencies: [test_support_dep, libasync_dep])
endif
simulated_programs = 'sim' in layers ? ['runtime', 'serve/clients', 'serve/stop', 'sockets/addresses', 'sockets/datagrams', 'sockets/portable', 'streams/messages', 'tcp'] : []

foreach program : net_programs
  built = executable('net-' + program.replace('/', '-'), program + '.c',
    dependencies: net_fixture_dep)
  foreach flavour, variables : net_flavours
    test(program + '-' + flavour, built, env: variables,
      suite: ['net', variables['ASYNC_TEST_BACKEND']], timeout: 120)
  endforeach
  if program in simulated_programs
    test(program + '-sim',
      executable(built.name() + '-sim', objects: built.extract_all_objects(recursive: true),
        link_with: simulated_fixture, dependencies: [test_support_dep, libasync_dep]),
      suite: ['net', 'sim'], timeout: 120)
  endif
  if kqueue_double_dep.found()
    test(program + '-kqueue',
      executable(built.name() + '-kqueue', objects: built.extract_all_objects(recursive: true),
        dependencies: [kqueue_double_dep, net_fixture_dep]),
      env: {'ASYNC_TEST_BACKEND': 'kqueue'}, suite: ['net', 'kqueue'], timeout: 120)
  endif
endforeach
