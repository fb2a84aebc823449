"""One line of the reference for each call, setting and field."""

import json
import re
from dataclasses import dataclass

from moonbox.apidoc.model import Call, Setting, Value

_NAMED = re.compile(r"(?!Props|Moonbox)([A-Z]\w+)(\.Props|\[\])?\??")  # a type that has a section


@dataclass(frozen=True)
class Row:
    name: str  # for a list that stands in for such rows
    identity: str  # the same for a row that another class has too
    cells: tuple[str, ...]


def call_row(call: Call, holder: str) -> Row:
    prefix = "Class:" if call.is_static else f"{holder}." if holder and not call.is_method else ""
    notes = filter(None, [*map(_about_parameter, call.parameters), _about_results(call)])
    text = " ".join(call.text)
    cells = (_code(prefix + _signature(call)), _results(call), " ".join([text, *notes]))
    return Row(_code(call.name), call.name + text, cells)


def setting_row(setting: Setting) -> Row:
    key = setting.prop.name.rstrip("?")
    name = _code(key) + ("†" if setting.field else "")
    calls = f"{_code(_signature(setting.setter))} {_code(setting.getter.name)}"
    choices = [f"One of {_code(setting.prop.type)}."] if setting.prop.type.startswith('"') else []
    about = " ".join([setting.prop.doc, *choices, *([] if setting.is_prop else ["It is not a prop."])])
    return Row(name, key + setting.prop.doc, (name, calls, setting.default and _code(setting.default), about))


def field_row(value: Value) -> Row:
    return Row(_code(value.name), value.name + value.doc, (_code(value.name), _type(value.type), value.doc))


def choice_row(choice: Value) -> Row:
    name = _code(json.loads(choice.type))
    return Row(name, name, (name, choice.doc))


def link(name: str) -> str:
    return f"[{name}]({_anchor(name)})"


def _code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def _signature(call: Call) -> str:
    return f"{call.name}({', '.join(value.name for value in call.parameters)})"


def _type(annotation: str) -> str:
    """A link, where it is one class or table."""
    named = _NAMED.fullmatch(annotation)
    return f"[{_code(annotation)}]({_anchor(named[1])})" if named else _code(annotation)


def _anchor(heading: str) -> str:
    return f"#{heading.lower()}"


def _results(call: Call) -> str:
    """Numbers are told apart by their names."""
    if len(call.results) > 1 and call.results[0].type.startswith("number"):
        return _code(", ".join(value.name for value in call.results))
    return ", ".join(_type(_without_generic(value.type, call)) for value in call.results)


def _without_generic(annotation: str, call: Call) -> str:
    for generic in call.generics:
        name, _, bound = generic.partition(": ")
        annotation = annotation.replace(name, bound or "table")
    return annotation


def _about_parameter(value: Value) -> str:
    """Its type too, where that has keys or choices to look up."""
    is_telling = _NAMED.fullmatch(value.type) or value.type.startswith(("{", '"'))
    words = ", ".join(filter(None, (_type(value.type) if is_telling else "", value.doc)))
    return words and f"{_code(value.name.rstrip('?'))}: {words}."


def _about_results(call: Call) -> str:
    doc = "".join(value.doc for value in call.results)
    return doc and f"{_code(', '.join(value.name for value in call.results))}: {doc}."
