if 'sync' not in layers
  message('The tests of sim are skipped: they need sync too')
  subdir_done()
endif
suite_programs += ['network', 'planted', 'reports', 'sweep_core', 'sweep_net', 'sweep_sync']
if host_machine.system() != 'windows'
  suite_programs += 'sweep_system'
endif
if build_examples and 'sim-demo' in example_programs
  test('sweep_proxy',
    executable('sim-sweep_proxy', 'sweep_proxy.c', sim_world,
      dependencies: [test_support_dep, libasync_dep]),
    suite: 'sim', timeout: 240)
endif
test('every_future', find_program('python3'),
  args: [files('every_future.py'), meson.project_source_root()], suite: 'sim')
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
