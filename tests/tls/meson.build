suite_deps += [layer_deps['tls'], openssl]
suite_hosted_programs += ['config', 'handshake']

if 'sim' in layers and 'sync' in layers
  suite_hosted_programs += ['duplex_pool', 'duplex_simulated', 'ending', 'layers', 'stream',
    'tickets']
else
  message('The tests of TLS as a stream are skipped: they need sim and sync')
endif

if 'os' in layers and host_machine.system() != 'windows'
  suite_hosted_programs += ['daemon']
endif
