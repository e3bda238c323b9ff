project('parent', 'c', default_options: ['buildtype=debug'])

foreach suffix : ['', '-core', '-time', '-sync', '-host', '-pool', '-net', '-sim']
  name = 'libasync' + suffix
  test(name, executable('uses' + suffix, 'programs' / name + '.c', dependencies: dependency(name)))
endforeach
