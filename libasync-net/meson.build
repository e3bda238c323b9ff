net_dependencies = ['windows' in conditions ? cc.find_library('ws2_32') : dependency('threads')]

liburing = dependency('liburing', version: '>=2.3',
  required: get_option('io_uring').require('linux' in conditions))
net_dependencies += liburing
# EVFILT_USER came late to NetBSD and OpenBSD. Their older releases use the poll back end.
has_kqueue = 'bsd' in conditions and cc.has_header_symbol('sys/event.h', 'EVFILT_USER',
  prefix: '#include <sys/types.h>')

net_backends = []
net_args = []
foreach backend, wanted : {
  'epoll': get_option('epoll').require('linux' in conditions).allowed(),
  'io_uring': liburing.found(),
  'kqueue': get_option('kqueue').require(has_kqueue,
    error_message: 'this system has no kqueue with EVFILT_USER').allowed(),
  'poll': get_option('poll').allowed(),
}
  if wanted
    net_backends += backend
    net_args += '-DASYNC__WITH_' + backend.to_upper()
  endif
endforeach
summary('reactor back ends', net_backends, list_sep: ', ')

# Streams were in this library in 1.0. ELF finds a symbol in any library that a program needs, but
# Windows and macOS look only in the one that it was linked from.
net_link_args = []
if 'windows' in conditions
  net_link_args = [meson.project_source_root() / 'abi/libasync-net.def']
elif host_machine.system() == 'darwin'
  net_link_args = ['-L' + meson.project_build_root(), '-Wl,-reexport-lasync-core', '-Wl,-reexport-lasync-time']
endif

layer = {
  'description': 'A network reactor, a runtime and sockets',
  'conditions': net_backends,
  'dependencies': net_dependencies,
  'cmake_links': ['windows' in conditions ? 'ws2_32' : 'Threads::Threads'] + (liburing.found() ? ['uring'] : []),
  'c_args': net_args,
  'link_args': net_link_args,
}
