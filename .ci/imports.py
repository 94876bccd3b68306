"""Holds src/ to its order: a folder uses only those declared above it in lib.rs, and no files
import each other in a circle.

An import counts against the file that defines the item, whichever `pub use` it went through.
Test code is exempt. The exit status is 1 if a rule is broken.
"""

import doctest
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# A module's path from the crate's root, or an item's.
Name = tuple[str, ...]

COMMENT_OR_STRING = re.compile(r"""//[^\n]*|r#".*?"#|'(?:\\.|")'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+(?:;| \{.*?^\})", re.DOTALL | re.MULTILINE)
INLINE_MODULE = re.compile(r"^(?:pub\S* )?mod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"(\bpub(?:\([^)]*\))? )?\buse ([^;<]+);")
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")


def leaves(tree: str) -> Iterator[tuple[str, Name]]:
    """Each name that a `use` tree binds, with its path.

    >>> list(leaves("a::{self, b::{C, D as E}}"))
    [('a', ('a',)), ('C', ('a', 'b', 'C')), ('E', ('a', 'b', 'D'))]
    """
    prefixes: list[Name] = [()]
    for text, mark in re.findall(r"([^{},]*)([{},]|$)", tree):
        words, _, alias = text.strip().partition(" as ")
        path = prefixes[-1] + tuple(word for word in words.split("::") if word not in ("", "self"))
        if mark == "{":
            prefixes.append(path)
        elif words:
            yield alias or path[-1], path
        if mark == "}":
            prefixes.pop()


class Crate:
    def __init__(self, files: dict[str, str]) -> None:
        """`files` holds the text of each path under src/."""
        self.code: dict[Name, str] = {}
        self.add((), files)
        self.bound = {
            module: dict(leaf for _, tree in USE.findall(code) for leaf in leaves(tree))
            for module, code in self.code.items()
        }

    def add(self, module: Name, files: dict[str, str]) -> None:
        stem = "/".join(module) or "lib"
        text = files.get(f"{stem}.rs") or files[f"{stem}/mod.rs"]
        code = COMMENT_OR_STRING.sub("", TEST_MODULE.sub("", text))
        # From a module within the file, the first `super` is the file itself.
        self.code[module] = INLINE_MODULE.sub(lambda inner: re.sub(r"(?<!:)super::", "", inner[0]), code)
        for child in re.findall(r"\bmod (\w+);", self.code[module]):
            self.add((*module, child), files)

    def home(self, module: Name, path: Name) -> Name:
        """The module that defines what a path leads to from `module`."""
        for word in path:
            if word == "crate":
                module = ()
            elif word == "super":
                module = module[:-1]
            elif (*module, word) in self.code:
                module = (*module, word)
            else:
                onward = self.bound[module].get(word)
                return self.home(module, onward) if onward and onward != (word,) else module
        return module

    def imports(self, module: Name) -> set[Name]:
        """A `pub use` only passes a name on, unless the file's own code has the name too."""
        rest = USE.sub("", self.code[module])
        paths = [tuple(path.split("::")) for path in INLINE_PATH.findall(rest)]
        paths += re.findall(r"(?<![:\w])(\w+)::(\w+)", rest)
        for passes_on, tree in USE.findall(self.code[module]):
            for name, path in leaves(tree):
                members = re.findall(rf"(?<![:\w]){re.escape(name)}::(\w+)", rest)
                if members:
                    paths += [(*path, member) for member in members]
                elif not passes_on or re.search(rf"(?<!mod )\b{re.escape(name)}\b", rest):
                    paths.append(path)
        return {self.home(module, path) for path in paths} - {module}

    def faults(self) -> Iterator[str]:
        """
        >>> def show(**files): print(*Crate({f"{n}.rs": t for n, t in files.items()}).faults(), sep="; ")
        >>> show(lib="mod a; mod b;", a="pub struct A;", b="use crate::a::A;")
        <BLANKLINE>
        >>> show(lib="mod a; mod b; pub use b::B;", a="use super::B;", b="fn f(_: crate::a::A) {}")
        a uses b, which lib.rs declares below it; a circle of imports: a -> b -> a
        """
        order = re.findall(r"\bmod (\w+);", self.code[()])
        graph = {module: sorted(self.imports(module)) for module in self.code}
        for module, used in graph.items():
            for other in used:
                if module and other and order.index(other[0]) > order.index(module[0]):
                    yield f"{'::'.join(module)} uses {'::'.join(other)}, which lib.rs declares below it"
        while True:
            try:
                TopologicalSorter(graph).prepare()
                return
            except CycleError as error:
                circle = error.args[1][::-1]
                yield "a circle of imports: " + " -> ".join("::".join(module) for module in circle)
                graph[circle[0]].remove(circle[1])


def main() -> int:
    source = Path(__file__).parent.parent / "src"
    files = {str(path.relative_to(source)): path.read_text() for path in source.rglob("*.rs")}
    faults = list(Crate(files).faults())
    print(*faults or ["src/ is in order, with no circle of imports"], sep="\n")
    return int(bool(faults) or doctest.testmod().failed > 0)


if __name__ == "__main__":
    sys.exit(main())
