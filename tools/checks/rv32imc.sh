#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: core, time and sync pass their tests on RISC-V without atomics, and need no C library there
# Packages: gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc
source tools/cross.sh

check_target "$1" rv32imc
check_freestanding "$1" riscv64-unknown-elf
