#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev check: runs the steps in tools/checks/, one more at once than there are processors,
# since each spends some of its time waiting.
#
# A step is a script, NAME.sh, that is run from the top of the project with a build folder of its
# own as its argument. Its "# Checks:" line describes it, and its "# Packages:" line names the
# Debian packages that it needs beyond the toolchain. Adding the file adds the step.
# With --install, it installs those packages and runs nothing.
source tools/common.sh

results=build-check

# field STEP NAME: the rest of the step's "# NAME:" line.
field() { sed -n "s/^# $2: //p" "tools/checks/$1.sh"; }

# Leaves STEP.log, and STEP.failed unless it passes.
run_step() {
    local step=$1 start=$SECONDS verdict=FAILED
    if "tools/checks/$step.sh" "$results/$step" >"$results/$step.log" 2>&1 </dev/null; then
        verdict=ok
        rm "$results/$step.failed"
    fi
    printf '%-12s %-6s %4d s\n' "$step" "$verdict" $((SECONDS - start))
}

steps=()
for file in tools/checks/*.sh; do steps+=("$(basename "$file" .sh)"); done
if [[ ${1-} == --list ]]; then
    for step in "${steps[@]}"; do printf '%-12s %s\n' "$step" "$(field "$step" Checks)"; done
    exit
fi
install_only=false
if [[ ${1-} == --install ]]; then install_only=true && shift; fi
(($# == 0)) || mapfile -t steps < <(printf '%s\n' "$@" | sort -u)

packages=()
for step in "${steps[@]}"; do
    [[ -f tools/checks/$step.sh ]] || die "there is no step called '$step': see ./dev check --list"
    read -ra needed <<<"$(field "$step" Packages)"
    packages+=("${needed[@]}")
done
mapfile -t packages < <(printf '%s\n' git "${packages[@]}" | sort -u)
need_toolchain "${packages[@]}"
if $install_only; then exit; fi

mkdir -p "$results"
export results
export -f run_step
for step in "${steps[@]}"; do touch "$results/$step.failed"; done
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\0' "${steps[@]}" | xargs -0 -n 1 -P $(($(nproc) + 1)) bash -c 'run_step "$1"' bash

failed=()
for step in "${steps[@]}"; do
    [[ -e $results/$step.failed ]] || continue
    failed+=("$step")
    printf '\n==== %s ====\n' "$results/$step.log"
    grep -Ev '^\[[0-9]+/[0-9]+\] ' "$results/$step.log" || true # without Ninja's progress
done
((${#failed[@]} == 0)) || die "these steps failed: ${failed[*]}"
