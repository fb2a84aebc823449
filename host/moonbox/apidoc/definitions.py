"""Writes the model as a definition file for the Lua language server."""

import re
from collections.abc import Iterable, Iterator

from moonbox.apidoc.model import Alias, Api, Call, Holder, Value
from moonbox.apidoc.topics import HOOK

_HEAD = "---@meta\n-- moonbox's API, for editors. moonbox never runs this file, and `moonbox new --editor` rewrites it."
_OPEN = Value("[string]", "any")  # scripts keep fields of their own on these
_SELF = "Self"  # `@return self` would give the class that declares the method, and not the caller's


def text(api: Api) -> str:
    # A class that is no global is a local of the file, and may hide a global: Query is both.
    hidden_last = sorted(api.classes, key=lambda holder: not holder.is_global)
    blocks = [
        *(_function(call, "") for call in api.functions),
        *(_variable(value, value.name) for value in api.variables),
        *(block for holder in api.standard for block in _standard(holder)),
        *(block for holder in api.libraries for block in _library(holder)),
        _moonbox(api),
        *(block for holder in hidden_last for block in _class(holder, api)),
        _all_props(api),
        *(_layout(holder, holder.name) for holder in api.tables),
        *map(_alias, api.aliases),
    ]
    return "\n\n".join([_HEAD, *map("\n".join, blocks)]) + "\n"


def _doc(lines: Iterable[str]) -> list[str]:
    return [f"--- {line}" for line in lines if line]


def _tag(tag: str, *words: str) -> str:
    return " ".join(filter(None, (f"---@{tag}", *words)))


def _fields(values: Iterable[Value]) -> list[str]:
    """Of two with one name, the first."""
    by_name: dict[str, Value] = {}
    for value in values:
        by_name.setdefault(value.name, value)
    return [_tag("field", value.name, _closed(value.type), value.doc) for value in by_name.values()]


def _closed(annotation: str) -> str:
    """Keeps the words after a function's type from being read as more of it."""
    return f"({annotation})" if annotation.startswith("fun(") else annotation


def _layout(holder: Holder, name: str) -> list[str]:
    return [*_doc(holder.text), f"---@class {name}", *_fields(holder.fields)]


def _variable(value: Value, name: str) -> list[str]:
    return [*_doc([value.doc]), f"---@type {value.type}", f"{name} = nil"]


def _standard(holder: Holder) -> Iterator[list[str]]:
    """Assigned, since a `@field` does not undo LuaLS's own note that math.atan2 is gone."""
    yield [*_doc(holder.text), f"---@class {holder.name}lib", f"{holder.name} = {{}}"]
    yield from (_variable(value, f"{holder.name}.{value.name}") for value in holder.fields)


def _library(holder: Holder) -> Iterator[list[str]]:
    yield [*_layout(holder, f"moonbox.{holder.name}"), f"{holder.name} = {{}}"]
    yield from (_function(call, holder.name) for call in holder.calls)


def _moonbox(api: Api) -> list[str]:
    classes = [Value(holder.name, holder.name) for holder in api.classes if holder.is_global]
    libraries = [Value(holder.name, f"moonbox.{holder.name}") for holder in api.libraries]
    return ["---@class Moonbox", *_fields([*classes, *libraries, _OPEN])]


def _class(holder: Holder, api: Api) -> Iterator[list[str]]:
    name = holder.name
    fields = [*holder.fields, *(each.field for each in holder.settings if each.field)]
    lines = [*_doc(holder.text), f"---@class {name}{_parent(holder)}"]
    if holder.is_global:
        lines += _fields([*fields, Value("defaults", f"{name}.Props", "The props that each instance starts with.")])
        lines.append(f"---@overload fun(props?: {name}.Props|any, ...): {name}")
    else:
        lines += _fields([*fields, _OPEN] if name == "Object" else fields)
    yield [*lines, f"{'' if holder.is_global else 'local '}{name} = {{}}"]
    if holder.is_global or holder.keys or name == "Object":
        yield _props(holder)
    for call in (*holder.calls, *(call for each in holder.settings for call in (each.setter, each.getter))):
        yield _function(call, name)


def _props(holder: Holder) -> list[str]:
    keys = [_OPEN] if holder.name == "Object" else holder.keys
    return [f"---@class {holder.name}.Props{_parent(holder, '.Props')}", *_fields(keys)]


def _parent(holder: Holder, suffix: str = "") -> str:
    ancestors = [*holder.ancestors, "Object"] if holder.is_global else holder.ancestors
    return f": {ancestors[0]}{suffix}" if ancestors else ""


def _all_props(api: Api) -> list[str]:
    """LuaLS cannot choose one argument's type by another, so CreateEntity offers the keys of every class."""
    keys = [key for holder in api.classes if "Entity" in holder.ancestors for key in holder.keys]
    unchecked = [Value(key.name, f"{key.type}|any", key.doc) for key in keys]  # another class's `points` is a score
    return ["---@class Props: Entity.Props", *_fields(unchecked)]


def _function(call: Call, holder: str) -> list[str]:
    is_generic = call.is_method and any(
        re.search(r"\bself\b", value.type) for value in (*call.parameters, *call.results)
    )
    # With a bound, as in `T: Entity`, LuaLS refuses a class that is passed as a value.
    generics = [_SELF] * is_generic + [generic.partition(":")[0] for generic in call.generics]
    lines = [_tag("generic", ", ".join(generics))] if generics else []
    lines += [_tag("param", "self", _SELF)] if is_generic else []
    lines += [_tag("param", value.name, _closed(value.type), value.doc) for value in call.parameters if value.type]
    lines += [_tag("return", value.type, value.name, value.doc) for value in call.results]
    lines += [_tag("overload", _overload(form, call, _SELF if is_generic else holder)) for form in call.overloads]
    if is_generic:
        lines = [re.sub(r"(?<!@param )\bself\b(?!:)", _SELF, line) for line in lines]
    name = f"{holder}{':' if call.is_method else '.'}{call.name}" if holder else call.name
    names = ", ".join(value.name.rstrip("?") for value in call.parameters)
    return [*_doc([*call.text, HOOK if call.is_hook else ""]), *lines, f"function {name}({names}) end"]


def _overload(form: str, call: Call, holder: str) -> str:
    """One that names no results has the call's."""
    if call.results and form.endswith(")"):
        form += ": " + ", ".join(value.type for value in call.results)
    return form.replace("fun(", f"fun(self: {holder}, ", 1) if call.is_method else form


def _alias(alias: Alias) -> list[str]:
    choices = [f"---| {choice.type}{choice.doc and ' # ' + choice.doc}" for choice in alias.choices]
    return [*_doc(alias.text), f"---@alias {alias.name} string", *choices]
