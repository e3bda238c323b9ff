# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# cmocka's source, for the steps that build it. Source this file after tools/common.sh.

wrap_field() { sed -n "s/^$1 = //p" subprojects/cmocka.wrap; }

# debian_source PACKAGE FOLDER: downloads a source package's tarballs, by a copy of apt's settings.
debian_source() (
    local file apt=(apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$2/parts"
        -o "Dir::State::lists=$2/lists" -o "Dir::Cache=$2")
    cd "$2" && mkdir -p parts lists/partial || exit
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [[ -f $file ]] || continue
        sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"parts/${file##*/}"
    done
    "${apt[@]}" update || true # as in need_packages
    "${apt[@]}" source --download-only --tar-only "$1"
)

# Unpacks subprojects/cmocka.wrap once, since steps run side by side. Where Debian's source package
# has the wrap's tarball, CI needs no other server. Meson checks the hash either way.
need_cmocka_source() (
    local cache=subprojects/packagecache tarball scratch
    mkdir -p "$cache"
    exec 9>"$cache/lock"
    flock 9
    [[ ! -f subprojects/$(wrap_field directory)/meson.build ]] || exit 0
    tarball=$cache/$(wrap_field source_filename)
    if [[ ! -f $tarball ]] && command -v apt-get >/dev/null; then
        scratch=$(mktemp -d)
        trap 'rm -rf "$scratch"' EXIT
        quietly debian_source cmocka "$scratch" &&
            cp "$scratch/$(wrap_field directory | tr - _).orig.tar.xz" "$tarball" ||
            echo "Debian's source package did not serve, so Meson will download cmocka" >&2
    fi
    quietly meson subprojects download cmocka
)
