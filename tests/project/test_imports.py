"""Imports point one way: Python's as the tables in docs/architecture.md say, and Lua's as init.lua does."""

import ast
import functools
import graphlib
import re
import sys
from typing import NamedTuple
from unittest import mock

import pytest
import tree_sitter
import tree_sitter_lua
from lupa import lua54

from moonbox import Sandbox
from moonbox.bridge import runtime
from moonbox.bridge.modules import modules
from support.game import ROOT

ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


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


PYTHON = read(ROOT / "host" / "moonbox", "**/*.py")
LUA = {name: source.decode() for name, source in modules().items()}
CLASSES = read(ROOT, "entities/**/*.lua")
GIVEN = {"boot", "functions", "load_once", "modules"}  # by boot.lua, to each engine
PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_lua.language()))


@functools.cache
def python_nodes(text):
    return list(ast.walk(ast.parse(text)))


def imports(files):
    """A target is one of the files, or else the name of a library."""

    def resolve(*names):
        paths = [name.replace(".", "/") + ending for name in names for ending in (".py", "/__init__.py")]
        own = [path.removeprefix("moonbox/") for path in paths if path.startswith("moonbox/")]
        return next((path for path in own if path in files), names[0].split(".")[0])

    for source, text in files.items():
        nodes = python_nodes(text)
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


@functools.cache
def lua_nodes(text):
    nodes = [PARSER.parse(text.encode()).root_node]
    assert not nodes[0].has_error
    for node in nodes:
        nodes += node.named_children
    return nodes


def string_in(node):
    return node.child_by_field_name("content").text.decode() if node.type == "string" else None


def requires(text):
    """Each name that a Lua file requires, as it loads or later."""
    for node in lua_nodes(text):
        if node.type == "function_call" and node.child_by_field_name("name").text == b"require":
            yield from filter(None, map(string_in, node.child_by_field_name("arguments").named_children))


def rows(text, name):
    """The strings in each row of `local NAME = { { ... }, ... }`, with their keys."""

    def fields(table):
        return [child for child in table.named_children if child.type == "field"]

    [found] = [
        node.named_children[1].named_children[0]
        for node in lua_nodes(text)
        if node.type == "assignment_statement" and node.named_children[0].text == name.encode()
    ]
    for row in fields(found):
        cells = [map(cell.child_by_field_name, ("name", "value")) for cell in fields(row.named_children[0])]
        yield [(key and key.text.decode(), string_in(value)) for key, value in cells if value.type == "string"]


def listed(files):
    """For each module that init.lua names, "start" or "later", in the order of the layers."""
    layers = rows(files["init"], "LAYERS")
    return {f"{folder}.{name}": key for (_, folder), *lists in layers for key, names in lists for name in names.split()}


def requests(files):
    return [
        f"{module}.{name}" for (_, module), (_, names) in rows(files["requests"], "REQUESTS") for name in names.split()
    ]


def lua_faults(files):
    names = listed(files)
    folders = [*dict.fromkeys(name.partition(".")[0] for name in names), ""]  # a file in no folder may require any
    depths = {name: folders.index(name.rpartition(".")[0]) for name in files if name in names or "." not in name}
    yield from (f"init.lua does not name {name}" for name in files.keys() - depths.keys())
    yield from (f"init.lua names {name}, which is no file" for name in names.keys() - files.keys())
    edges = [(name, target) for name in depths for target in requires(files[name]) if target not in GIVEN]
    for name, target in edges:
        if target not in files:
            yield f"{name} requires {target}, which is no file"
        elif target == "init" and names.get(name) == "later":
            continue  # for the list of modules, which init.lua has returned by then
        elif depths.get(target, 0) > depths[name]:
            yield f"{name} requires {target}, from a higher layer"
    yield from cycles(edges)


def boot(files):
    """The `require` of an engine that has just started from these files, with a real sandbox's host."""
    with mock.patch.object(runtime, "boot", wraps=runtime.boot) as spy:
        Sandbox()
    lua, host = spy.call_args.args
    sources = files | {"requests": f"(function() {files['requests']} end)() return require"}
    encoded = lua.table_from({name.encode(): text.encode() for name, text in sources.items()})
    require = lua.execute(encoded[b"boot"], encoded, lua.table(), {}.__setitem__, host)
    return lambda name: require(name.encode())


def loading_faults(files):
    loaded = {name.decode() for name in boot(files)("modules")}
    for text in CLASSES.values():
        loaded |= {name.removeprefix("engine.") for name in requires(text)}
    for name, when in listed(files).items():
        if when == "later" and name in loaded:
            yield f"{name} loads at the start, though init.lua has it under `later`"


