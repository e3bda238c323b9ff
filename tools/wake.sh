#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev wake [FOLDER]: the instructions that the programs in bench/wake/ take to wake a task, at -Os
# on QEMU. It fails if one is over its limit, or divides 64 bits. Each has a listing in the folder.
source tools/common.sh

need_toolchain gcc-arm-none-eabi picolibc-arm-none-eabi qemu-system-arm python3
folder=${1:-build-wake}
layers=(sync time core) # in the order that the linker needs

# The program, the core, its clock, the limits to the task and for the cycle, and what wakes it.
rows=(
    "notification cortex-m3 25000000 170 380 a notification"
    "byte cortex-m3 25000000 300 700 a byte, under a timeout"
    "byte cortex-m0 48000000 350 850 a byte, under a timeout"
)

# build PROGRAM CORE HZ. Both cores' code runs on the board's Cortex-M3.
build() {
    local out=$folder/$2 flags=() archives=() layer
    for layer in "${layers[@]}"; do
        flags+=("-Ilibasync-$layer/include")
        archives+=("$out/libasync-$layer.a")
    done
    arm-none-eabi-gcc -std=c11 "-mcpu=$2" -mthumb --specs=picolibc.specs -Os -Wall -Werror \
        "-DCOUNTER_HZ=$3" "${flags[@]}" "bench/wake/$1.c" "${archives[@]}" -o "$out/$1.elf" \
        --oslib=semihost --crt0=semihost -Wl,--gc-sections \
        -Wl,--defsym=__flash=0,--defsym=__flash_size=0x40000 \
        -Wl,--defsym=__ram=0x20000000,--defsym=__ram_size=0x40000
}

row() { printf '%-24s %-10s %12s %12s %9s %10s\n' "$@"; }

for core in cortex-m3 cortex-m0; do
    quietly build_strictly "$folder/$core" --cross-file "cross/$core.ini" -Dlayers=core,time,sync \
        -Dbuildtype=minsize -Dtests=disabled -Dexamples=disabled
done

echo "Instructions from an interrupt on an idle processor, at -Os. Dividing is of 64 bits."
echo
row Wake Core "To the task" "To sleep" Dividing Limits
over=()
for entry in "${rows[@]}"; do
    read -r name core hz task_limit cycle_limit description <<<"$entry"
    build "$name" "$core" "$hz"
    stem=$folder/$core/$name
    counts=$(tools/wake.py "$stem.elf" --listing "$stem.txt")
    read -r task cycle dividing <<<"$counts"
    row "$description" "$core" "$task" "$cycle" "$dividing" "$task_limit, $cycle_limit"
    ((task <= task_limit && cycle <= cycle_limit && dividing == 0)) || over+=("$stem.txt")
done
((${#over[@]} == 0)) || die "over the limit. Each instruction is listed in ${over[*]}"
