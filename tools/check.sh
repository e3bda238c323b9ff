#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# ./dev check: runs the steps in tools/checks/, one more at once than there are processors,
# since each spends some of its time waiting.
#
# A step is a script, NAME.sh, that is run from the top of the project with a build folder of its
# own as its argument. Its "# Checks:" line describes it, and its "# Packages:" line names the
# Debian packages that it needs beyond the toolchain. A "# Conda:" line names a set of tools in
# tools/conda.sh. Adding the file adds the step. With --install, it installs and runs nothing.
source tools/common.sh
source tools/conda.sh

results=build-check
# These start first, so that no processor idles at the end while a long step finishes.
slowest=(tidy wine asan tsan releases clang musl x86-32 model bsd debian install)
# Meson uses ccache wherever it finds it, and a check must not depend on what was built before.
export CCACHE_DISABLE=1

# field STEP NAME: the rest of the step's "# NAME:" line.
field() { sed -n "s/^# $2: //p" "tools/checks/$1.sh"; }

# Leaves STEP.log, and STEP.failed unless it passes.
run_step() {
    local step=$1 verdict=FAILED TIMEFORMAT='%0R %0U %0S' times real user system
    if times=$({ time "tools/checks/$step.sh" "$results/$step" &>"$results/$step.log" </dev/null; } 2>&1); then
        verdict=ok
        rm "$results/$step.failed"
    fi
    read -r real user system <<<"${times##*$'\n'}"
    printf '%-12s %-6s %4d s, and %3d s of processor time\n' "$step" "$verdict" "$real" $((user + system))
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
tool_sets=()
for step in "${steps[@]}"; do
    [[ -f tools/checks/$step.sh ]] || die "there is no step called '$step': see ./dev check --list"
    read -ra needed <<<"$(field "$step" Packages)"
    packages+=("${needed[@]}")
    read -ra needed <<<"$(field "$step" Conda)"
    tool_sets+=("${needed[@]}")
done
mapfile -t packages < <(printf '%s\n' git "${packages[@]}" | sort -u)
# Side by side with apt. A step whose tools did not come tries again, and fails by itself.
for tool_set in "${tool_sets[@]}"; do use_conda "$tool_set" & done
need_toolchain "${packages[@]}"
wait
if $install_only; then exit; fi

mkdir -p "$results"
export results
export -f run_step
for step in "${steps[@]}"; do touch "$results/$step.failed"; done
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${slowest[@]}" "${steps[@]}" | grep -Fx "${steps[@]/#/--regexp=}" | awk '!seen[$0]++' |
    xargs -n 1 -P $(($(nproc) + 1)) bash -c 'run_step "$1"' bash

failed=()
for step in "${steps[@]}"; do
    [[ -e $results/$step.failed ]] || continue
    failed+=("$step")
    printf '\n==== %s ====\n' "$results/$step.log"
    grep -Ev '^\[[0-9]+/[0-9]+\] ' "$results/$step.log" || true # without Ninja's progress
done
((${#failed[@]} == 0)) || die "these steps failed: ${failed[*]}"
