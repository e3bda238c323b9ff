# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Installs what a job needs. Source this file.

# need_packages PACKAGE...
# On Debian and Ubuntu, says which of the packages are missing and installs them. Elsewhere it
# names them all, and leaves the job to find out whether they are there.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return 0
    fi

    local package missing=()
    for package in "$@"; do
        if ! dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -x installed >/dev/null; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    [[ ${CI-} != true ]] || apt+=(-o Dpkg::Options::=--force-unsafe-io) # its machine is thrown away
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing the missing packages: ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 || echo "apt-get update failed; trying the lists at hand." >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}
