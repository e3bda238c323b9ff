#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the manual's lines for CMake, Make and Meson each build the board example, which then runs
# Packages: cmake gcc-arm-none-eabi make picolibc-arm-none-eabi qemu-system-arm
source tools/common.sh

top=$PWD
snapshot
# Everything is built from what `meson dist` would pack.
git -C "$outside/libasync" archive --prefix=libasync/ --output="$outside/libasync.tar" HEAD
cp -r tests/packaging/firmware "$outside/project"
cd "$outside/project"
tar -xf ../libasync.tar
mkdir app subprojects
cp libasync/examples/board/*.[ch] app
rm app/riscv_virt.c

# manual LANGUAGE: the manual's block in that language.
manual() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`/!p}" libasync/docs/embedded.md; }

run() { "$top/tests/board/example.py" microbit "$1"; }

manual cmake >manual.cmake
quietly cmake -G Ninja -B by-cmake --toolchain "$PWD/cortex-m0.cmake"
quietly cmake --build by-cmake
run by-cmake/firmware

ln -s ../libasync subprojects/libasync
manual meson >>meson.build
quietly build_strictly by-meson --cross-file libasync/cross/cortex-m0.ini -Dlibasync:panic_text=false
run by-meson/firmware
# The example's own files must get the option too.
names_a_file() { grep -Eq 'app/\w+\.c' <(arm-none-eabi-strings --data "$1"); }
names_a_file by-cmake/firmware || die "an image with panic texts names none of its files"
if names_a_file by-meson/firmware; then die "an image without panic texts names one of its files"; fi

manual make >manual.mk
quietly make BUILD=by-make
run by-make/firmware

# FreeRTOS has a timers.c too.
echo 'int kernel_timers;' >app/timers.c
quietly make -j2 BUILD=flat LIBASYNC_FLAT_DIR=libasync-flat
run flat/firmware
make --question BUILD=flat LIBASYNC_FLAT_DIR=libasync-flat || die "a second make has work to do"

quietly cmake -G Ninja -S "$top/tests/packaging/fetch" -B host -DARCHIVE="$outside/libasync.tar" \
    -DASYNC_NO_PANIC_TEXT=ON
quietly cmake --build host
for layer in core time sync; do timeout 30 "host/$layer"; done
status=0
report=$(ulimit -c 0 && timeout 30 host/mixed) || status=$?
[[ $status == 134 && $report == '? line ?' ]] || die "a panic without text said '$report', and ended with $status"
