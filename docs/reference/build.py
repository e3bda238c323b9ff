#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Makes the API reference from the public headers, as `html/` and `man3/` in a folder.

Doxygen reads a copy of each header without its private members. It fails if a public name has no
comment.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent

PRIVATE_MEMBER = re.compile(
    r"(?m)^ {4,}(ASYNC__(SPARE|CACHE_GAP)\(.*|(?!\*|/|return\b|#).*\b[a-z]\w*_(\[[^]]*\]|\)\(.*\))?;.*)\n"
)
EMPTY_BLOCK = re.compile(r"(?m)^ +(ASYNC__EXTENSION )?(union|struct) \{\n\s*\};\n")
STRUCT = re.compile(r"(?m)^(?:typedef )?struct (async_[a-z]\w+) \{")
FUTURE = re.compile(r"(?m)^    ASYNC_(?:FUTURE|CORO)(?:_VOID|(?:_OWNED)?\((.+)\));$|^    ASYNC__HEADER_OF\(0, 1\);$")


def future_members(match: re.Match[str]) -> str:
    members = "async_future_t future; /**< The header, to poll or to pass on. */\n"
    members += "int error; /**< 0 or a negative code, once it is Ready. */\n"
    return members + (f"{match[1]} out; /**< The result. */" if match[1] else "")


def public_part(header: str) -> str:
    # The declarations that only boards have belong in the reference too.
    text = PRIVATE_MEMBER.sub("", header.replace("#if !ASYNC_HOSTED", "#if 1"))
    while EMPTY_BLOCK.search(text):
        text = EMPTY_BLOCK.sub("", text)
    return FUTURE.sub(future_members, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("version")
    parser.add_argument("includes", type=Path, nargs="+", help="the folders that hold the headers")
    args = parser.parse_args()

    originals = [path for folder in args.includes for path in folder.glob("*.h")]
    with tempfile.TemporaryDirectory() as name:
        scratch, headers = Path(name), Path(name, "libasync")
        headers.mkdir()
        for header in originals:
            (headers / header.name).write_text(public_part(header.read_text("utf-8")), "utf-8")
        shutil.copy(HERE / "index.dox", headers)
        settings = f'@INCLUDE = "{HERE}/Doxyfile"\nPROJECT_NUMBER = {args.version}\n'
        if subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=scratch).returncode:
            return 1
        # Doxygen also makes a page for each member, such as `out`.
        for page in (scratch / "man/man3").iterdir():
            if not re.match(r"async_|ASYNC_|AWAIT|\w+\.h\.", page.name):
                page.unlink()
        # It makes none for a struct that it describes on its header's page.
        for header in headers.glob("*.h"):
            for struct in STRUCT.findall(header.read_text("utf-8")):
                if not (page := scratch / f"man/man3/{struct}.3async").exists():
                    page.write_text(f".so man3/{header.name}.3async\n", "utf-8")
        for made in scratch / "html", scratch / "man/man3":
            shutil.rmtree(args.output / made.name, ignore_errors=True)
            shutil.copytree(made, args.output / made.name)

    inputs = [*originals, HERE / "Doxyfile", HERE / "index.dox"]
    names = [str(path).replace(" ", "\\ ") for path in (args.output / "html", *inputs)]
    (args.output / "reference.d").write_text(f"{names[0]}: {' '.join(names[1:])}\n", "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
