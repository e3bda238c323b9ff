# SPDX-License-Identifier: MIT
"""Checks that the subproject gave its parent only libraries and headers.

Arguments: the build, and the number of layers.
"""

import json
import sys
from pathlib import Path

build = Path(sys.argv[1])
info = {path.stem: json.loads(path.read_text("utf-8")) for path in build.glob("meson-info/*.json")}

theirs = [target for target in info["intro-targets"] if target["subproject"]]
assert theirs and all(target["type"].endswith("library") for target in theirs), theirs
assert all(test["suite"] == ["parent"] for test in info["intro-tests"]), info["intro-tests"]

ours = [target for target in info["intro-targets"] if not target["subproject"]]
flags = {flag for target in ours for flag in target["target_sources"][0]["parameters"]}
defaults = {"-fdiagnostics-color=always", "-D_FILE_OFFSET_BITS=64", "-Wall", "-Winvalid-pch"}
forced = {flag for flag in flags - defaults - {"-O0", "-g"} if not flag.startswith("-I")}
assert len(ours) == int(sys.argv[2]) + 1 and not forced, forced
