net_programs += ['daemon/pool', 'daemon/resolver', 'daemon/runtime_main']
if host_machine.system() != 'windows'
  net_programs += ['daemon/adopted', 'daemon/inherited', 'daemon/process', 'daemon/signal_set']
endif
if host_machine.system() == 'linux'
  net_programs += 'daemon/dial'
endif
