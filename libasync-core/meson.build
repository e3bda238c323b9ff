install_data('libasync-gdb.py', install_dir: get_option('datadir') / 'libasync')

layer = {
  'description': 'Futures, coroutines, tasks and a local executor, in freestanding C',
  'include': include_directories('include'),
  'sources': files(
    'src/adapters.c',
    'src/board_park.c',
    'src/dump.c',
    'src/error.c',
    'src/future.c',
    'src/futures.c',
    'src/group.c',
    'src/hooks.c',
    'src/join.c',
    'src/local.c',
    'src/parallel.c',
    'src/select.c',
    'src/slab.c',
    'src/task.c',
    'src/task_join.c',
    'src/wait.c',
    'src/waker.c',
    'src/wakes.c',
    hosted ? 'src/port_hosted.c' : 'src/port_bare.c',
  ),
}
