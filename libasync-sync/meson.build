layer = {
  'description': 'Channels, promises, locks and cancel tokens, in freestanding C',
  'needs': ['core'],
  'include': include_directories('include'),
  'sources': files(
    'src/cancel.c',
    'src/channel.c',
    'src/mutex.c',
    'src/notify.c',
    'src/oneshot.c',
    'src/promise.c',
    'src/rwlock.c',
    'src/semaphore.c',
  ),
}
