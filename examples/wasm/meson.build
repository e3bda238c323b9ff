# A module with no main() and no system calls: it imports only what run.mjs gives it.
if 'time' in layers and 'sync' in layers
  wasm_module = executable('module.wasm', 'module.c', dependencies: libasync_dep,
    link_args: ['-nostartfiles', '-Wl,--no-entry'])
  test('wasm', find_program('node', native: true), args: [files('run.mjs'), wasm_module],
    suite: 'examples')
endif
