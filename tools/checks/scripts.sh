#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the shell scripts pass shellcheck, and the Python ones mypy --strict
# Packages: mypy shellcheck
source tools/common.sh

shell=()
python=()
while IFS= read -rd '' file; do
    case $file:$(head -c 80 "$file" | tr -d '\0' | sed -n 1p) in
    *.py:* | *:'#!'*python*) python+=("$file") ;;
    *.sh:* | *:'#!'*sh) shell+=("$file") ;;
    esac
done < <(project_files '*')

status=0
shellcheck --external-sources "${shell[@]}" || status=1
mypy --strict --scripts-are-modules --cache-dir "$1" "${python[@]}" || status=1
exit "$status"
