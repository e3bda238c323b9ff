if not hosted
  subdir('runner')
endif

on_board = host_machine.system() == 'none'
test_args = (hosted ? system_args : []) + (on_board or board_on_host ? ['-DTEST_ON_BOARD'] : [])
# Optimising the test programs is most of a build's time, so the default build optimises only the
# libraries and examples. Builds without debug information, as in CI's other steps, optimise all.
if hosted and get_option('debug') and get_option('optimization') == '2'
  test_args += ['-O0', '-U_FORTIFY_SOURCE']
endif
test_support_dep = declare_dependency(
  link_with: static_library('test-support', 'panic.c', 'script.c', 'test.c',
    dependencies: [cmocka, libasync_dep]),
  include_directories: include_directories('.'),
  compile_args: test_args,
  dependencies: [cmocka, hosted ? dependency('threads') : []],
)
if board_on_host
  # Linked whole, or the library's weak default would be found first.
  test_support_dep = declare_dependency(dependencies: test_support_dep,
    link_whole: static_library('board-on-host', 'board_on_host.c', dependencies: libasync_dep))
endif
