suite_programs += [
  'channels/channel',
  'channels/channel_waiters',
  'channels/model',
  'channels/oneshot',
  'channels/promise',
]
suite_hosted_programs += ['channels/races']
if 'time' in layers
  suite_programs += ['channels/timed']
endif
