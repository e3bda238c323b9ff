#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the shared libraries have the ABI that is recorded in abi/
# Packages: abigail-tools
#
# After a compatible change, record it: tools/checks/abi.sh build-check/abi --record
source tools/common.sh

if [[ $(uname -m) != x86_64 ]]; then
    echo "Skipped: the ABI is recorded for x86-64"
    exit
fi

# Back ends change no layout, and their own types are not part of the ABI.
CC=gcc configure "$1" -Dwerror=true -Dbuildtype=debug -Ddefault_library=shared -Dtests=disabled \
    -Dexamples=disabled -Dio_uring=disabled
ninja -C "$1"

# A symbol that went or a size that changed breaks programs. A new symbol or a used spare word does not.
is_break() { grep -E '^ *type size changed|\[D\] |enumerator (deletion|change)' <<<"$1"; }

for map in abi/*.map; do
    library=$(basename "$map" .map)
    abidw --suppressions abi/private.suppr --no-corpus-path --no-comp-dir-path --no-show-locs \
        --no-elf-needed --no-parameter-names --short-locs --type-id-style hash \
        --drop-undefined-syms --exported-interfaces-only "$1/$library.so" >"$1/$library.abi"
    report=$(abidiff --harmless --suppressions abi/private.suppr "abi/$library.abi" "$1/$library.abi") && continue
    echo "$report"
    if is_break "$report"; then die "$library would break programs that were built before"; fi
    [[ ${2-} == --record ]] || die "$library has a new ABI. If that is meant, run: $0 $1 --record"
    cp "$1/$library.abi" abi/
done

# The check can fail: against a record in which a sleep is smaller.
sed -E "s/(name='async_sleep_t' size-in-bits=')[0-9]+/\164/" abi/libasync-time.abi >"$1/planted.abi"
is_break "$(abidiff "$1/planted.abi" "$1/libasync-time.abi")" >/dev/null ||
    die "abidiff missed a planted change of size"
