net_sources = files(
  'src/address.c',
  'src/connect_host.c',
  'src/connection.c',
  'src/copy.c',
  'src/host_name.c',
  'src/os_io.c',
  'src/os_socket.c',
  'src/pipe.c',
  'src/reactor.c',
  'src/read.c',
  'src/resolver.c',
  'src/runtime.c',
  'src/runtime_dump.c',
  'src/signal.c',
  'src/signal_route.c',
  'src/socket.c',
  'src/socket_close.c',
  'src/socket_stream.c',
  'src/stream.c',
  'src/tcp.c',
  'src/udp.c',
  'src/unix.c',
  'src/watch.c',
)
net_args = []
net_dependencies = []
net_backends = []

if host_machine.system() == 'windows'
  subdir('windows')
else
  net_sources += files('src/sys_posix.c', 'src/sys_posix_error.c')
  net_dependencies += dependency('threads')
endif

if get_option('epoll').require(host_machine.system() == 'linux').allowed()
  net_backends += 'epoll'
  net_sources += files('src/backend_epoll.c')
endif
subdir('io_uring')
subdir('kqueue')
if get_option('poll').allowed()
  net_backends += 'poll'
  net_sources += files('src/backend_poll.c')
endif
foreach backend : net_backends
  net_args += '-DASYNC__WITH_' + backend.to_upper()
endforeach
summary('reactor back ends', net_backends, list_sep: ', ')

layer = {
  'description': 'A network reactor, runtime, sockets and streams',
  'needs': ['core', 'time', 'host', 'pool'],
  'include': include_directories('include'),
  'sources': net_sources,
  'dependencies': net_dependencies,
  'c_args': net_args,
}
