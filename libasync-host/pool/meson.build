layer = {
  'description': 'A work-stealing thread pool, and a pool for blocking calls',
  'needs': ['core', 'time', 'host'],
  'include': include_directories('include'),
  'sources': files(
    'src/blocking.c',
    'src/blocking_pool.c',
    'src/dump.c',
    'src/idle.c',
    'src/pool.c',
    'src/worker.c',
  ),
}
