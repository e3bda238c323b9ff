if not cmocka.found()
  subdir('runner')
endif

test_support_dep = declare_dependency(
  link_with: static_library('test-support', 'panic.c', 'script.c', 'test.c',
    dependencies: [cmocka, libasync_dep]),
  include_directories: include_directories('.'),
  compile_args: hosted ? system_args : [],
  dependencies: [cmocka, hosted ? dependency('threads') : []],
)
