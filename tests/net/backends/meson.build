if host_machine.system() != 'windows'
  net_programs += ['backends/alike', 'backends/hangup', 'backends/interrupted', 'backends/scripts']
endif
