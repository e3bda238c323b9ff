suite_programs += [
  'channels/broadcast',
  'channels/byte_ring',
  'channels/channel',
  'channels/channel_waiters',
  'channels/feed_model',
  'channels/latest',
  'channels/model',
  'channels/oneshot',
  'channels/promise',
]
suite_hosted_programs += ['channels/races']
if 'time' in layers
  suite_programs += ['channels/timed']
endif
