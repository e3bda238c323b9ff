# Each of `os_programs` runs once on every back end, which it learns from ASYNC_TEST_BACKEND.
os_programs = []
os_programs += host_machine.system() == 'windows' ? ['file'] : ['file', 'file_posix']

foreach program : os_programs
  built = executable('os-' + program.replace('/', '-'), program + '.c',
    dependencies: [test_support_dep, libasync_dep])
  foreach flavour, variables : net_flavours
    test(program + '-' + flavour, built, env: variables,
      suite: ['os', variables['ASYNC_TEST_BACKEND']], timeout: 120)
  endforeach
endforeach

# It uses only the blocking pool, so one back end is enough.
if host_machine.system() != 'windows'
  test('file_huge',
    executable('os-file_huge', 'file_huge.c', dependencies: [test_support_dep, libasync_dep]),
    suite: ['os', 'large'], timeout: 120)
endif

# These use the net suite's fixture.
foreach program : host_machine.system() == 'windows' ? ['send_file'] : ['send_file', 'standard']
  built = executable('os-' + program, program + '.c', dependencies: net_fixture_dep)
  foreach flavour, variables : net_flavours
    test(program + '-' + flavour, built, env: variables,
      suite: ['os', variables['ASYNC_TEST_BACKEND']], timeout: 120)
  endforeach
  if kqueue_double_dep.found()
    test(program + '-kqueue',
      executable(built.name() + '-kqueue', objects: built.extract_all_objects(recursive: true),
        dependencies: [kqueue_double_dep, net_fixture_dep]),
      env: {'ASYNC_TEST_BACKEND': 'kqueue'}, suite: ['os', 'kqueue'], timeout: 120)
  endif
endforeach

if host_machine.system() == 'linux'
  foreach program : ['start', 'life']
    built = executable('os-process-' + program, 'process' / program + '.c',
      dependencies: [net_fixture_dep, dependency('threads')])
    foreach flavour, variables : net_flavours
      test('process/' + program + '-' + flavour, built, env: variables,
        suite: ['os', variables['ASYNC_TEST_BACKEND']], timeout: 120)
    endforeach
  endforeach
else
  message('The tests of child processes are skipped: they read /proc')
endif

# It uses only the blocking pool, so one back end is enough.
test('paths', executable('os-paths', 'paths.c', dependencies: [test_support_dep, libasync_dep]),
  suite: 'os', timeout: 120)
