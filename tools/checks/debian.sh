#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the Debian packages build with no lintian error, and programs run against their contents
# Packages: build-essential debhelper doxygen libcmocka-dev lintian libssl-dev liburing-dev
source tools/common.sh

tools/packaging.py --check
DEB_BUILD_OPTIONS="nocheck noautodbgsym noopt" tools/package.sh "$1"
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
ls "$root"/usr/share/{man/man3/async_sleep.3async.gz,doc/libasync/html/index.html,libasync/libasync-gdb.py}
