#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: every release's symbols, layouts, signatures, constants and inline constructors are kept, on 32 and 64 bits
# Packages: clang
#
# The releases in abi/releases.txt are the record, so an addition needs none and a break cannot be recorded.
source tools/releases.sh

build=$1/build
build_shared_libraries "$build"
for version in $(releases); do
    unpack_release "$version" "$1/$version"
    tools/abi/compare.py "$1/$version" . "$build" || die "this would break programs built against $version"
done

# The check itself is tried on changed copies of the first release.
release=$1/1.0.0
planted=$1/planted
headers=$planted/libasync-core/include/libasync
compare_planted() { tools/abi/compare.py "$release" "$planted" "$1" --target i686-linux-gnu; }

# plant HEADER SED_SCRIPT
plant() {
    local before
    before=$(<"$headers/$1")
    sed -Ei "$2" "$headers/$1"
    [[ $(<"$headers/$1") != "$before" ]] || die "'$2' changes nothing in $1"
}

# build_without LAYER SYMBOL: copies the libraries to $planted/build, but for that export.
build_without() {
    mkdir "$planted/build"
    cp "$build"/libasync-*.so.1 "$planted/build"
    sed "s/\b$2;//" "$build/libasync-$1.map" >"$planted/script.map"
    cc -shared -o "$planted/build/libasync-$1.so.1" "$build/libasync-$1".so.*.p/*.o \
        "$build/libasync-core.so" "-Wl,--version-script=$planted/script.map"
}

# refused BUILD MESSAGE...
refused() {
    local report expected
    if report=$(compare_planted "$1" 2>&1); then die "the planted breaks were accepted"; fi
    for expected in "${@:2}"; do
        grep -F "$expected" <<<"$report" | sed 's/^/Planted and refused: /' ||
            die "a planted break was missed: $expected"$'\n'"$report"
    done
}

unpack_release 1.0.0 "$planted"
plant context.h 's/ASYNC__SPARE\(3\)/void *added; ASYNC__SPARE(2)/'
plant context.h 's/(const struct async__)binding_t \*locals_;/union { \1bound_t *renamed_; int other_; };/'
plant context.h 's/^ASYNC__END_DECLS/typedef struct async_new_t { int a; } async_new_t; int async_new(void);/'
plant base.h 's/(VERSION_MINOR) 0/\1 1/'
compare_planted "$build" || die "a compatible change was refused"

unpack_release 1.0.0 "$planted"
plant context.h '/async_timers_t \*timers;/{h;d}; /async_reactor_t \*reactor;/G'
plant context.h 's/(define ASYNC_BUDGET) 128/\1 64/'
plant context.h 's/(async_context_lookup\(.*), const void \*key/\1/'
plant internal/coro.h 's/(define ASYNC__STEP_DROPPING) 2U/\1 4U/'
plant future.h 's/\bASYNC_PENDING( = 0)?,/ASYNC_PENDING = 7,/;T;:rest;n;b rest'
plant slab.h 's/ASYNC__SPARE\(2\)/ASYNC__SPARE(3)/'
build_without time async_sleep_until

refused "$planted/build" 'async_context_t.timers moved' 'ASYNC_BUDGET changed' 'async_context_lookup changed' \
    'ASYNC__STEP_DROPPING changed' 'ASYNC_PENDING changed' 'the size of async_slab_t changed' \
    'async_sleep_until@LIBASYNC_1.0 is gone'

# So is what 1.1 added, which includes the inline constructors.
release=$1/1.1.0
unpack_release 1.1.0 "$planted"
plant stream.h 's/\.rest_count = 0/.rest_count = 1/'
sed -i '/async__ops_async_read_t;/d; s/async_version;/& async_late;/' "$planted/abi/libasync-core.map"
headers=$planted/libasync-tls/include/libasync
plant tls.h '/bool require_client_certificate;/{h;d}; /bool unsafe_accept_any_certificate;/G'
headers=$planted/libasync-os/include/libasync
plant file.h 's/(ASYNC_FILE_APPEND =) 32/\1 64/'
build_without os async_file_open

refused "$planted/build" 'constructor async_write changed' 'async_read needs async__ops_async_read_t' \
    'async_late was added to LIBASYNC_1.1' 'async_tls_options_t.require_client_certificate moved' \
    'ASYNC_FILE_APPEND changed' 'async_file_open@LIBASYNC_1.1 is gone'
