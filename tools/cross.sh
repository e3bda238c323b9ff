# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# What the steps for other processors and C libraries share. Source this file from the top of the project.
source tools/common.sh

# check_target FOLDER TARGET [OPTION...]: builds core, time and sync by cross/TARGET.ini, and tests them.
check_target() {
    build_strictly "$1" --cross-file "cross/$2.ini" -Dlayers=core,time,sync -Dtests=enabled \
        -Doptimization=s -Ddebug=false "${@:3}"
    run_tests "$1"
}

# check_with_compiler FOLDER COMPILER [OPTION...]: builds and tests every layer with a compiler whose
# programs run here, but which cannot use this system's libraries. It is given the kernel's headers.
check_with_compiler() {
    local kernel
    kernel=$(realpath -m "$1/kernel")
    mkdir -p "$kernel"
    ln -sf /usr/include/{linux,asm-generic,"$(/usr/bin/gcc -print-multiarch)/asm"} "$kernel"
    CC="$2 -idirafter $kernel" PKG_CONFIG_LIBDIR=$kernel PKG_CONFIG_PATH='' CMAKE=false \
        build_strictly "$1" -Dtests=enabled -Ddebug=false --force-fallback-for=cmocka "${@:3}"
    # These two suites examine sources and symbols with the system's own tools, as ./dev test has done.
    run_tests "$1" --no-suite misuse --no-suite checks
}

# The compiler's helpers for integers and switch tables. Its others are for floating point,
# thread-local storage, and atomics that are not safe against interrupts.
integer_helpers='__aeabi_(u?idiv(mod)?|u?ldivmod|lmul|llsl|llsr|lasr|u?lcmp)|__gnu_thumb1_case_.*'
integer_helpers+='|__(u?div|u?mod|mul|ashl|ashr|lshr)[sd]i3|__(clz|ctz|ffs|popcount|bswap)[sd]i2'

# check_freestanding FOLDER TOOL_PREFIX [PATTERN]: the libraries ask a board for nothing but those
# helpers, the four memory functions, which GCC expects of any target, and what matches PATTERN.
check_freestanding() {
    local archives=("$1"/libasync-{core,time,sync}.a) wanted defined symbols code
    wanted=$("$2-nm" --undefined-only --just-symbols "${archives[@]}" | sort -u)
    defined=$("$2-nm" --defined-only --extern-only --just-symbols "${archives[@]}" | sort -u)
    if comm -23 <(echo "$wanted") <(echo "$defined") |
        grep -Evx "mem(cpy|move|set|cmp)|$integer_helpers|${3:-}"; then
        die "a bare board does not have the symbols above"
    fi
    # These two need no helper where the processor has a register or instructions for them.
    symbols=$("$2-nm" --format=sysv "${archives[@]}")
    if grep -E '\| *TLS\|' <<<"$symbols"; then die "the symbols above are thread-local"; fi
    code=$("$2-objdump" --disassemble --no-show-raw-insn "${archives[@]}")
    if grep -E ':\s+v[a-z]+\S*\s' <<<"$code"; then die "the instructions above need an FPU"; fi
}

# check_custom_port FOLDER CPU: the libraries build for an Arm processor that they have no port for,
# and run with the program's. A program that lacks a part of its port is told which.
check_custom_port() {
    local out=$1/$2 arch="-mcpu=$2 -mthumb --specs=picolibc.specs" said
    quietly build_strictly "$out" --cross-file cross/custom-port.ini -Dlayers=core,time,sync \
        -Dc_args="$arch" -Dc_link_args="$arch" -Dbuildtype=minsize -Dtests=disabled \
        -Dexamples=disabled
    check_freestanding "$out" arm-none-eabi 'async_critical_(enter|exit)'
    # shellcheck disable=SC2206 # several flags
    local link=(arm-none-eabi-gcc $arch -std=c11 -Os -Wall -Werror --oslib=semihost --crt0=semihost
        -Ilibasync-{core,time}/include tests/board/custom_port.c "$out"/libasync-{time,core}.a
        -o "$out/port.elf")
    local run=(timeout 60 qemu-system-arm -M none -cpu "$2" -m 1G -display none -semihosting
        -device "loader,file=$out/port.elf,cpu-num=0")
    "${link[@]}"
    "${run[@]}" || die "a sleep went wrong on $2"
    "${link[@]}" -DWITHOUT_MASKING
    said=$("${run[@]}" 2>&1) && die "the board park slept with no way to mask interrupts"
    [[ $said == *async_interrupts_mask* ]] || die "no panic named the missing function: $said"
    said=$("${link[@]}" -DWITHOUT_MASKING -DWITHOUT_SECTION -w 2>&1) && die "it needs no section"
    [[ $said == *undefined*async_critical_enter* ]] || die "no error named the section: $said"
}
