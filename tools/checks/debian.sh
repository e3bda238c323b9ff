#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the Debian packages build with no lintian error, programs run against their contents, and 1.0's upgrade to them
# Packages: build-essential cmake debhelper doxygen libcmocka-dev lintian libssl-dev liburing-dev
source tools/releases.sh

tools/packaging.py --check
export DEB_BUILD_OPTIONS="nocheck noautodbgsym noopt"
tools/package.sh "$1"
lintian --allow-root --fail-on error "$1"/*.changes

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
libdir=$root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
export PKG_CONFIG_SYSROOT_DIR=$root
# Each layer is used before those above it are unpacked, so it cannot lean on their files.
for layer in $(layer_names); do
    for package in "$1/libasync-$layer"{1,-dev}_*.deb; do dpkg-deb --extract "$package" "$root"; done
    tests/packaging/link.sh "$libdir" "libasync-$layer"
done
for package in "$1"/libasync-{dev,doc}_*.deb; do dpkg-deb --extract "$package" "$root"; done
tests/packaging/link.sh "$libdir" libasync
unset PKG_CONFIG_SYSROOT_DIR
LD_LIBRARY_PATH=$libdir tests/packaging/find_package.sh "$root/usr" shared "libasync;$(layer_names | paste -sd';')"
ls "$root"/usr/share/{doc/libasync/html/index.html,libasync/libasync-gdb.py} \
    "$root"/usr/share/man/man3/async_{sleep,file_open,tls_connect}.3async.gz

if dpkg-deb --field "$1"/libasync-dev_*.deb Depends | grep tls; then die "libasync-dev brings in TLS"; fi
version=$(dpkg-parsechangelog --file packaging/debian/changelog --show-field Version)
version=${version%-*}
grep -Fx "Version: $version" "$libdir/pkgconfig/libasync.pc" || die "the changelog is not of this release"
dpkg-deb --info "$1"/libasync-core1_*.deb shlibs | grep -F "(>= $version)" ||
    die "programs would not depend on this release"

old=$1/1.0.0
rm -rf "$old"
unpack_release 1.0.0 "$old/sources"
cp -r "$old/sources/packaging/debian" "$old/sources"
(cd "$old/sources" && quietly dpkg-buildpackage --build=binary --no-sign)
tests/packaging/upgrade.sh "$old/sources" "$old" "$1" "$root"
