cmocka = declare_dependency(
  link_with: static_library('test-runner', 'runner.c'),
  include_directories: include_directories('.'),
)
test('must_fail', executable('runner-must-fail', 'must_fail.c', dependencies: cmocka),
  should_fail: true, suite: 'support')
# On WebAssembly the first failure ends the program.
if host_machine.cpu_family() != 'wasm32'
  test('runner', executable('runner-can-fail', 'can_fail.c', dependencies: cmocka), suite: 'support')
endif
