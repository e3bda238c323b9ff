layer = {
  'description': 'Channels, promises, locks and cancel tokens, in freestanding C',
}
