# Each of `os_programs` runs once on every back end, which it learns from ASYNC_TEST_BACKEND.
os_programs = []

foreach program : os_programs
  built = executable('os-' + program.replace('/', '-'), program + '.c',
    dependencies: [test_support_dep, libasync_dep])
  foreach backend : net_backends
    test(program + '-' + backend, built, env: {'ASYNC_TEST_BACKEND': backend},
      suite: ['os', backend], timeout: 120)
  endforeach
endforeach
