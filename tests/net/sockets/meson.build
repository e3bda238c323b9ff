net_programs += 'sockets/portable'
if host_machine.system() != 'windows'
  net_programs += 'sockets/posix'
endif
