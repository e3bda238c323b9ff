# SPDX-License-Identifier: MIT
"""Compiles every C block in README.md and docs/, and runs those whose main() takes no arguments.

It also checks that each link within the tree leads to a file, and to a heading if it names one.
"""

import argparse
import os
import re
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from toolchain import CC, WARNINGS, failure_of, finish, flags_of, headers_in, includes_of

BLOCK = re.compile(r"^ *```c\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
MAIN = re.compile(r"^int main\(", re.MULTILINE)
FENCED = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\((?!https?:)([^)\s]+)\)")
EXIT_SKIPPED = 77
# A block for a kernel is compiled in a board's form, against declarations that stand in for it.
FOR_KERNEL = ["-DASYNC__BOARD_ON_HOST", f"-I{Path(__file__).resolve().parent / 'kernel'}"]


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    code: str

    @property
    def is_run(self) -> bool:
        return "int main(void)" in self.code

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"


def pages_in(root: Path) -> list[Path]:
    return sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    headings = HEADING.findall(prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(root: Path) -> Iterator[str]:
    for page in pages_in(root):
        for link in LOCAL_LINK.findall(prose_of(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                yield f"{page.name} has a broken link: {link}"


def blocks_in(root: Path) -> Iterator[Block]:
    for page in pages_in(root):
        text = page.read_text(encoding="utf-8")
        for match in BLOCK.finditer(text):
            yield Block(page, text.count("\n", 0, match.start(1)) + 1, textwrap.dedent(match[1]))


def problem_with(block: Block, cflags: list[str], libs: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "block.c"), Path(scratch, "block")
        source.write_text(f'#line {block.line} "{block.page}"\n{block.code}', encoding="utf-8")
        is_program = MAIN.search(block.code)
        # An excerpt may define a function for the reader to call.
        options = libs if is_program else ["-c", "-Wno-unused-function"]
        if block.page.name == "embedded.md" and not is_program:
            options.append("-DASYNC__BOARD_ON_HOST")  # some calls exist only on boards
        compiler = [*CC, "-std=c11", *WARNINGS, *cflags]
        if "FreeRTOS.h" in includes_of(block.code):
            compiler += FOR_KERNEL
        if failure := failure_of(*compiler, source, "-o", output, *options):
            return f"{block} does not compile: {failure}"
        if block.is_run and (failure := failure_of(output, timeout_s=20, cwd=scratch)):
            return f"{block} fails when run: {failure}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder of README.md")
    parser.add_argument("build", type=Path, help="the folder of the generated libasync/libasync.h")
    parser.add_argument(
        "--unbuilt", type=Path, action="append", default=[], help="headers of a layer left out"
    )
    parser.add_argument(
        "--package", action="append", default=[], help="a layer that is outside the umbrella"
    )
    parser.add_argument("--only-run", action="store_true", help="only the blocks that are run")
    args = parser.parse_args()

    absent = {header for folder in args.unbuilt for header in headers_in(folder)}
    if args.unbuilt:
        absent.add("libasync/libasync.h")
    found = list(blocks_in(args.root))
    if not found:
        finish(["there are no C blocks"])
    blocks = [block for block in found if absent.isdisjoint(includes_of(block.code))]
    print(f"{len(blocks)} blocks; {len(found) - len(blocks)} skipped for want of their layers")
    if args.only_run:
        blocks = [block for block in blocks if block.is_run]
        print(f"{len(blocks)} of them are run, and only those are compiled")
    if not blocks:
        sys.exit(EXIT_SKIPPED)

    packages = " ".join([*args.package, "libasync"])
    cflags = [f"-I{args.build}", *flags_of(packages, "--cflags")]
    libs = [*flags_of(packages, "--libs", "--static"), "-pthread"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = pool.map(lambda block: problem_with(block, cflags, libs), blocks)
        finish([*broken_links(args.root), *filter(None, problems)])


if __name__ == "__main__":
    main()
