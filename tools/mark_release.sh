#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# tools/mark_release.sh [--not-yet-published]: makes the next commit the record of this version's ABI,
# by giving it a mark in abi/releases.txt. A version has one record, so this cannot excuse a break.
# The option replaces the mark of a version that nobody can have built against.
source tools/common.sh

version=$(project_version)
record=$(awk -v version="$version" '$1 == version { print $2 }' abi/releases.txt)
[[ -z $record || ($record == marked-* && ${1-} == --not-yet-published) ]] ||
    die "$version is recorded already, and later changes must keep its ABI"
sed -i "/^$version /d" abi/releases.txt
printf '%-10s marked-%s\n' "$version" "$(date -u +%Y%m%dT%H%M%SZ)" >>abi/releases.txt
echo "Commit abi/releases.txt to record $version"
