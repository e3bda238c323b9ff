net_programs += ['daemon/pool', 'daemon/resolver']
if host_machine.system() != 'windows'
  net_programs += ['daemon/adopted', 'daemon/inherited', 'daemon/process']
endif
