host_sources = files(
  'src/block_on.c',
  'src/clock.c',
  'src/foreign.c',
  'src/park.c',
  'src/task_wait.c',
)
host_dependencies = [dependency('threads')]

if host_machine.system() == 'windows'
  host_sources += files('src/os_windows.c', 'src/thread_windows.c')
  host_dependencies = [cc.find_library('synchronization')]
elif host_machine.system() in ['linux', 'android']
  host_sources += files('src/os_linux.c', 'src/thread_posix.c')
else
  host_sources += files('src/os_posix.c', 'src/thread_posix.c')
endif

layer = {
  'description': 'The system clock, a park for threads, foreign loops, and blocking on a future',
  'needs': ['core', 'time'],
  'dependencies': host_dependencies,
  'include': include_directories('include'),
  'sources': host_sources,
}
