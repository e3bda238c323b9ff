cmocka = declare_dependency(
  link_with: static_library('test-runner', 'runner.c'),
  include_directories: include_directories('.'),
)
# On WebAssembly the first failure ends the program.
test('runner', executable('runner-can-fail', 'can_fail.c', dependencies: cmocka),
  should_fail: host_machine.cpu_family().startswith('wasm'), suite: 'support')
