# SPDX-License-Identifier: MIT
"""Plants each fault that the checks look for, and expects them to name it."""

import sys
import tempfile
import unittest
from pathlib import Path

from toolchain import CC, failure_of, output_of

OFFENDER = """
#include <stdlib.h>
void *async_undeclared(void) { return malloc(1); }
int unprefixed;
"""


class ChecksCanFail(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    def complaint(self, check: str, *args: str | Path) -> str:
        return failure_of(sys.executable, Path(__file__).with_name(check), *args) or "it passed"

    def test_symbols(self) -> None:
        code, archive, shared = (self.folder / name for name in ("bad.o", "bad.a", "bad.so"))
        output_of(*CC, "-fPIC", "-c", self.write("bad.c", OFFENDER), "-o", code)
        output_of("ar", "rc", archive, code)
        output_of(*CC, "-shared", code, "-o", shared)
        self.write("bad.h", "/* A comment does not declare async_undeclared. */\n")
        self.write("vain.h", "#include <libasync/base.h>\nASYNC__API int async_absent(void);\n")
        said = self.complaint("symbols.py", "libasync-core", self.folder, archive, shared)
        for name in ("bad.a", "bad.so"):
            self.assertIn(f"{name} lacks async_absent", said)
            self.assertIn(f"{name} refers to the allocator: malloc", said)
            self.assertIn(f"{name} has a global without the async_ prefix: unprefixed", said)
        self.assertIn("bad.so exports a name that no header declares: async_undeclared", said)

    def test_headers(self) -> None:
        self.write("hosted.h", "#include <unistd.h>\n")
        self.write("upward.h", "#include <libasync/net.h>\n")
        self.write("needy.h", "extern never_declared_t value;\n")
        self.write("greedy.h", "#define AWAIT_ALL 1\n")
        said = self.complaint("headers.py", "libasync-core", self.folder)
        self.assertIn("greedy.h defines AWAIT_ALL", said)
        self.assertIn("hosted.h includes unistd.h", said)
        self.assertIn("upward.h includes libasync/net.h", said)
        self.assertIn("never_declared_t", said)

    def test_docs(self) -> None:
        blocks = ["void warns(void) { int unused; }", "int main(void) { return 3; }"]
        self.write("README.md", "".join(f"```c\n{block}\n```\n" for block in blocks))
        self.write("OTHER.md", "# A title\n[a](#a-title) [b](gone.md) [c](README.md#gone)\n")
        said = self.complaint("docs.py", self.folder, self.folder)
        self.assertIn("OTHER.md has a broken link: gone.md", said)
        self.assertIn("OTHER.md has a broken link: README.md#gone", said)
        self.assertNotIn("#a-title", said)
        self.assertIn("README.md:2 does not compile", said)
        self.assertIn("README.md:5 fails when run: exit status 3", said)


if __name__ == "__main__":
    unittest.main()
