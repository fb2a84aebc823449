"""Imports point one way, as the tables in docs/architecture.md say."""

import ast
import graphlib
import re
import sys
from typing import NamedTuple

import pytest

from support.game import ROOT

PACKAGE = ROOT / "host" / "moonbox"
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")

LUA_TOKEN = re.compile(
    r"""--\[(?P<a>=*)\[.*?\](?P=a)\] | --[^\n]* | \[(?P<b>=*)\[.*?\](?P=b)\] | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | (?<![\w.])require\s*\(?\s*["'](?P<required>[\w.]+)["'] | (?P<word>\w+)""",
    re.VERBOSE | re.DOTALL,
)


class Import(NamedTuple):
    source: str
    target: str
    is_run: bool  # it is not for the type checker alone


def table(heading):
    """For each row under a heading, the quoted names in each cell."""
    section = ARCHITECTURE.split(f"## {heading}\n")[1].split("\n#")[0]
    return [[re.findall("`(.+?)`", cell) for cell in row.split("|")[1:-1]] for row in re.findall(r"\|.*`.*", section)]


LAYERS = {place: depth for depth, row in enumerate(table("Layers")) for place in row[1]}
HOMES = {library: row[1] for row in table("Libraries") for library in row[0]}


def read(folder, pattern):
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.glob(pattern)}


PYTHON = read(PACKAGE, "**/*.py")
LUA = read(PACKAGE / "script" / "lua", "**/*.lua") | read(ROOT, "entities/**/*.lua")


def imports(files):
    """A target is one of the files, or else the name of a library."""

    def resolve(*names):
        paths = [name.replace(".", "/") + ending for name in names for ending in (".py", "/__init__.py")]
        own = [path.removeprefix("moonbox/") for path in paths if path.startswith("moonbox/")]
        return next((path for path in own if path in files), names[0].split(".")[0])

    for source, text in files.items():
        nodes = list(ast.walk(ast.parse(text)))
        guards = [node for node in nodes if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test)]
        for_types = {node for guard in guards for node in guard.body}
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from (Import(source, resolve(each.name), node not in for_types) for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = ["moonbox", *source.split("/")][: -node.level]
                module = ".".join(filter(None, [*package, node.module]))
                for each in node.names:
                    yield Import(source, resolve(f"{module}.{each.name}", module), node not in for_types)


def place_of(file):
    """The narrowest entry of the table of layers that holds a file."""
    return max((place for place in LAYERS if file.startswith(place)), key=len, default=None)


def cycles(edges):
    sorter = graphlib.TopologicalSorter()
    for source, target in edges:
        if source != target:
            sorter.add(target, source)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        yield f"a cycle: {' → '.join(error.args[1])}"


def python_faults(files):
    yield from (f"{file} is in no layer of docs/architecture.md" for file in files if not place_of(file))
    yield from (f"there is no {place}" for place in LAYERS.keys() - set(map(place_of, files)))
    inner = []
    for each in imports(files):
        if each.target in files:
            inner += [each] if place_of(each.source) and place_of(each.target) else []
        elif each.target not in sys.stdlib_module_names:
            homes = HOMES.get(each.target)
            if homes is None:
                yield f"{each.source} imports {each.target}, which docs/architecture.md does not list"
            elif homes and not each.source.startswith(tuple(homes)):
                yield f"{each.source} imports {each.target}, which belongs in {' and '.join(homes)}"
    for source, target, _ in inner:
        if LAYERS[place_of(target)] < LAYERS[place_of(source)]:
            yield f"{source} imports {target}, from a higher layer"
    yield from cycles((each.source, each.target) for each in inner if each.is_run)
    yield from cycles((place_of(each.source), place_of(each.target)) for each in inner)


def requires(text):
    """Each name that a Lua file requires, and whether it does so as it loads."""
    blocks = []
    for token in LUA_TOKEN.finditer(text):
        if token["required"]:
            yield token["required"].removeprefix("engine."), "function" not in blocks
        elif token["word"] in ("function", "if", "do", "repeat"):
            blocks.append(token["word"])
        elif token["word"] in ("end", "until"):
            blocks.pop()
    assert not blocks


def lua_faults(files):
    by_name, edges = {}, []
    for file in files:
        parts = file.removesuffix(".lua").split("/")
        name = parts[-1] if parts[0] == "engine" else ".".join(parts)
        if by_name.setdefault(name, file) != file:
            yield f"{file} has the name of {by_name[name]}"
    for file, text in files.items():
        for name, at_load in requires(text):
            edges += [(file, by_name[name])] if name in by_name else []
            if at_load and "." in name and file.startswith(("engine/", "entities/")):
                yield f"{file} requires {name} as it loads"
    yield from cycles(edges)
    yield from cycles((a.split("/")[0], b.split("/")[0]) for a, b in edges if not a.startswith("engine/"))


def test_python_imports_point_down_and_each_library_stays_in_its_folder():
    assert list(python_faults(PYTHON)) == []


def test_lua_has_no_cycle_and_the_engine_loads_no_other_folder():
    assert list(lua_faults(LUA)) == []


@pytest.mark.parametrize(
    ("file", "added", "fault"),
    [
        ("physics/world.py", "def f():\n  from moonbox.bridge import runtime", "script/runtime.py, from a higher"),
        ("simulation.py", "from moonbox import view", "view/__init__.py, from a higher"),
        ("script/host.py", "from .. import simulation", "simulation.py, from a higher"),
        ("script/host.py", "if TYPE_CHECKING:\n  import moonbox.sim.session", "session.py, from a higher"),
        ("cli.py", "def f():\n  import pymunk.batch", "pymunk, which belongs in physics/"),
        ("cli.py", "import requests", "does not list"),
        ("physics/specs.py", "import moonbox.physics.world", "a cycle"),
        ("repl/help.py", "from moonbox.attach import wire", "a cycle"),
        ("stray.py", "", "in no layer"),
    ],
)
def test_a_wrong_import_is_found(file, added, fault):
    assert fault in "\n".join(python_faults(PYTHON | {file: f"{added}\n{PYTHON.get(file, '')}"}))


@pytest.mark.parametrize(
    ("file", "added", "fault"),
    [
        ("engine/game/keys.lua", 'if true then require("keeping.json") end', "requires keeping.json as it loads"),
        ("engine/faults/fault.lua", 'local function f() return require "kinds" end', "a cycle"),
        ("entities/Body.lua", 'require "engine.net.parts"', "requires net.parts as it loads"),
        ("reload/side.lua", 'require "keeping.json"', "a cycle"),
        ("engine/game/kinds.lua", "", "has the name of"),
    ],
)
def test_a_wrong_require_is_found(file, added, fault):
    assert fault in "\n".join(lua_faults(LUA | {file: f"{added}\n{LUA.get(file, '')}"}))
