#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: Doxygen finds every public name documented, and notices one that is not
# Packages: doxygen
source tools/common.sh

mapfile -t folders < <(layer_folders | sed 's|$|/include/libasync|')
docs/reference/build.py "$1" unreleased "${folders[@]}"
ls "$1"/man3/{async_sleep,async_channel_send,AWAIT_TRY,async_tcp_t}.3async
if grep -rlE 'async__[a-z]|spare_' "$1/man3"; then die "the pages above show private names"; fi

mkdir -p "$1/planted"
sed 's/^ASYNC__END_DECLS/int async_planted(void);/' libasync-time/include/libasync/sleep.h >"$1/planted/sleep.h"
report=$(docs/reference/build.py "$1/planted" unreleased "${folders[@]}" "$1/planted" 2>&1) || true
grep 'async_planted.* is not documented' <<<"$report" || die "an undocumented function was missed"
