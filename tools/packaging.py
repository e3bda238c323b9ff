#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the layers into packaging/debian/control and packaging/libasync.wrap.

They come from layers.txt, and from the package.txt in each layer's folder, whose fields are:

  Summary, Description   the words for its Debian packages
  Libraries              the -dev packages that it is built and linked with, if any
  Takes-Headers-From     the layers that had some of its headers in an earlier release, if any
"""

import argparse
import re
import sys
import textwrap
from dataclasses import dataclass
from email import message_from_string
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
SAME = "(= ${binary:Version})"
BUILD_TOOLS = [
    "debhelper-compat (= 13)",
    "doxygen",
    "libcmocka-dev <!nocheck>",
    "meson (>= 1.0.0)",
    "pkgconf",
    "python3:native",
]
INTRODUCTION = (
    "libasync is async/await for C11. Coroutines read as straight-line code, can be cancelled at "
    "any await, and live in memory that the caller owns."
)


@dataclass
class Layer:
    name: str
    needs: list[str]
    optional: bool
    fields: dict[str, str]

    def items(self, field: str) -> list[str]:
        return [item.strip() for item in self.fields.get(field, "").split(",") if item.strip()]


def read_layers() -> list[Layer]:
    layers = []
    for line in re.findall(r"(?m)^[a-z].*", (TOP / "layers.txt").read_text("utf-8")):
        name, folder, needs, *marks = line.split()
        text = re.sub(r"(?m)^#.*\n", "", (TOP / folder / "package.txt").read_text("utf-8"))
        fields = {key: " ".join(value.split()) for key, value in message_from_string(text).items()}
        layers.append(Layer(name, re.findall(r"\w+", needs), "optional" in marks, fields))
    return layers


def relation(field: str, packages: list[str]) -> str:
    return f"{field}:\n" + "".join(f" {package},\n" for package in packages) if packages else ""


def stanza(package: str, fields: str, summary: str, description: str) -> str:
    paragraphs = [
        textwrap.fill(text, 76, initial_indent=" ", subsequent_indent=" ", break_on_hyphens=False)
        for text in (INTRODUCTION, description)
    ]
    heading = f"Package: {package}\n{fields}Description: async/await for C - {summary}\n"
    return heading + "\n .\n".join(paragraphs) + "\n"


def binary_packages(layers: list[Layer]) -> list[str]:
    library = "Architecture: any\nMulti-Arch: same\n"
    development = "Section: libdevel\n" + library
    misc = "${misc:Depends}"
    stanzas = []
    for layer in layers:
        name, summary = f"libasync-{layer.name}", layer.fields["Summary"]
        below = [f"libasync-{needed}1 {SAME}" for needed in layer.needs]
        fields = library + relation("Depends", [*below, misc, "${shlibs:Depends}"])
        stanzas.append(stanza(f"{name}1", fields, summary, layer.fields["Description"]))

        below = [f"libasync-{needed}-dev {SAME}" for needed in layer.needs]
        depends = [f"{name}1 {SAME}", *below, *layer.items("Libraries"), misc]
        # The layers are installed from one release, so every earlier one can be named.
        givers = layer.items("Takes-Headers-From")
        older = [f"libasync-{giver}-dev (<< ${{source:Version}})" for giver in givers]
        fields = development + relation("Depends", depends)
        fields += relation("Breaks", older) + relation("Replaces", older)
        text = f"This package has the headers, archive, and pkg-config and CMake files of {name}."
        stanzas.append(stanza(f"{name}-dev", fields, f"{summary} (development)", text))

    covered = [f"libasync-{layer.name}-dev {SAME}" for layer in layers if not layer.optional]
    others = [f"libasync-{layer.name}-dev" for layer in layers if layer.optional]
    fields = development + relation("Depends", [*covered, misc])
    fields += relation("Suggests", ["libasync-doc", *others])
    text = "This package brings in every layer but TLS, and has one header and one name for them."
    stanzas.append(stanza("libasync-dev", fields, "every library (development)", text))

    fields = "Section: doc\nArchitecture: all\nMulti-Arch: foreign\n" + relation("Depends", [misc])
    text = "This package has the manual, and the API reference as HTML and man pages."
    return [*stanzas, stanza("libasync-doc", fields, "documentation", text)]


def control(text: str, layers: list[Layer]) -> str:
    """The source package's stanza is kept, but for its Build-Depends."""
    libraries = [item for layer in layers for item in layer.items("Libraries")]
    needed = sorted({*BUILD_TOOLS, *libraries})
    source = text.split("\n\n")[0] + "\n"
    source = re.sub(r"Build-Depends:\n( .*\n)*", relation("Build-Depends", needed), source)
    return "\n".join([source, *binary_packages(layers)])


def wrap(text: str, layers: list[Layer]) -> str:
    names = ", ".join(["libasync", *(f"libasync-{layer.name}" for layer in layers)])
    return re.sub(r"(?m)^dependency_names = .*", f"dependency_names = {names}", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="only fail if one is out of date")
    check = parser.parse_args().check
    layers = read_layers()
    for name, update in ("packaging/debian/control", control), ("packaging/libasync.wrap", wrap):
        old = (TOP / name).read_text("utf-8")
        new = update(old, layers)
        if new != old and check:
            sys.exit(f"{name} is out of date: run tools/packaging.py")
        if new != old:
            (TOP / name).write_text(new, "utf-8")


if __name__ == "__main__":
    main()
