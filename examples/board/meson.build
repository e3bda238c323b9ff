example_board = {'cortex-m0': 'microbit', 'rv32imac': 'riscv_virt', 'rv32imc': 'riscv_virt'}.get(
  host_machine.cpu(), '')

if example_board != '' and 'time' in layers and 'sync' in layers
  board_firmware = executable('firmware', example_board + '.c', 'bus.c', 'chip.c', 'commands.c',
    'console.c', 'main.c', 'pulse.c', 'sensor.c', 'shell.c', 'thermostat.c',
    dependencies: libasync_dep)
endif
