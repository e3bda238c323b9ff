if host_machine.system() == 'windows'
  test('winsock',
    executable('net-winsock', 'winsock.c', dependencies: [net_fixture_dep, net_dependencies]),
    suite: ['net', 'poll'], timeout: 120)
  test('winsock-controls',
    executable('net-winsock-controls', 'controls.c', c_args: system_args,
      dependencies: [net_fixture_dep, net_dependencies]),
    suite: ['net', 'poll'], timeout: 120)
endif
