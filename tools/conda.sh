# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Tools that Debian lacks, or has older, from conda-forge. Source this file after tools/common.sh.

# The versions are stated, so that a new release cannot fail a change that did not ask for it.
zig_version=0.15.2
declare -A conda_sets=(
    [zig]="zig=$zig_version"
    [newest]='gcc=16 gxx=16 clang=23 clangxx=23 meson=1.12 cmocka=2 liburing'
)

# use_conda SET: puts one of those sets first on PATH, and its folder in `conda_prefix`. The first
# use installs it in the user's cache.
use_conda() {
    if [[ $1 == zig && $(zig version 2>/dev/null) == "$zig_version" ]]; then return; fi
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/libasync specs
    read -ra specs <<<"${conda_sets[$1]}"
    conda_prefix=$cache/$1
    mkdir -p "$cache"
    (
        flock 9
        [[ $(cat "$conda_prefix/installed" 2>/dev/null) != "${specs[*]}" ]] || exit 0
        command -v micromamba >/dev/null || die "this needs micromamba, to install ${specs[*]}"
        echo "Installing in $conda_prefix: ${specs[*]}" >&2
        rm -rf "$conda_prefix"
        quietly micromamba create -y -p "$conda_prefix" --override-channels -c conda-forge "${specs[@]}"
        echo "${specs[*]}" >"$conda_prefix/installed"
    ) 9>"$cache/$1.lock"
    PATH=$conda_prefix/bin:$PATH
}
