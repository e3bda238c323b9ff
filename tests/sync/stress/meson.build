if 'pool' in layers
  suite_hosted_programs += ['stress/bytes', 'stress/channel', 'stress/feeds', 'stress/locks',
    'stress/signals']
endif
