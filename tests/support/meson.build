if not cmocka.found()
  subdir('runner')
endif

on_board = host_machine.system() == 'none'
test_support_dep = declare_dependency(
  link_with: static_library('test-support', 'panic.c', 'script.c', 'test.c',
    dependencies: [cmocka, libasync_dep]),
  include_directories: include_directories('.'),
  compile_args: (hosted ? system_args : []) + (on_board ? ['-DTEST_ON_BOARD'] : []),
  dependencies: [cmocka, hosted ? dependency('threads') : []],
)
