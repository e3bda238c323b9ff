# EVFILT_USER came late to NetBSD and OpenBSD. Their older releases use the poll back end.
has_kqueue = host_machine.system() not in ['linux', 'windows'] and cc.has_header_symbol(
  'sys/event.h', 'EVFILT_USER', prefix: '#include <sys/types.h>')
if get_option('kqueue').require(has_kqueue,
    error_message: 'this system has no kqueue with EVFILT_USER').allowed()
  net_backends += 'kqueue'
  net_sources += files('backend_kqueue.c')
endif
