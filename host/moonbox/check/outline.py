"""What a Lua file defines and names, as far as its text shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from moonbox.check import nodes
from moonbox.check.nodes import line, name, parts, path

_QUERY_CALLS = ("Where", "OrderBy", "Select", "Sum", "Avg", "Min", "Max", "CountBy", "AddForce")


class Problem(NamedTuple):
    file: str
    line: int
    message: str


class Declaration(NamedTuple):
    file: str
    line: int
    name: str
    variable: str | None
    is_local: bool
    is_nested: bool  # in a block, such as a branch of an `if`
    parent: str | None  # as it is written


class Binding(NamedTuple):
    """An assignment, a table's key or a function statement."""

    path: str  # such as `hp`, `self.hp` or `Crate:Think`
    name: str  # the last of its path
    line: int
    value: Node | None

    @property
    def is_function(self) -> bool:
        return self.value is not None and self.value.type in nodes.FUNCTIONS

    @property
    def owner(self) -> str:
        return self.path.removesuffix(self.name)[:-1]


class Call(NamedTuple):
    path: str
    name: str
    line: int
    arguments: list[Node]
    node: Node


class Table(NamedTuple):
    owner: str | None  # what seems to be the class that takes it, as it is written
    is_defaults: bool
    keys: list[Binding]


