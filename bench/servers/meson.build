# Whole servers, and the program that loads them. libuv's are built here too, so that both sides
# have the same flags and the same store.
bench_load = executable('bench-load',
  '../common/meters.c',
  '../start.c',
  'file.c',
  'load.c',
  'load_kv.c',
  'load_tcp.c',
  'load_udp.c',
  c_args: system_args,
)

bench_server_lib = static_library('bench-server',
  '../common/listen.c',
  '../common/meters.c',
  'file.c',
  'server.c',
  c_args: system_args,
)
bench_store_lib = static_library('bench-store', '../../examples/kv/store.c', c_args: system_args)

bench_server_libasync = executable('bench-server-libasync', 'libasync.c',
  c_args: system_args, link_with: bench_server_lib, dependencies: libasync_dep)
bench_kv_libasync = executable('bench-kv-libasync',
  '../../examples/kv/server.c',
  '../../examples/options.c',
  c_args: system_args, link_with: bench_store_lib, dependencies: libasync_dep)

bench_servers = {'libasync': bench_server_libasync}
bench_kv_commands = {'libasync': [bench_kv_libasync, '--port', '0']}

bench_libuv = dependency('libuv', required: false, include_type: 'system')
if bench_libuv.found()
  bench_server_libuv = executable('bench-server-libuv', 'libuv.c', 'libuv_kv.c', 'libuv_udp.c',
    c_args: system_args, link_with: [bench_server_lib, bench_store_lib], dependencies: bench_libuv)
  bench_servers += {'libuv': bench_server_libuv}
  bench_kv_commands += {'libuv': [bench_server_libuv, 'kv']}
endif

foreach runtime, server : bench_servers
  foreach load : ['churn', 'file', 'udp', 'udp_gso']
    test(f'servers/@load@-@runtime@', bench_load, args: [load, '208', server, load], suite: 'bench')
  endforeach
endforeach
if find_program('redis-benchmark', required: false).found()
  foreach runtime, command : bench_kv_commands
    foreach load : ['kv', 'kv_pipeline']
      test(f'servers/@load@-@runtime@', bench_load, args: [load, '1600', command], suite: 'bench')
    endforeach
  endforeach
endif
