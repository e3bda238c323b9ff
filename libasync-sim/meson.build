layer = {
  'description': 'A seeded scheduler, a simulated network and a cancel sweep, for tests',
  # The caller's blocks are reused for objects of several types.
  'c_args': ['-fno-strict-aliasing'],
}
