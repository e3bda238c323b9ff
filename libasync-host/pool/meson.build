layer = {
  'description': 'A work-stealing thread pool, and a pool for blocking calls',
}
