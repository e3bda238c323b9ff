layer = {
  'description': 'The system clock, a park for threads, foreign loops, and blocking on a future',
  'dependencies': ['windows' in conditions ? cc.find_library('synchronization') : dependency('threads')],
  'cmake_links': ['windows' in conditions ? 'synchronization' : 'Threads::Threads'],
}
