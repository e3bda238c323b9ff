suite_hosted_programs += ['outbox', 'own_executor']
subdir('offload')
subdir('stealing')

# It has to know whether the libraries were built with assertions.
test('stale_wake',
  executable('pool-stale_wake', 'stale_wake.c', c_args: assertion_args,
    dependencies: [test_support_dep, libasync_dep]),
  suite: 'pool',
)
