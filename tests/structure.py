#!/usr/bin/env python3
"""Checks that no modules import each other in a ring, and that no two messages share a code.

It looks at files, and then at the folders and files that stand side by side, each taken whole.
A name that comes through a re-export counts as imported from the file that defines it. A
declaration of a module and a re-export are no imports, unless the file uses the name itself.
"""

import graphlib
import itertools
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Name = tuple[str, ...]
# The names that are being looked up, each in its file.
Seen = frozenset[tuple[Path, str]]
# For each module, the modules that it imports from, each with one of the names.
Graph = dict[Path, dict[Path, str]]

ROOT = Path(__file__).resolve().parent.parent
TEXT_AND_COMMENTS = re.compile(
    r'//[^\n]*|\br(#*)".*?"\1|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])\'', re.DOTALL
)
UNIT_TESTS = re.compile(
    r"^#\[cfg\(test\)\]\nmod \w+(?:;| \{.*?^\})", re.DOTALL | re.MULTILINE
)
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([^;]+);")
MODULE = re.compile(r"\bmod (\w+);")
ITEM = re.compile(
    r"^(?:pub\S* )?(?:async |const )*(?:struct|enum|fn|trait|type|const|static|macro_rules!) (\w+)",
    re.MULTILINE,
)
PATH = re.compile(r"(?<![\w.])(?<!::)\w+(?:::\w+)*")
MESSAGE = re.compile(r"^    (\w+)\([^{]*\) \{\s+en:", re.MULTILINE)


@dataclass
class Module:
    file: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    items: set[str] = field(default_factory=set)
    aliases: dict[str, Name] = field(default_factory=dict)
    globs: list[Name] = field(default_factory=list)
    used: set[Name] = field(default_factory=set)

    def tree(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.tree()


def use_tree(text: str) -> Iterator[tuple[Name, str]]:
    """Each path of a `use`, with the name that it brings in."""
    prefixes: list[Name] = [()]
    for part, after in re.findall(r"([^{},]*)([{},]|$)", text):
        path, _, alias = part.strip().partition(" as ")
        name = prefixes[-1] + tuple(step for step in path.split("::") if step)
        if after == "{":
            prefixes.append(name)
            continue
        if path:
            name = name[:-1] if name[-1] == "self" else name
            yield name, alias or name[-1]
        if after == "}":
            prefixes.pop()


def read_module(file: Path, parent: Module | None) -> Module:
    module = Module(file, parent)
    code = UNIT_TESTS.sub("", TEXT_AND_COMMENTS.sub("", file.read_text()))
    folder = (
        file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    )
    for name in MODULE.findall(code):
        for child in (folder / f"{name}.rs", folder / name / "mod.rs"):
            if child.exists():
                module.children[name] = read_module(child, module)
    module.items = set(ITEM.findall(code))
    for is_export, tree in USE.findall(code):
        for path, alias in use_tree(tree):
            if alias == "*":
                module.globs.append(path[:-1])
                continue
            module.aliases[alias] = path
            if not is_export:
                module.used.add(path)
    for path in PATH.findall(MODULE.sub("", USE.sub("", code))):
        steps = tuple(path.split("::"))
        # A local variable may have the name of a module.
        if len(steps) > 1 or path not in (*module.children, "self", "super", "crate"):
            module.used.add(steps)
    return module


def resolve(module: Module, path: Name, seen: Seen) -> Module | None:
    """The module that a path names, or that defines what it names."""
    if not path:
        return module
    first, rest = path[0], path[1:]
    if first == "crate":
        return (
            resolve(module.parent, path, seen)
            if module.parent
            else inside(module, rest, seen)
        )
    if first in ("self", "super"):
        start = module if first == "self" else module.parent
        return inside(start, rest, seen) if start else None
    if (module.file, first) in seen:
        return module.children.get(first) and inside(module.children[first], rest, seen)
    seen |= {(module.file, first)}
    if first in module.items and not (rest and first in module.children):
        return module
    if first in module.aliases and not (rest and first in module.children):
        return resolve(module, module.aliases[first] + rest, seen)
    if first in module.children:
        return inside(module.children[first], rest, seen)
    for glob in module.globs:
        source = resolve(module, glob, seen)
        if found := source and source is not module and resolve(source, path, seen):
            return found
    return None


def inside(module: Module, path: Name, seen: Seen) -> Module | None:
    """As `resolve`, for a name that the module must have, though a macro may have declared it."""
    found = resolve(module, path, seen)
    return found or (None if path[0] in module.aliases or module.globs else module)


def imports(crate: Module) -> Graph:
    graph: Graph = {}
    for module in crate.tree():
        sources = graph.setdefault(module.file, {})
        for path in sorted(module.used):
            source = resolve(module, path, frozenset())
            names_a_module = source is not None and path[-1] in (
                source.file.stem,
                source.file.parent.name if source.file.stem == "mod" else "",
            )
            is_item = source is not None and (
                not names_a_module or path[-1] in source.items
            )
            if source and source is not module and is_item:
                sources.setdefault(source.file, "::".join(path))
    return graph


def among_children(parent: Module, files: Graph) -> Graph:
    child_of = {
        inner.file: child.file
        for child in parent.children.values()
        for inner in child.tree()
    }
    graph: Graph = {}
    for file, child in child_of.items():
        for source, name in files[file].items():
            if child_of.get(source, child) != child:
                graph.setdefault(child, {}).setdefault(
                    child_of[source], f"{name} in {file.name}"
                )
    return graph


def rings(graph: Graph) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            ring: list[Path] = error.args[1][::-1]
        steps = itertools.pairwise(ring)
        yield "a ring:" + "".join(
            f"\n  {user.relative_to(ROOT)} uses {graph[user][source]}"
            for user, source in steps
        )
        del graph[ring[-2]][ring[-1]]


def faults(folders: list[str]) -> Iterator[str]:
    listed = [
        "git",
        "ls-files",
        "--cached",
        "--others",
        "--exclude-standard",
        "--",
        *folders,
    ]
    names = subprocess.check_output(listed, cwd=ROOT, text=True).splitlines()
    files = [
        ROOT / name for name in names if name.endswith(".rs") and (ROOT / name).exists()
    ]
    for file in files:
        # A released migration is never edited, so it keeps the layout that it has.
        if (
            file.name in ("lib.rs", "main.rs")
            and ROOT / "migrations" not in file.parents
        ):
            crate = read_module(file, None)
            graph = imports(crate)
            yield from rings(graph)
            for module in crate.tree():
                yield from rings(among_children(module, graph))
    codes = Counter(
        code for file in files for code in MESSAGE.findall(file.read_text())
    )
    yield from (
        f"two messages have the code {code}"
        for code, count in codes.items()
        if count > 1
    )


if __name__ == "__main__":
    found = list(faults(sys.argv[1:]))
    print("\n".join(found) or "No rings, and each message has a code of its own.")
    sys.exit(1 if found else 0)