def requests_made(python):
    """Each request that Python spells out: its file, and the full names that it may stand for.

    A short name is completed by a method of the same file, or else of its folder, as in `ask(f"net.server.{name}")`.
    """
    names, prefixes = [], {}
    for file, text in python.items():
        for call in python_nodes(text):
            if (
                getattr(getattr(call, "func", None), "attr", "") in ("ask", "_ask", "ask_values", "request")
                and call.args
            ):
                first = call.args[0]
                for each in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                    if isinstance(each, ast.Constant):
                        names.append((file, each.value))
                    elif isinstance(each, ast.JoinedStr):
                        for place in (file, file.partition("/")[0]):
                            prefixes.setdefault(place, []).append(each.values[0].value)
    for file, name in names:
        starts = [""] if "." in name else prefixes.get(file) or prefixes[file.partition("/")[0]]
        yield file, [start + name for start in starts]


def request_faults(files, python):
    offered, require = requests(files), boot(files)
    for file, names in requests_made(python):
        if not set(names) & set(offered):
            yield f"{file} asks for {' or '.join(names)}, which requests.lua does not list"
    for request in offered:
        module, _, name = request.rpartition(".")
        if lua54.lua_type(require(module)[name.encode()]) != "function":
            yield f"requests.lua lists {request}, which is no function"


def with_added(files, name, text):
    return files | {name: f"{text}\n{files.get(name, '')}"}


def test_python_imports_point_down_and_each_library_stays_in_its_folder():
    assert list(python_faults(PYTHON)) == []


def test_init_names_every_lua_module_and_requires_point_down():
    assert list(lua_faults(LUA)) == []


def test_what_init_leaves_for_later_is_not_loaded_at_the_start():
    assert list(loading_faults(LUA)) == []


def test_each_request_is_listed_and_has_its_function():
    assert list(request_faults(LUA, PYTHON)) == []


@pytest.mark.parametrize(
    ("file", "added", "fault"),
    [
        ("physics/universe.py", "def f():\n  from moonbox.bridge import runtime", "bridge/runtime.py, from a higher"),
        ("core/clock.py", "from moonbox import render", "render/__init__.py, from a higher"),
        ("bridge/host.py", "from ..sim import simulation", "simulation.py, from a higher"),
        ("bridge/host.py", "if TYPE_CHECKING:\n  import moonbox.sim.session", "session.py, from a higher"),
        ("cli/main.py", "def f():\n  import pymunk.batch", "pymunk, which belongs in physics/"),
        ("cli/main.py", "import requests", "does not list"),
        ("cli/run.py", "import moonbox.cli.net", "a cycle"),
        ("repl/console.py", "from moonbox.attach import wire", "a cycle"),
        ("unplaced.py", "", "in no layer"),
    ],
)
def test_a_wrong_import_is_found(file, added, fault):
    assert fault in "\n".join(python_faults(with_added(PYTHON, file, added)))


@pytest.mark.parametrize(
    ("name", "added", "fault"),
    [
        ("core.fault", 'local function f() return require("net.api").x end', "net.api, from a higher layer"),
        ("net.api", 'require "init"', "init, from a higher layer"),
        ("net.api", 'require "tick"', "tick, from a higher layer"),
        ("net.values", "local function f() return require [[net.server]] end", "a cycle"),
        ("net.api", 'require "net.nothing"', "net.nothing, which is no file"),
        ("net.unlisted", "", "does not name net.unlisted"),
    ],
)
def test_a_wrong_require_is_found(name, added, fault):
    assert fault in "\n".join(lua_faults(with_added(LUA, name, added)))


def test_a_listed_module_that_is_gone_is_found():
    files = {name: text for name, text in LUA.items() if name != "net.server"}
    assert "init.lua names net.server, which is no file" in lua_faults(files)


def test_a_module_that_loads_too_soon_is_found():
    assert "net.server loads at the start" in "\n".join(
        loading_faults(with_added(LUA, "requests", 'require "net.server"'))
    )


def test_a_request_that_is_not_listed_or_has_no_function_is_found():
    python = with_added(PYTHON, "net/serving.py", 'self._ask("update"), simulation.ask("sim.nothing")')
    faults = "\n".join(request_faults(LUA | {"net.server": "return {}"}, python))
    assert "asks for net.server.update," in faults
    assert "asks for sim.nothing," in faults
    assert "net.server.publish, which is no function" in faults
