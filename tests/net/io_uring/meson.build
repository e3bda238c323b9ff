if 'io_uring' in net_backends
  with_both = 'epoll' in net_backends and 'poll' in net_backends
  test('ring',
    executable('net-ring', 'ring.c', 'faults.c',
      c_args: '-DWITH_EPOLL_AND_POLL=@0@'.format(with_both.to_int()),
      dependencies: [net_fixture_dep, liburing, dependency('dl'), dependency('threads')]),
    env: {'ASYNC_TEST_BACKEND': 'io_uring'}, suite: ['net', 'io_uring'], timeout: 120)
  if 'one_thread' in net_flavours
    test('ring_on_one_thread',
      executable('net-ring_on_one_thread', 'one_thread.c', 'faults.c',
        dependencies: [net_fixture_dep, liburing, dependency('dl'), dependency('threads')]),
      env: net_flavours['one_thread'], suite: ['net', 'io_uring'], timeout: 120)
  endif
endif
