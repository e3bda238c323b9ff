suite_programs += [
  'tasks/dump',
  'tasks/errors',
  'tasks/group',
  'tasks/handle',
  'tasks/local',
  'tasks/outbox',
  'tasks/outbox_model',
  'tasks/own_executor',
  'tasks/park',
  'tasks/scale',
  'tasks/shutdown',
  'tasks/slab',
  'tasks/task',
]
suite_hosted_programs += ['tasks/spawn_races', 'tasks/stress_tasks', 'tasks/stress_wakes']
if on_board or board_on_host
  suite_programs += 'tasks/interrupt_executor'
endif