class Outline:
    def __init__(self, file: str, text: bytes, is_broken: bool) -> None:
        self.file = file
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        for node in nodes.parse(text, is_broken):
            self._by_type[node.type].append(node)

    def all(self, *types: str) -> list[Node]:
        """The nodes of these types of tree-sitter-lua's."""
        return [node for each in types for node in self._by_type[each]]

    @cached_property
    def calls(self) -> list[Call]:
        return [
            Call(path(callee), name(callee), line(parts(callee)[-1] if parts(callee) else callee), parts(given), node)
            for node in self.all("function_call")
            if (callee := node.child_by_field_name("name")) and (given := node.child_by_field_name("arguments"))
        ]

    @cached_property
    def assignments(self) -> list[Binding]:
        """With the function statements, which assign too."""
        return [Binding(path(target), name(target), line(target), value) for target, value in self._targets.items()]

    @cached_property
    def bindings(self) -> list[Binding]:
        return [*self.assignments, *(key for table in self.all("table_constructor") for key in _keys(table))]

    @cached_property
    def declarations(self) -> list[Declaration]:
        assigned = {value.start_byte: target for target, value in self._targets.items() if value}
        found = []
        for call in self._class_calls:
            if call.arguments[0].type == "string":
                title, target = call.arguments[0], assigned.get(call.node.start_byte)
                variable = path(target) if target and target.type == "identifier" else None
                above = {node.type for node in _ancestors(call.node)}
                is_local = bool(variable) and "variable_declaration" in above
                parent = call.path.rpartition(":")[0] or next(map(path, call.arguments[1:]), None)
                place = self.file, line(title)
                found.append(Declaration(*place, nodes.string(title), variable, is_local, "block" in above, parent))
        return found

    @cached_property
    def tables(self) -> list[Table]:
        """With a line such as `Crate.defaults.mass = 2` as a table of one key."""
        owners: dict[Node | None, str] = {}
        for call in self.calls:
            if call.arguments:
                owners[call.arguments[0]] = call.path.removesuffix(":new")
            if call.arguments[1:]:
                first = call.arguments[0]
                is_named = call.name == "CreateEntity" and first.type == "string"
                owners[call.arguments[1]] = nodes.string(first) if is_named else path(first)
        defaults = {each.value: each.owner for each in self.assignments if each.name == "defaults"}
        owners |= {node: owner.removesuffix(".static") for node, owner in defaults.items()}
        tables = [Table(owners.get(node), node in defaults, _keys(node)) for node in self.all("table_constructor")]
        single = (each for each in self.assignments if each.owner.endswith(".defaults"))
        return tables + [Table(each.owner.removesuffix(".defaults"), True, [each]) for each in single]

    @cached_property
    def locals(self) -> set[str]:
        """Wherever in the file they hold."""
        lists = self.all("parameters", "for_numeric_clause")
        lists += [node for node in self.all("function_declaration") if node.children[0].type == "local"]
        for node in self.all("variable_declaration", "for_generic_clause"):
            lists += [each for each in (*parts(node), *parts(parts(node)[0])) if each.type == "variable_list"]
        return {"self", "super", *(path(each) for node in lists for each in node.children_by_field_name("name"))}

    @cached_property
    def defined(self) -> set[str]:
        """Every name that is assigned, as a variable, a field or a function; or may be, where parsing failed."""
        unread = (node for error in self.all("ERROR") for node in nodes.within(error) if node.type == "identifier")
        return {each.name for each in self.bindings} | set(map(nodes.text, unread))

    @cached_property
    def variables(self) -> list[Node]:
        """The names that are neither fields nor labels."""
        others = {parts(node)[-1] for node in self.all(*nodes.INDEXES, "goto_statement", "label_statement")}
        return [node for node in self.all("identifier") if node not in others]

    @cached_property
    def strings(self) -> set[str]:
        return set(map(nodes.string, self.all("string")))

    @cached_property
    def used(self) -> set[str]:
        """The fields that it reads and the methods that it calls, or may: a string can name either."""
        read = (node for node in self.all(*nodes.INDEXES) if node not in self._targets)
        return {name(node) for node in read if name(parts(node)[0]) != "super"} | self.strings

    @cached_property
    def queried(self) -> set[str]:
        """The words in strings that are given to queries, where they name fields."""
        given = (each for call in self.calls if call.name in _QUERY_CALLS for each in call.arguments)
        strings = (nodes.string(node) for each in given for node in nodes.within(each) if node.type == "string")
        return {word for string in strings for word in re.findall(r"\w+", string)}

    @property
    def makes_names(self) -> bool:
        """Whether it may define a global or a class whose name is worked out as it runs."""
        after_globals = (node.next_sibling for node in self.all("identifier") if node.text in (b"_G", b"_ENV"))
        is_indexed = any(mark and mark.type in ("[", ",") for mark in after_globals)
        return is_indexed or any(call.arguments[0].type != "string" for call in self._class_calls)

    def is_guarded(self, node: Node) -> bool:
        """What is inside a pcall or a Check.Raises may be meant to fail."""
        return any(guard.start_byte < node.start_byte < guard.end_byte for guard in self._guards)

    def first_arguments(self, callee: str) -> Iterator[Node]:
        """Of the unguarded calls of a global's path, or of a method if `callee` begins with a colon."""
        for call in self.calls:
            is_method = callee.startswith(":") and call.path.endswith(callee)
            is_meant = is_method or call.path.removeprefix("moonbox.").removeprefix("_G.") == callee
            if is_meant and not self.is_guarded(call.node):
                yield from call.arguments[:1]

    def literals(self, callee: str) -> list[tuple[str, int]]:
        """The strings that such calls get as their first argument, with their lines."""
        return [choice for argument in self.first_arguments(callee) for choice in nodes.choices(argument)]

    def names_on(self, number: int) -> set[str]:
        return {nodes.text(node) for node in self.all("identifier") if line(node) == number}

    @cached_property
    def _guards(self) -> list[Node]:
        return [call.node for call in self.calls if call.name in ("pcall", "xpcall", "Raises")]

    @cached_property
    def _class_calls(self) -> list[Call]:
        calls = (call for call in self.calls if call.arguments)
        return [call for call in calls if call.path in ("class", "moonbox.class") or call.path.endswith(":subclass")]

    @cached_property
    def _targets(self) -> dict[Node, Node | None]:
        """What each is given, where the text shows it."""
        found: dict[Node, Node | None] = {parts(node)[0]: node for node in self.all("function_declaration")}
        for node in self.all("assignment_statement"):
            values = iter(parts(parts(node)[-1]))
            found |= {target: next(values, None) for target in parts(node)[0].children_by_field_name("name")}
        return found


def _keys(table: Node) -> list[Binding]:
    keys = []
    for field in parts(table):
        key = field.child_by_field_name("name")
        if key and (key.type == "string" or field.children[0] == key):
            word = nodes.string(key) if key.type == "string" else name(key)
            keys.append(Binding(word, word, line(key), field.child_by_field_name("value")))
    return keys


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)
