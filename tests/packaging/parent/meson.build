project('parent', 'c', default_options: ['buildtype=debug'])

# tools/checks/wrap.sh supplies the programs and the layers' names.
foreach layer : [''] + import('fs').read('layers.txt').split()
  suffix = layer == '' ? '' : '-' + layer
  name = 'libasync' + suffix
  test(name, executable('uses' + suffix, 'programs' / name + '.c', dependencies: dependency(name)))
endforeach
