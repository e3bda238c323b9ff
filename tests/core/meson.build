suite_programs += ['adapters', 'coro', 'coro_drop', 'coro_forms', 'future', 'join', 'select', 'wait',
  'waker']
suite_hosted_programs += ['join_large', 'wait_hosted']

# A coroutine in a translation unit of its own, for `coro_forms`.
suite_deps += declare_dependency(
  link_with: static_library('doubler', 'doubler.c', dependencies: [test_support_dep, libasync_dep]),
)

subdir('tasks')
