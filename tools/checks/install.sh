#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: once installed, each layer links alone by pkg-config and by find_package, C++ can use it, and the README and tutorial work
# Packages: clang cmake g++ libssl-dev liburing-dev make
source tools/common.sh

mapfile -t layers < <(layer_names)
snapshot
cd "$outside"
libdir=$outside/prefix/lib
export PKG_CONFIG_PATH=$libdir/pkgconfig

# install_layers LAYERS: each build finds the layers below it among those that are installed.
install_layers() {
    quietly meson setup "build-${1//,/-}" libasync --prefix="$outside/prefix" --libdir=lib -Dwerror=true \
        -Dbuildtype=debug -Dtests=disabled -Dexamples=disabled -Dlayers="$1"
    quietly meson install -C "build-${1//,/-}"
}
install_layers core
install_layers time
libasync/tests/packaging/link.sh "$libdir" libasync-time
libasync/tests/packaging/find_package.sh "$outside/prefix" shared time -DABSENT='net;tls'
install_layers "$(IFS=, && echo "${layers[*]}")"

cp -r libasync/tests/{packaging,checks} libasync/README.md libasync/docs/tutorial.md .
version=$(pkg-config --modversion libasync)
rm -r libasync build-*

for package in libasync "${layers[@]/#/libasync-}"; do
    packaging/link.sh "$libdir" "$package"
done

python3 checks/headers.py libasync prefix/include --cxx g++
PYTHONPATH=checks python3 packaging/layouts.py
LD_LIBRARY_PATH=$libdir timeout 120 python3 packaging/readme.py README.md
LD_LIBRARY_PATH=$libdir timeout 120 python3 packaging/tutorial.py tutorial.md

numbers='ASYNC_VERSION ASYNC_VERSION_MAJOR.ASYNC_VERSION_MINOR.ASYNC_VERSION_PATCH'
stated=$(cc -E -P -Iprefix/include -imacros libasync/base.h - <<<"$numbers" | tr -d ' \n')
[[ $stated == "\"$version\"$version" ]] || die "base.h says $stated, and meson.build $version"

# CMake's files work wherever the installation is moved to.
mv prefix moved
find_package() { packaging/find_package.sh "$outside/moved" "$@"; }
targets=$(IFS=';' && echo "libasync;${layers[*]}")
find_package shared "$targets"
find_package static "$targets" -Dlibasync_USE_STATIC_LIBS=ON
# With archives alone it takes those, and without OpenSSL it does without TLS.
rm moved/lib/libasync-*.so*
find_package static libasync -DABSENT=tls -DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON -DCMAKE_EXE_LINKER_FLAGS=-static
