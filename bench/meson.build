# Our side of the benchmarks. bench/run builds it shared and static, and the peers beside it.
if host_machine.system() != 'linux' or 'net' not in layers or 'sync' not in layers
  error('The benchmarks need Linux and every layer: use -Dbenchmarks=disabled')
endif

bench_libasync = executable('bench-libasync',
  'common/listen.c',
  'common/main.c',
  'common/meters.c',
  'libasync/echo.c',
  'libasync/families.c',
  'libasync/harness.c',
  'libasync/pool.c',
  'libasync/sync.c',
  'libasync/tasks.c',
  'libasync/timers.c',
  c_args: system_args,
  dependencies: [libasync_dep, dependency('threads')],
)
test('smoke', bench_libasync, args: '--smoke', suite: 'bench')
test('idle-socket', bench_libasync, args: '--smoke', env: ['BENCH_IDLE_SOCKET=1'], suite: 'bench')

bench_client = executable('bench-client', 'client.c', 'common/meters.c', 'start.c',
  c_args: system_args)
test('echo', bench_client, args: ['10', '1000', bench_libasync, '--echo', '10'], suite: 'bench')
test('echo-idle', bench_client, args: ['10', '1000', bench_libasync, '--echo', '10'],
  env: ['BENCH_IDLE_LIMIT=1'], suite: 'bench')

subdir('servers')
