if 'sync' not in layers
  message('The tests of sim are skipped: they need sync too')
  subdir_done()
endif
suite_programs += ['dial', 'limits', 'network', 'planted', 'reports']

# The files of SWEEP()s, each sweep_NAME.c: see sweep.h. The real ones run on every back end.
simulated_sweeps = ['bytes', 'core', 'feeds', 'hangup', 'idle_limit', 'net', 'outbox', 'sync', 'serve']
real_sweeps = ['backlog', 'hangup', 'idle_limit', 'net', 'outbox', 'system', 'serve']
real_sweeps += 'signal_set'
real_sweeps += 'os' in layers ? ['process'] : []
real_sweeps += 'os' in layers ? ['send_file'] : []
real_sweeps += 'os' in layers ? ['file'] : []
simulated_sweeps += 'generator'
real_sweeps += 'generator'
simulated_sweeps += 'dial'
real_sweeps += 'dial'
real_sweeps += 'os' in layers ? ['paths'] : []
sweep_deps = {}
if 'tls' in layers
  simulated_sweeps += 'tls'
  real_sweeps += 'tls'
  sweep_deps += {'tls': [layer_deps['tls'], openssl]}
endif

sweep_programs = []
foreach sweep : simulated_sweeps
  built = executable('sim-sweep_' + sweep, 'sweep_' + sweep + '.c',
    dependencies: [test_support_dep, libasync_dep, sweep_deps.get(sweep, [])])
  sweep_programs += built
  test('sweep_' + sweep, built, suite: ['sim', 'sweep'], timeout: 120)
endforeach
foreach sweep : host_machine.system() == 'windows' ? [] : real_sweeps
  built = executable('real-sweep_' + sweep, 'sweep_' + sweep + '.c', c_args: '-DSWEEP_REAL',
    dependencies: [test_support_dep, libasync_dep, sweep_deps.get(sweep, [])])
  sweep_programs += built
  foreach flavour, variables : net_flavours
    test('sweep_' + sweep + '-' + flavour, built, env: variables,
      suite: ['sim', 'sweep', variables['ASYNC_TEST_BACKEND']], timeout: 120)
  endforeach
  if kqueue_double_dep.found()
    test('sweep_' + sweep + '-kqueue',
      executable(built.name() + '-kqueue', objects: built.extract_all_objects(recursive: true),
        dependencies: [kqueue_double_dep, test_support_dep, libasync_dep, sweep_deps.get(sweep, [])]),
      env: {'ASYNC_TEST_BACKEND': 'kqueue'}, suite: ['sim', 'sweep', 'kqueue'], timeout: 120)
  endif
endforeach
if host_machine.system() != 'windows' and not meson.is_cross_build()
  test('every_future', find_program('python3'),
    args: [files('every_future.py'), meson.project_source_root(), ','.join(layers), sweep_programs],
    suite: 'sim', timeout: 240)
else
  message('The check that every future is swept is skipped: it runs the real sweeps, natively')
endif

if build_examples and 'sim-demo' in example_programs
  test('sweep_proxy',
    executable('sim-sweep_proxy', 'sweep_proxy.c', sim_world,
      dependencies: [test_support_dep, libasync_dep]),
    suite: 'sim', timeout: 240)
endif
test('file_order', find_program('python3'),
  args: [files('file_order.py'), meson.project_source_root() / 'libasync-sim/src'], suite: 'sim')

gdb = find_program('gdb', required: false)
if gdb.found() and get_option('debug') and get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  test('gdb_script', find_program('python3'),
    args: [files('gdb_script.py', '../../libasync-core/libasync-gdb.py'),
      executable('sim-debuggee', 'debuggee.c', dependencies: libasync_dep)],
    suite: 'sim', timeout: 120)
else
  message('The test of the gdb script is skipped: it needs gdb, and a native, unsanitized build with debug information')
endif
