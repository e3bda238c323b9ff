#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the tests pass on 32-bit x86 Linux, optimised by GCC
# Packages: libc6-dev-i386 lib32gcc-12-dev
#
# gcc-multilib would remove the cross compilers, so this installs only the part that it needs.
source tools/cross.sh
source tools/cmocka.sh

need_cmocka_source
check_with_compiler "$1" 'gcc -m32' -Doptimization=2
