# The steps in tools/checks/ build these outside the tree. They are listed here for clang-tidy.
foreach name, dep : layer_deps
  executable('uses-' + name, 'programs/libasync-@0@.c'.format(name), dependencies: dep,
    build_by_default: false)
endforeach
executable('uses-all', 'programs/libasync.c', dependencies: libasync_dep, build_by_default: false)
