#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the C files are as clang-format leaves them
# Packages: clang-format
source tools/common.sh

project_files '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror --ferror-limit=3
