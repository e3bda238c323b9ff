suite_hosted_programs += ['address', 'runtime', 'stream', 'tcp']
if host_machine.system() == 'linux'
  suite_hosted_programs += 'descriptors'
endif
suite_deps += declare_dependency(link_with: static_library('net-fixture', 'fixture.c',
  dependencies: [test_support_dep, libasync_dep]))
