net_programs += ['sockets/addresses', 'sockets/datagrams', 'sockets/portable']
if host_machine.system() == 'linux'
  net_programs += 'sockets/linux'
endif
if host_machine.system() != 'windows'
  net_programs += 'sockets/posix'
endif
