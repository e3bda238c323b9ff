#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: a wake on a Cortex-M stays within its count of instructions, and divides no 64 bits
# Packages: gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm python3
exec tools/wake.sh "$1"
