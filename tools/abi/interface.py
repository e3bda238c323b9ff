# SPDX-License-Identifier: MIT
"""Reads what a tree's public headers compile into programs: layouts, constants and signatures.

Clang compiles the headers, with a probe for each constant and function, and the answers are read
from the debug information in its textual output. Public headers include no system header, so this
works for any target without that target's libraries.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Node = dict[str, str]

METADATA = re.compile(r"(?m)^(!\d+) = (?:distinct )?!(\w*)[({](.*).$")
TOKEN = re.compile(r"\w+|\S")
RECORDS = "DW_TAG_structure_type", "DW_TAG_union_type"
ARITHMETIC = re.compile(r"(?:[-+*/%<>=!&|^~?:() ]|\b(?:\d\w*|sizeof|ASYNC_\w+|\w+_t)\b)+")
INLINE_CODE = re.compile(
    r"^static[^\n]*\}$|^static.*?^\}|^#define \w+(?:\\\n|[^\n])*", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Member:
    offset_bits: int
    size_bits: int
    type: str


@dataclass
class Interface:
    members: dict[str, dict[str, Member]] = field(default_factory=dict)  # by struct, then name
    values: dict[str, int] = field(default_factory=dict)  # constants, sizes and alignments
    types: dict[str, str] = field(default_factory=dict)  # of functions, variables and typedefs
    macros: set[str] = field(default_factory=set)
    inlined: set[str] = field(default_factory=set)  # the names that macros and inline code use
    constructors: dict[str, list[str]] = field(default_factory=dict)  # the inline ones' tokens


def is_private(name: str) -> bool:
    return any(part.endswith("_") or "async__" in part.lower() for part in name.split("."))


class DebugInfo:
    def __init__(self, assembly: str) -> None:
        self.nodes: dict[str, Node] = {}
        self.lists: dict[str, list[str]] = {}
        for key, kind, body in METADATA.findall(assembly):
            if kind:
                fields = re.findall(r'(\w+): "?([^,"]*)', body)
                self.nodes[key] = {"tag": kind, **dict(fields)}
            else:
                self.lists[key] = body.split(", ") if body else []

    def elements(self, node: Node) -> list[Node]:
        return [self.nodes[key] for key in self.lists.get(node.get("elements", ""), [])]

    def spell(self, key: str | None) -> str:
        """A type, with its typedefs resolved and without the names of private structs."""
        node = self.nodes.get(key or "")
        if node is None:
            return "void"
        tag = node["tag"].removeprefix("DW_TAG_").removesuffix("_type")
        if tag == "DISubroutineType":
            result, *parameters = map(self.spell, self.lists[node["types"]])
            return f"function({', '.join(parameters)}) giving {result}"
        if tag == "typedef":
            return self.spell(node.get("baseType"))
        if "name" in node:
            return "private" if is_private(node["name"]) else node["name"]
        counts = "".join(f"[{part['count']}]" for part in self.elements(node) if "count" in part)
        return f"{tag}{counts} {self.spell(node.get('baseType'))}"

    def members(
        self, struct: Node, prefix: str = "", base: int = 0
    ) -> Iterator[tuple[str, Member]]:
        """A struct's members, among them those of the nameless structs and unions inside it."""
        for node in self.elements(struct):
            offset = base + int(node.get("offset", 0))
            inner = self.nodes[node["baseType"]]
            if inner["tag"] in RECORDS and "name" not in inner:
                path = f"{prefix}{node['name']}." if "name" in node else prefix
                yield from self.members(inner, path, offset)
            else:
                size = int(node.get("size", 0))
                yield prefix + node["name"], Member(offset, size, self.spell(node["baseType"]))


def constructors_in(text: str) -> Iterator[tuple[str, list[str]]]:
    """The name and the body of each ASYNC__CONSTRUCTOR in preprocessed text."""
    for head in re.finditer(r"\bgnu_inline\b[^{]*?\b(async_\w+)\([^{]*", text):
        body: list[str] = []
        for token in TOKEN.finditer(text, head.end()):
            body.append(token[0])
            if body.count("{") == body.count("}"):
                break
        yield head[1], body


def read(tree: Path, target: str) -> Interface:
    folders = sorted(tree.glob("libasync-*/**/include"))
    headers = [path for folder in folders for path in sorted(folder.glob("libasync/*.h"))]
    includes = "".join(f"#include <libasync/{path.name}>\n" for path in headers)

    def clang(source: str, *options: str) -> str:
        command = ["clang", f"--target={target}", "-std=c11", "-ffreestanding", "-nostdlibinc"]
        command += [*(f"-I{folder}" for folder in folders), *options, "-w", "-xc", "-", "-o", "-"]
        return subprocess.check_output(command, input=includes + source, text=True)

    found = Interface()
    definitions = re.findall(r"(?m)^#define ((?:ASYNC|AWAIT)\w*)(\(?)", clang("", "-E", "-dM"))
    found.macros = {name for name, _ in definitions}
    plain = "".join(f'@"{name}" {name}\n' for name, parameters in definitions if not parameters)
    text, *expansions = clang(plain, "-E").split('\n@"')
    for path in set(re.findall(r'(?m)^# \d+ "(.*libasync/.*\.h)"', text)):
        source = re.sub(r"(?s)/\*.*?\*/", "", Path(path).read_text("utf-8"))
        for code in INLINE_CODE.findall(source):
            body = re.sub(r"(?m)^#(define \w+|(el)?if.*)", "", code)
            found.inlined.update(re.findall(r"\w+", body))

    found.constructors = dict(constructors_in(clang("", "-E", "-P", "-O2")))

    numbers = {}
    for expansion in expansions:
        name, _, value = re.sub(r"\n(#.*)?", " ", expansion).partition('"')
        words = set(re.findall(r"\w+", value))
        if words and ARITHMETIC.fullmatch(value) and not words & found.macros:
            numbers[name] = name
    for kind, name in re.findall(r"\b(struct|union|enum) (async_\w+) \{", text):
        numbers[f"the size of {name}"] = f"sizeof({kind} {name})"
        numbers[f"the alignment of {name}"] = f"_Alignof({kind} {name})"
    objects = set(re.findall(r"\b(async_\w+)(?<!_t)\(", text))
    objects.update(re.findall(r"\bextern [^;(]*\b(async_\w+)[;\[]", text))

    labels = {f"probe_{index}": label for index, label in enumerate(numbers)}
    probes = [f"enum {{ {probe} = {numbers[label]} }};\n" for probe, label in labels.items()]
    probes += [f"typedef __typeof__({name}) probe_{name};\n" for name in objects]
    options = "-S", "-emit-llvm", "-gdwarf", "-fno-eliminate-unused-debug-types"
    info = DebugInfo(clang("".join(probes), *options))

    for node in info.nodes.values():
        name = node.get("name", "")
        if node["tag"] == "DIEnumerator":
            found.values[labels.get(name, name)] = int(node["value"])
        elif node["tag"] == "DW_TAG_typedef" and name.startswith(("async_", "probe_")):
            found.types[name.removeprefix("probe_")] = info.spell(node.get("baseType"))
        elif node["tag"] in RECORDS and "elements" in node:
            if name.startswith("async_"):
                found.members[name] = dict(info.members(node))
    return found
