# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# What the jobs of ./dev share. Source this file from the top of the project.
set -euo pipefail
source tools/packages.sh

die() {
    echo "dev: $*" >&2
    exit 1
}

# need_toolchain [PACKAGE...]: what every build needs, and any further packages.
need_toolchain() {
    need_packages gcc libc6-dev meson ninja-build pkg-config "$@"
    local version
    version=$(meson --version)
    [[ $version != 0.* ]] ||
        die "Meson $version is too old. For 1.0 or later, run: pip install --user --upgrade meson"
}

project_version() { sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build; }

# The columns of layers.txt, a layer to a line. The umbrella leaves out those marked `optional`.
layer_names() { awk '/^[a-z]/ { print $1 }' layers.txt; }
layer_folders() { awk '/^[a-z]/ { print $2 }' layers.txt; }
umbrella_layers() { awk '/^[a-z]/ && $4 != "optional" { print $1 }' layers.txt; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || printf '%s\n' "$output" >&2
    return "$status"
}

# configure FOLDER [OPTION...]: sets up a build folder, or gives an existing one these options.
configure() {
    if [[ -f $1/build.ninja ]]; then
        quietly meson setup --reconfigure "$@"
    else
        quietly meson setup "$@"
    fi
}

# project_files PATTERN...: the matching files that Git tracks or would track, each ended by a NUL.
project_files() {
    local file
    git ls-files -z --cached --others --exclude-standard -- "$@" | while IFS= read -rd '' file; do
        [[ ! -f $file ]] || printf '%s\0' "$file"
    done
}

# Sets `outside` to a folder outside the checkout, which is removed on exit, and makes
# $outside/libasync a Git repository of the project's files as they stand.
snapshot() {
    outside=$(mktemp -d)
    trap 'rm -rf "$outside"' EXIT
    git init --quiet --initial-branch=main "$outside/libasync"
    project_files '*' | xargs -0 cp --parents --target-directory="$outside/libasync"
    git -C "$outside/libasync" add --all
    git -C "$outside/libasync" -c user.name=libasync -c user.email= -c commit.gpgsign=false \
        commit --quiet --message=Snapshot
}

# build_strictly FOLDER [OPTION...]: a static build in which warnings are errors.
build_strictly() {
    configure "$1" -Dwerror=true -Ddefault_library=static "${@:2}"
    ninja -C "$1" -k 0
}

# run_tests FOLDER [OPTION...]: runs the tests of a finished build.
run_tests() {
    meson test -C "$1" --no-rebuild --print-errorlogs "${@:2}"
}

# As run_tests, but for the misuse samples, which use nothing of the build and are never run. Older
# sanitizers crash at start-up on kernels that randomise addresses widely, so that is turned off
# for the tests wherever it may be.
run_sanitized_tests() {
    set -- "$@" --no-suite misuse
    if setarch -R true 2>/dev/null; then
        run_tests "$@" --wrapper 'setarch -R'
    else
        run_tests "$@"
    fi
}
