# Our side of the benchmarks. bench/run builds it as a release, and the peers beside it.
if host_machine.system() != 'linux' or 'net' not in layers or 'sync' not in layers
  error('The benchmarks need Linux and every layer: use -Dbenchmarks=disabled')
endif

bench_libasync = executable('bench-libasync',
  'common/main.c',
  'common/meters.c',
  'libasync/families.c',
  'libasync/pool.c',
  'libasync/sync.c',
  'libasync/tasks.c',
  'libasync/timers.c',
  c_args: system_args,
  dependencies: [libasync_dep, dependency('threads')],
)
test('smoke', bench_libasync, args: '--smoke', suite: 'bench')
