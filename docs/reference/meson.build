find_program('doxygen')
header_folders = []
foreach name, folder : layer_folders
  header_folders += meson.project_source_root() / folder / 'include' / 'libasync'
endforeach

custom_target('reference',
  output: ['html', 'man3'],
  command: [find_program('build.py'), '@OUTDIR@', meson.project_version(), header_folders],
  depfile: 'reference.d',
  install: true,
  install_dir: [get_option('datadir') / 'doc' / 'libasync', get_option('mandir')],
)
