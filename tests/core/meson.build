suite_programs += ['adapters', 'any', 'coro', 'coro_drop', 'coro_forms', 'durations', 'future', 'join', 'join_large',
  'no_panic_text', 'reader', 'select', 'stream', 'wait', 'wait_freed', 'waker']

# A coroutine in a translation unit of its own, for `coro_forms`.
suite_deps += declare_dependency(
  link_with: static_library('doubler', 'doubler.c', dependencies: [test_support_dep, libasync_dep]),
)

subdir('tasks')
