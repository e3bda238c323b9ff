if 'time' not in layers or 'sync' not in layers
  subdir_done()
endif

foreach program : ['bytes', 'hook', 'late_timers', 'storm', 'sweep']
  test(program,
    executable('board-' + program, program + '.c', 'machine_@0@.c'.format(host_machine.cpu_family()),
      dependencies: [test_support_dep, libasync_dep]),
    suite: 'board',
    timeout: 120,
  )
endforeach

test('priorities',
  executable('board-priorities', 'priorities.c', 'machine_@0@.c'.format(host_machine.cpu_family()),
    'levels_@0@.c'.format(host_machine.cpu_family()),
    dependencies: [test_support_dep, libasync_dep]),
  suite: 'board',
  timeout: 120,
)

# Its kernel switches threads on PendSV.
if host_machine.cpu_family() == 'arm'
  test('preemption',
    executable('board-preemption', 'preemption.c', 'kernel.c', 'machine_arm.c',
      dependencies: [test_support_dep, libasync_dep]),
    suite: 'board',
    timeout: 120,
  )
endif

if is_variable('board_firmware')
  example_test = find_program('example.py')
  test('example', example_test, args: [example_board, board_firmware.full_path()],
    depends: board_firmware, suite: 'board', timeout: 120)
  # The manual's figures are for this board and these options.
  if example_board == 'microbit' and get_option('optimization') == 's' and not get_option('assertions')
    test('example-costs', find_program('example_costs.py'),
      args: [board_firmware.full_path(), files('../../docs/embedded.md')],
      depends: board_firmware, suite: 'board', timeout: 180)
  endif
endif
