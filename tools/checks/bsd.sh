#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the shared libraries, with kqueue, and the examples link for macOS, FreeBSD and NetBSD
source tools/common.sh

# zig carries those systems' headers and the names in their C libraries.
zig_version=0.15.2
if [[ $(zig version 2>/dev/null) != "$zig_version" ]]; then
    zig_folder=${XDG_CACHE_HOME:-$HOME/.cache}/libasync/zig-$zig_version
    if [[ ! -x $zig_folder/bin/zig ]]; then
        command -v micromamba >/dev/null ||
            die "this step needs zig $zig_version on PATH, or micromamba to install it with"
        echo "Installing zig $zig_version in $zig_folder" >&2
        quietly micromamba create -y -p "$zig_folder" -c conda-forge "zig=$zig_version"
    fi
    PATH=$zig_folder/bin:$PATH
fi
PATH=$PWD/cross:$PATH

for system in macos freebsd netbsd; do
    # Unoptimised is quickest; zig would then add its sanitizer, which like its runtime is slow to build.
    configure "$1/$system" --cross-file "cross/$system.ini" -Dwerror=true -Dbuildtype=plain \
        -Dc_args=-fno-sanitize=undefined -Dc_link_args='-fno-sanitize=undefined -rtlib=none' \
        -Ddefault_library=shared -Db_lundef=true -Dkqueue=enabled -Dexamples=enabled -Dtests=disabled
    ninja -C "$1/$system" -k 0
done
