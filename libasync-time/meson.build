layer = {
  'description': 'Timers, sleeps, intervals, timeouts and a virtual clock, in freestanding C',
}
