#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# upgrade.sh SOURCES OLD NEW FRESH: has dpkg install a release's packages from the folder OLD into
# a throw-away root, and upgrade them to those in NEW. The result must be the tree FRESH, and the
# demo in the release's SOURCES, built before the upgrade, must still run.
set -euo pipefail
sources=$1 old=$2 new=$3 fresh=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
database=$root/var/lib/dpkg
libdir=$root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)

# One entry stands for this machine's other packages, so that dpkg enforces every dependency.
mkdir -p "$database"/{info,updates}
touch "$database/info/system.list"
cat >"$database/status" <<END
Package: system
Status: install ok installed
Version: 1
Architecture: $(dpkg --print-architecture)
Maintainer: nobody
Description: the rest of the system
Provides: $(dpkg-query --show --showformat='${Package} (= ${Version})\n' | grep -v '^libasync-\|(= )' | paste -sd,)
END

# As apt does, this lets dpkg set a package aside until the upgrade that another one demands of it.
install_packages() {
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$root" --log=/dev/null --force-not-root --force-unsafe-io \
        --path-include='*' --auto-deconfigure --install "$@"
}
run_demo() { LD_LIBRARY_PATH=$libdir LD_BIND_NOW=1 timeout 60 "$scratch/demo" >/dev/null; }

install_packages "$old"/*.deb
read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs libasync)
cc -D_GNU_SOURCE "$sources"/examples/{demo/*,options}.c -o "$scratch/demo" "${flags[@]}"
nm -Du "$scratch/demo" | grep 'async_write_all@LIBASYNC_1.0' # which has moved from net to core
run_demo

# The packages that take headers come before the one that gives them up, which is the harder order.
takers=("$new"/libasync-{core,time}-dev_*.deb)
mapfile -t others < <(printf '%s\n' "$new"/*.deb | grep -vFx "${takers[@]/#/--regexp=}")
install_packages "${takers[@]}" "${others[@]}"
diff --recursive --no-dereference "$fresh/usr" "$root/usr"
run_demo
echo "The packages upgrade, and a program that was built before still runs"
