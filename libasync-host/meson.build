layer = {
  'description': 'The system clock, a park for threads, foreign loops, and blocking on a future',
  'needs': ['core', 'time'],
  'dependencies': [dependency('threads')],
  'include': include_directories('include'),
  'sources': files(
    'src/block_on.c',
    'src/clock.c',
    'src/foreign.c',
    'src/os_linux.c',
    'src/park.c',
    'src/task_wait.c',
    'src/thread_posix.c',
  ),
}
