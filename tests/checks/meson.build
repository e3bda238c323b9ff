# Checks of the project's promises, made on what was built.
python = find_program('python3')
nm = find_program('nm')

# The checks compile as a user would, with the flags from the .pc files.
build_root = meson.project_build_root()
pkg_config = find_program('pkg-config', 'pkgconf')
toolchain = environment({'PKG_CONFIG': pkg_config.full_path(), 'NM': nm.full_path(),
  'PKG_CONFIG_ALLOW_SYSTEM_CFLAGS': '1', 'PYTHONDONTWRITEBYTECODE': '1'})
sanitized = get_option('b_sanitize') != 'none'
sanitizer_args = sanitized ? ['-fsanitize=' + get_option('b_sanitize'), '-fno-sanitize-recover=all'] : []
toolchain.set('CC', cc.cmd_array() + sanitizer_args, separator: ' ')
toolchain.prepend('PKG_CONFIG_PATH', meson.global_build_root() / 'meson-uninstalled',
  get_option('pkg_config_path'))
toolchain.prepend('LD_LIBRARY_PATH', build_root)

cxx_args = []
foreach name : ['g++', 'clang++']
  cxx = find_program(name, required: false)
  if cxx.found()
    cxx_args += ['--cxx', cxx.full_path()]
  endif
endforeach

built = []
foreach name, lib : layer_libraries
  binaries = [lib]
  if get_option('default_library') == 'both'
    binaries = [lib.get_static_lib(), lib.get_shared_lib()]
  endif
  built += binaries
  # A sanitizer adds symbols of its own, and the headers' check runs no code for it to watch.
  if sanitized
    continue
  endif
  layer_args = ['libasync-' + name, meson.project_source_root() / layer_folders[name] / 'include']
  test(name + '-symbols', python, args: [files('symbols.py'), layer_args, binaries],
    env: toolchain, suite: 'checks')
  test(name + '-headers', python, args: [files('headers.py'), layer_args, cxx_args],
    env: toolchain, suite: 'checks', timeout: 120)
endforeach

# A sanitizer has nothing to watch in a block that is not run.
docs_args = sanitized ? ['--only-run'] : []
foreach name, folder : layer_folders
  if name not in layers
    docs_args += ['--unbuilt', meson.project_source_root() / folder / 'include']
  elif name in optional_layers
    docs_args += ['--package', 'libasync-' + name]
  endif
endforeach
test('docs', python, args: [files('docs.py'), meson.project_source_root(), build_root, docs_args],
  env: toolchain, depends: built, suite: 'checks', timeout: 300, priority: 1)

if 'core' in layers and not sanitized
  test('checks-can-fail', python, args: files('can_fail.py'), env: toolchain, depends: built,
    suite: 'checks', timeout: 120)
  test('constructors', python, args: files('constructors.py'), env: toolchain, suite: 'checks',
    timeout: 120)
endif
