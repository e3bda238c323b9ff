# SPDX-License-Identifier: MIT
"""Follows the tutorial word for word, but for the port. Argument: the page."""

import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

page = Path(sys.argv[1]).read_text("utf-8")
with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page)).replace("7000", str(port))
# On a busy machine the server may need more than the page's second to start.
patience = f"for try in $(seq 300); do (: <>/dev/tcp/127.0.0.1/{port}) 2>&- && break; sleep 0.1; done"
commands = commands.replace("\nsleep 1\n", f"\n{patience}\n")

server = re.findall(r"(?ms)^/\* server\.c \*/\n(.*?)^```$", page)[0]
code_lines = [line for line in re.sub(r"(?s)/\*.*?\*/", "", server).splitlines() if line.strip()]
assert len(code_lines) <= 60, f"the server has grown to {len(code_lines)} lines of code"

with tempfile.TemporaryDirectory() as scratch:
    for code, name in re.findall(r"(?ms)^```c\n(/\* (\w+\.c) \*/\n.*?)^```$", page):
        Path(scratch, name).write_text(code, "utf-8")
    script = f"trap 'jobs -p | xargs -r kill -9' EXIT\n{commands}"
    result = subprocess.run(
        ["bash", "-ec", script], cwd=scratch, stdout=subprocess.PIPE, text=True, check=True
    )

assert result.stdout.splitlines() == [
    "awake",
    "tea took 3, coffee 5",
    *["kettle on", "kettle off", "timed out"],
    *[f"listening on 127.0.0.1:{port}", "hello"],
], result.stdout
