layer = {
  'description': 'A seeded scheduler, a simulated network and a cancel sweep, for tests',
  'needs': ['core', 'time', 'host', 'pool', 'net'],
  'include': include_directories('include'),
  'sources': files(
    'src/addresses.c',
    'src/network.c',
    'src/scenario.c',
    'src/scheduler.c',
    'src/simulation.c',
    'src/tcp.c',
    'src/udp.c',
  ),
  # The caller's blocks are reused for objects of several types.
  'c_args': ['-fno-strict-aliasing'],
}
