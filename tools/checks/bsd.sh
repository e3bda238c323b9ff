#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the shared libraries, with kqueue, and the examples link for macOS, FreeBSD and NetBSD
# Conda: zig
source tools/common.sh
source tools/conda.sh

# zig carries those systems' headers and the names in their C libraries.
use_conda zig
PATH=$PWD/cross:$PATH

for system in macos freebsd netbsd; do
    # Unoptimised is quickest; zig would then add its sanitizer, which like its runtime is slow to build.
    configure "$1/$system" --cross-file "cross/$system.ini" -Dwerror=true -Dbuildtype=plain \
        -Dc_args=-fno-sanitize=undefined -Dc_link_args='-fno-sanitize=undefined -rtlib=none' \
        -Ddefault_library=shared -Db_lundef=true -Dkqueue=enabled -Dexamples=enabled -Dtests=disabled
    ninja -C "$1/$system" -k 0
done
