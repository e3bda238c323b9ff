liburing = dependency('liburing', version: '>=2.3',
  required: get_option('io_uring').require(host_machine.system() == 'linux'))
if liburing.found()
  net_backends += 'io_uring'
  net_sources += files('backend.c', 'operations.c', 'wait.c')
  net_dependencies += liburing
endif
