#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Checks: the JavaScript passes TypeScript's strict checks
# Packages: nodejs node-typescript
source tools/common.sh

project_files '*.mjs' '*.d.ts' | xargs -0 tsc --noEmit --strict --allowJs --checkJs \
    --target es2022 --module es2022 --moduleResolution node --skipLibCheck
