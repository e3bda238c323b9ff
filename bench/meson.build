# Our side of the benchmarks. bench/run builds it as a release, and the peers beside it.
if host_machine.system() != 'linux' or 'host' not in layers
  error('The benchmarks need Linux and the host layer: use -Dbenchmarks=disabled')
endif

bench_libasync = executable('bench-libasync',
  'libasync/harness.c',
  'libasync/main.c',
  'libasync/tasks.c',
  c_args: system_args,
  dependencies: libasync_dep,
)
test('smoke', bench_libasync, args: '--smoke', suite: 'bench')
