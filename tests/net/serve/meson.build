net_programs += ['serve/clients', 'serve/stop']
if host_machine.system() == 'linux'
  net_programs += 'serve/system'
  # Its time goes into the kernel's work on 19,000 connections, which is the same in every build.
  if get_option('debug') and get_option('b_sanitize') == 'none'
    net_programs += 'serve/load'
  endif
endif
