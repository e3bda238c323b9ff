#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev package [FOLDER]: builds the Debian packages, and leaves them in FOLDER or build-package/.
# DEB_BUILD_OPTIONS=nocheck leaves out the tests.
source tools/common.sh

need_toolchain build-essential debhelper doxygen git libcmocka-dev libssl-dev liburing-dev
destination=$(realpath -m "${1-build-package}")
snapshot
cp -r packaging/debian "$outside/libasync/"
(cd "$outside/libasync" && dpkg-buildpackage --build=binary --no-sign)
mkdir -p "$destination"
rm -f "$destination"/libasync*.{deb,changes,buildinfo}
mv "$outside"/*.{deb,changes,buildinfo} "$destination"
echo "The packages are in $destination"
