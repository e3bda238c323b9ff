#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev size [FOLDER]: flash and RAM on a Cortex-M0 at -Os, by layer and for the programs in
# bench/size/. It fails if one is over its limit, or holds a part of a layer that it does not use.
source tools/common.sh

need_toolchain gcc-arm-none-eabi picolibc-arm-none-eabi
folder=${1:-build-size}
layers=(sync time core) # in the order that the linker needs

# The program, the most flash and RAM that it may add without LTO, and what it does.
programs=(
    "core 1536 192 two tasks on core alone"
    "time 3072 384 two sleeping tasks"
    "channel 5632 448 a sleep and a channel"
)

# build plain|lto: the layers as the cross file builds them, and each program against those.
build() {
    local out=$folder/$1 lto=false flags=() archives=() layer source
    [[ $1 == plain ]] || lto=true flags=(-flto)
    quietly build_strictly "$out" --cross-file cross/cortex-m0.ini -Dlayers=core,time,sync \
        -Dbuildtype=minsize -Db_lto=$lto -Dtests=disabled -Dexamples=disabled
    for layer in "${layers[@]}"; do
        flags+=("-Ilibasync-$layer/include")
        archives+=("$out/libasync-$layer.a")
    done
    for source in bench/size/*.c; do
        arm-none-eabi-gcc -std=c11 -mcpu=cortex-m0 -mthumb --specs=picolibc.specs -Os -Wall -Werror \
            -ffunction-sections -fdata-sections -Wl,--gc-sections "${flags[@]}" \
            "$source" "${archives[@]}" -o "$out/$(basename "$source" .c).elf"
    done
}

# measure FILE: its flash and its RAM. Initialised data takes both.
measure() { arm-none-eabi-size --totals "$1" | awk 'END { print $1 + $2, $2 + $3 }'; }

# added plain|lto PROGRAM: the flash and the RAM that it has over the empty program.
added() {
    local flash ram empty_flash empty_ram
    read -r flash ram <<<"$(measure "$folder/$1/$2.elf")"
    read -r empty_flash empty_ram <<<"$(measure "$folder/$1/empty.elf")"
    echo $((flash - empty_flash)) $((ram - empty_ram))
}

# symbols FILE...: the global names that they define, sorted.
symbols() { arm-none-eabi-nm --defined-only --extern-only --just-symbols "$@" | sort -u; }

row() { printf '%-26s %7s %7s %11s %9s %12s %10s\n' "$@" | sed 's/ *$//'; }

build plain
build lto

echo "Bytes on a Cortex-M0 at -Os. A program links only the parts of a layer that it uses."
echo
row "Whole layer" Flash RAM
for layer in core time sync; do
    read -r flash ram <<<"$(measure "$folder/plain/libasync-$layer.a")"
    row "$layer" "$flash" "$ram"
done

echo
row "Over an empty program" Flash RAM "Flash, LTO" "RAM, LTO" "Flash limit" "RAM limit"
over=()
for program in "${programs[@]}"; do
    read -r name flash_limit ram_limit description <<<"$program"
    read -r flash ram <<<"$(added plain "$name")"
    read -r lto_flash lto_ram <<<"$(added lto "$name")"
    row "$description" "$flash" "$ram" "$lto_flash" "$lto_ram" "$flash_limit" "$ram_limit"
    ((flash <= flash_limit && ram <= ram_limit)) || over+=("bench/size/$name.c")
done

strays=$(comm -12 <(symbols "$folder/plain/core.elf") <(symbols "$folder"/plain/libasync-{time,sync}.a))
[[ -z $strays ]] || die "the core-only image holds symbols of time or sync:"$'\n'"$strays"
echo
echo "The core-only image holds no symbol of time or sync."
((${#over[@]} == 0)) || die "over the limit: ${over[*]}. See what grew with arm-none-eabi-nm --size-sort"
