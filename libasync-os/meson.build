layer = {
  'description': 'Files, paths, standard streams and child processes',
}
