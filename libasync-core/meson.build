install_data('libasync-gdb.py', install_dir: get_option('datadir') / 'libasync')

layer = {
  'description': 'Futures, coroutines, tasks and a local executor, in freestanding C',
}
