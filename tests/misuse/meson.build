# Every C file in a folder that is named after a layer is a sample. run.py gives their form.
misuse_args = []
foreach name : layers
  misuse_args += ['--include', meson.project_source_root() / layer_folders[name] / 'include',
    '--samples', meson.current_source_dir() / name]
endforeach

foreach compiler : ['gcc', 'clang']
  test(compiler, find_program('run.py'), args: [compiler] + misuse_args, suite: 'misuse',
    timeout: 120)
endforeach
