#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev size [FOLDER]: flash and RAM on a Cortex-M0 at -Os, by layer and for the programs in
# bench/size/. It fails if one is over its limit, holds a part of a layer that it does not use, or
# keeps a text that ASYNC_NO_PANIC_TEXT should leave out.
source tools/common.sh
shopt -s extglob

need_toolchain gcc-arm-none-eabi picolibc-arm-none-eabi
folder=${1:-build-size}
layers=(sync time core) # in the order that the linker needs

# The program; the most that it may add without LTO, in flash, in flash without panic texts, and in
# RAM; and what it does.
programs=(
    "core 1536 1536 192 two tasks on core alone"
    "time 2960 2560 384 two sleeping tasks"
    "channel 5240 5240 448 a sleep and a channel"
)

# build plain|lto|textless: the layers as the cross file builds them, and each program against those.
build() {
    local out=$folder/$1 lto=false text=true flags=() archives=() layer source
    [[ $1 != lto ]] || lto=true flags=(-flto)
    [[ $1 != textless ]] || text=false flags=(-DASYNC_NO_PANIC_TEXT)
    quietly build_strictly "$out" --cross-file cross/cortex-m0.ini -Dlayers=core,time,sync \
        -Dbuildtype=minsize -Db_lto=$lto -Dpanic_text=$text -Dtests=disabled -Dexamples=disabled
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

# added plain|lto|textless PROGRAM: the flash and the RAM that it has over the empty program.
added() {
    local flash ram empty_flash empty_ram
    read -r flash ram <<<"$(measure "$folder/$1/$2.elf")"
    read -r empty_flash empty_ram <<<"$(measure "$folder/$1/empty.elf")"
    echo $((flash - empty_flash)) $((ram - empty_ram))
}

# symbols FILE...: the global names that they define, sorted.
symbols() { arm-none-eabi-nm --defined-only --extern-only --just-symbols "$@" | sort -u; }

# texts plain|textless: the phrases, file names and type names in the programs and in the whole
# layers, but for the words of async_strerror() and of dumps, which a program asks for.
texts() {
    arm-none-eabi-strings --data "$folder/$1"/*.elf "$folder/$1"/*.a.p/!(*_error.c.o|*_dump.c.o|*.d) |
        grep -E '[a-z]{3}(\.[ch]|_t)$|[a-z]{2} [a-z]+ [a-z]{2}'
}

row() { printf '%-24s %6s %5s %11s %9s %15s %17s\n' "$@" | sed 's/ *$//'; }

build plain
build lto
build textless

echo "Bytes on a Cortex-M0 at -Os. A program links only the parts of a layer that it uses."
echo
row "Whole layer" Flash RAM
for layer in core time sync; do
    read -r flash ram <<<"$(measure "$folder/plain/libasync-$layer.a")"
    row "$layer" "$flash" "$ram"
done

echo
row "Over an empty program" Flash RAM "Flash, LTO" "RAM, LTO" "Flash, no text" Limits
over=()
for program in "${programs[@]}"; do
    read -r name flash_limit textless_limit ram_limit description <<<"$program"
    read -r flash ram <<<"$(added plain "$name")"
    read -r lto_flash lto_ram <<<"$(added lto "$name")"
    read -r textless _ <<<"$(added textless "$name")"
    row "$description" "$flash" "$ram" "$lto_flash" "$lto_ram" "$textless" "$flash_limit, $ram_limit, $textless_limit"
    ((flash <= flash_limit && textless <= textless_limit && ram <= ram_limit)) || over+=("bench/size/$name.c")
done

strays=$(comm -12 <(symbols "$folder/plain/core.elf") <(symbols "$folder"/plain/libasync-{time,sync}.a))
[[ -z $strays ]] || die "the core-only image holds symbols of time or sync:"$'\n'"$strays"
echo
echo "The core-only image holds no symbol of time or sync."
[[ -n $(texts plain) ]] || die "the search for texts finds none even where they are kept"
if texts textless; then die "ASYNC_NO_PANIC_TEXT leaves the texts above: wrap them in ASYNC__TEXT()"; fi
echo "ASYNC_NO_PANIC_TEXT leaves no panic text, file name or future's name."
((${#over[@]} == 0)) || die "over the limit: ${over[*]}. See what grew with arm-none-eabi-nm --size-sort"
