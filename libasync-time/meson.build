layer = {
  'description': 'Timers, sleeps, intervals, timeouts and a virtual clock, in freestanding C',
  'needs': ['core'],
  'include': include_directories('include'),
  'sources': files(
    'src/interval.c',
    'src/sleep.c',
    'src/ticks.c',
    'src/timeout.c',
    'src/timers.c',
    'src/virtual_clock.c',
    hosted ? 'src/queue_wheel.c' : 'src/queue_heap.c',
  ),
}
