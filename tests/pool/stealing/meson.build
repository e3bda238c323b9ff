suite_hosted_programs += [
  'stealing/driver',
  'stealing/dump',
  'stealing/fairness',
  'stealing/running',
  'stealing/shutdown',
]
if host_machine.system() == 'linux'
  suite_hosted_programs += ['stealing/linux', 'stealing/start_failure']
endif
