#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the C and C++ files are as clang-format leaves them
# Packages: clang-format
source tools/common.sh

project_files '*.c' '*.h' '*.cpp' | xargs -0 clang-format --dry-run --Werror --ferror-limit=3
