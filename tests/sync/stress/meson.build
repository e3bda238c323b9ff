if 'pool' in layers
  suite_hosted_programs += ['stress/channel', 'stress/locks', 'stress/signals']
endif
