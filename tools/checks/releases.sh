#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: each release's programs run on the new shared libraries, and its examples and firmware still build
# Packages: clang curl gcc-arm-none-eabi libcmocka-dev libcurl4-openssl-dev libglib2.0-dev libssl-dev liburing-dev libuv1-dev openssl picolibc-arm-none-eabi
source tools/releases.sh

# exempt FILE CASE REASON: makes a test program, or one of its cases, report that it is skipped.
exempt() {
    [[ -f $1 ]] || die "there is no $1 to exempt"
    if [[ $2 == '*' ]]; then
        printf '#include <stdio.h>\nint main(void) { puts("It %s"); return 77; }\n' "$3" >"$1"
    else
        grep -qE "^\w*TEST\($2\b.*\{$" "$1" || die "$1 has no case called $2"
        sed -Ei "/^\w*TEST\($2\b/,/^}/{/^\w*TEST\(/s/$/ skip(); }/;t;d}" "$1"
    fi
}

# run_programs VERSION SOURCES BUILD
run_programs() {
    local file case reason library
    while read -r file case reason; do
        exempt "$2/tests/$file" "$case" "$reason"
    done < <(grep -s '^[^#]' "abi/exempt-$1.txt")
    # Some tests of public calls borrow a private one to wait for another thread.
    find "$2/tests" -name '*.[ch]' -exec \
        sed -Ei 's/async__backoff\(\w+\)/{ int sched_yield(void); sched_yield(); }/' {} +

    # The tests of kqueue link the release's own objects, and so would show nothing.
    rm -rf "$3"
    quietly meson setup "$3" "$2" -Dbuildtype=plain -Ddefault_library=shared -Dtests=enabled -Dkqueue=disabled \
        -Dc_args=-DASYNC__INLINE_FORM=1 # so that they hold their release's constructors
    quietly ninja -C "$3"
    if find "$3/tests" "$3/examples" -type f -executable -exec nm -ADu {} + | grep LIBASYNC_PRIVATE; then
        die "these use private symbols: list them in abi/exempt-$1.txt"
    fi

    # The programs find their libraries in this folder, where only the new ones are left.
    rm -r "$3"/libasync-*.so*
    for library in "$new"/libasync-*.so.1; do cp "$library" "$3"; done
    run_tests "$3" --no-suite checks --no-suite misuse --no-suite large
}

# compile_examples SOURCES
compile_examples() {
    local flags folder file
    read -ra flags <<<"$(pkg-config --cflags libuv glib-2.0 libcurl openssl | sed -E 's/(^| )-I/ -isystem/g')"
    for folder in $(layer_folders); do flags+=("-I$folder/include"); done
    flags+=("-I$new" -std=c11 -D_GNU_SOURCE -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion
        -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings)
    for file in "$1"/examples/*.c "$1"/examples/*/*.c; do
        [[ $file != */examples/@(board|wasm)/* ]] || continue
        gcc "${flags[@]}" -O1 -S "$file" -o /dev/null # some of its warnings need the optimiser
        clang "${flags[@]}" -fsyntax-only "$file"
    done
}

# build_firmware SOURCES FOLDER: the command in the release's manual, on its example and today's layers.
build_firmware() {
    local command output
    # shellcheck disable=SC2016 # The backquotes are Markdown's.
    command=$(sed -n '/^## Building without Meson/,/^```$/p' "$1/docs/embedded.md" | sed '1,/^```sh/d;$d')
    rm -rf "$2"
    mkdir "$2"
    ln -sr libasync-*/ "$1/examples" "$2"
    output=$(cd "$2" && sh -ec "$command" 2>&1) || output+=" (it failed)"
    [[ -z $output && -s $2/firmware.elf ]] || die "the firmware command line fails or warns:"$'\n'"$output"
}

new=$1/new
build_shared_libraries "$new"
for version in $(releases); do
    if [[ $version == "$(project_version)" ]]; then
        echo "Skipped $version: until the version changes, its programs are this tree's own"
        continue
    fi
    sources=$1/$version-sources
    unpack_release "$version" "$sources"
    compile_examples "$sources"
    build_firmware "$sources" "$1/$version-firmware"
    run_programs "$version" "$sources" "$1/$version"
done
