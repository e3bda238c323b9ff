#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: core, time and sync build for Cortex-M0, needing no C library and no atomic library calls
# Packages: gcc-arm-none-eabi picolibc-arm-none-eabi
source tools/common.sh

build_strictly "$1" --cross-file cross/cortex-m0.ini -Dlayers=core,time,sync -Dbuildtype=minsize \
    -Dtests=disabled -Dexamples=disabled

# Linking every object with only libgcc leaves undefined just what a board would have to supply.
# GCC asks any freestanding target for the four memory functions.
archives=("$1/libasync-core.a" "$1/libasync-time.a" "$1/libasync-sync.a")
arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -nostdlib -r -o "$1/whole.o" \
    -Wl,--whole-archive "${archives[@]}" -Wl,--no-whole-archive -lgcc
undefined=$(arm-none-eabi-nm --undefined-only --just-symbols "$1/whole.o")
if grep -Evx 'mem(cpy|move|set|cmp)|' <<<"$undefined"; then
    die "a bare board does not have the symbols above"
fi
# libgcc has some of these, but not in a form that is safe against interrupts.
wanted=$(arm-none-eabi-nm --undefined-only --just-symbols "${archives[@]}")
if grep -E '^__(atomic|sync)_' <<<"$wanted"; then
    die "a Cortex-M0 does not have the atomic operations above"
fi
