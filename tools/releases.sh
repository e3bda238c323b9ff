# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# What the steps that compare this tree with earlier releases share.
source tools/common.sh

releases() { awk '/^[^#]/ { print $1 }' abi/releases.txt; }

# unpack_release VERSION FOLDER: replaces FOLDER with that release's files.
unpack_release() {
    local commit
    commit=$(awk -v version="$1" '$1 == version { print $2 }' abi/releases.txt)
    if [[ $commit == marked-* ]]; then
        commit=$(git log --format=%H -S"$commit" -- abi/releases.txt | tail -n 1)
        [[ $commit ]] || die "release $1 has a mark in abi/releases.txt that is not committed"
    fi
    git cat-file -e "$commit^{commit}" ||
        die "release $1 is not in this clone's history. If it is shallow, run: git fetch --unshallow"
    rm -rf "$2"
    mkdir -p "$2"
    git archive "$commit" | tar -xC "$2"
}

# build_shared_libraries FOLDER: those of this tree, unoptimised.
build_shared_libraries() {
    configure "$1" -Dbuildtype=plain -Ddefault_library=shared -Dtests=disabled -Dexamples=disabled
    ninja -C "$1"
}
