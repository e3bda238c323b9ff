#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev coverage [ARG...]: the lines and branches of the libraries that the tests reach, by gcov, in
# an unoptimised build for this machine. Arguments go to meson test, as in --suite sweep.
source tools/common.sh

need_toolchain libcmocka-dev libssl-dev liburing-dev
folder=build-coverage

echo "Building in $folder/"
mkdir -p $folder
gcc -c -fPIC -fvisibility=hidden tools/coverage_exit.c -o $folder/exit.o
CC=gcc configure $folder -Dbuildtype=debug -Ddefault_library=shared -Db_coverage=true \
    -Dc_args=-fprofile-update=atomic -Dtests=enabled -Dexamples=disabled \
    -Dc_link_args="'$PWD/$folder/exit.o' -Wl,--wrap=_exit -lgcov"
quietly ninja -C $folder
find $folder -name '*.gcda' -delete

# The suites that are left out compile programs of their own, which are not counted.
status=0
run_tests $folder --quiet --no-suite misuse --no-suite checks "$@" || status=$?
tools/coverage.py $folder
((status == 0)) || die "some tests failed, so these figures may be low"
