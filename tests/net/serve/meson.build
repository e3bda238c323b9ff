net_programs += ['serve/clients', 'serve/stop']
if host_machine.system() == 'linux'
  net_programs += ['serve/load', 'serve/system']
endif
