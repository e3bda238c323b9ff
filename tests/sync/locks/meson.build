suite_programs += [
  'locks/mutex',
  'locks/notify',
  'locks/rwlock',
  'locks/semaphore',
  'locks/token',
  'locks/waiting',
]
suite_hosted_programs += ['locks/stress_mutex', 'locks/stress_tokens']
if 'time' in layers
  suite_programs += ['locks/scale', 'locks/timed', 'locks/until']
endif
