suite_programs = ['combined', 'idle_limit', 'interval', 'long_polls', 'parallel', 'queue_heap', 'sleep', 'static_init', 'ticks',
  'timeout', 'timers']
suite_programs += 'generator'
suite_hosted_programs = ['million', 'queue_wheel']
if not hosted
  suite_programs += ['rtos_park', 'tick_park']
endif
