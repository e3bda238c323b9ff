if host_machine.system() != 'windows'
  net_programs += ['backends/alike', 'backends/hangup', 'backends/idle_limit', 'backends/interrupted', 'backends/scripts']
endif
