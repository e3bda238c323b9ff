layer = {
  'description': 'A network reactor, runtime, sockets and streams',
  'needs': ['core', 'time', 'host'],
  'include': include_directories('include'),
  'sources': files(
    'src/address.c',
    'src/backend_epoll.c',
    'src/os_error.c',
    'src/os_io.c',
    'src/os_socket.c',
    'src/reactor.c',
    'src/runtime.c',
    'src/socket.c',
    'src/socket_close.c',
    'src/socket_stream.c',
    'src/stream.c',
    'src/tcp.c',
  ),
}
