#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: small programs for Cortex-M0 stay within their flash and RAM, and link no unused layer
# Packages: gcc-arm-none-eabi picolibc-arm-none-eabi
exec tools/size.sh "$1"
