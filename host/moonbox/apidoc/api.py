"""Builds the model from what catalogue.lua finds in a live engine, and the comments in the source."""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moonbox.apidoc import comments, topics
from moonbox.apidoc.comments import Comment, Sources
from moonbox.apidoc.model import Alias, Api, Call, Holder, Setting, Value
from moonbox.apidoc.topics import Topic
from moonbox.core.limits import Limits
from moonbox.project.paths import HOME, Project
from moonbox.sim.simulation import Simulation

_IN_TESTS = "Only in tests."


def read() -> Api:
    with contextlib.closing(Simulation(Project(HOME), 0, {}, Limits())) as simulation:
        catalogue, scripts = simulation.ask("apidoc.catalogue.take")
    sources = Sources(scripts, catalogue["modules"])
    types = sources.types()
    ordered = sorted(catalogue["classes"], key=lambda topic: topic["chain"][::-1])
    api = Api([_class(topic, sources, types) for topic in ordered], [], [], [], [], [], [_keys(catalogue["keys"])])
    for topic in catalogue["offers"]:
        _add_global(api, topic, sources, [])
    for topic in catalogue["in_tests"]:
        _add_global(api, topic, sources, [_IN_TESTS])
    for name in catalogue["departures"]:
        _add_departure(api, name, sources)
    _add_types(api, types)
    return api


def _call(topic: Topic, sources: Sources) -> tuple[Call, Comment]:
    names, comment = topics.function(topic, sources)
    typed, is_method = comments.parameters(comment), names[:1] == ["self"]
    parameters = [typed.get(name, Value(name, "")) for name in names[is_method:]]
    call = Call(topic["name"], comment.text, is_method, parameters, comments.results(comment))
    call.generics, call.overloads = comment.tagged("generic"), comment.tagged("overload")
    call.is_hook, call.is_static = topic["is_hook"], "is_static" in topic
    return call, comment


def _calls(members: Sequence[Topic], sources: Sources) -> list[Call]:
    """The public ones, in the order of the source."""
    written = [topic for topic in members if topic["kind"] == "function" and not topic["is_declared"]]
    described = sorted((_call(topic, sources) for topic in written), key=lambda pair: pair[1].order)
    return [call for call, comment in described if not comment.tagged("private")]


def _class(topic: Topic, sources: Sources, types: Mapping[str, Comment]) -> Holder:
    name = topic["name"]
    comment = topics.of_class(topic, sources) if topic["chain"] else types[name]
    holder = Holder(name, comment.text, topic["chain"][1:], topic["is_global"], comments.fields(comment))
    holder.props = comments.fields(types.get(f"{name}.Props", Comment()))
    holder.settings = [_setting(spec) for spec in topic["settings"]]
    written = {call.name: call for call in _calls(topic["members"], sources)}
    for each in holder.settings:
        each.getter = written.pop(each.getter.name, each.getter)
    holder.calls = list(written.values())
    return holder


def _setting(spec: Mapping[str, Any]) -> Setting:
    """The prop, the field, the setter and the getter that a declaration stands for."""
    declared = spec.get("type", "any")
    is_optional = isinstance(declared, dict) and "optional" in declared
    forms = declared["optional"] if is_optional else declared
    forms = {"takes": forms} if isinstance(forms, str) else forms
    takes = forms["takes"] + ("|false|nil" if is_optional else "")
    parts = [Value(name, "number") for name in forms.get("parts", "").split()]
    whole = "number[]" if parts else forms.get("gives", forms["takes"])
    key, doc, maybe = spec["key"], spec.get("doc", ""), "?" if is_optional else ""

    setter = Call(spec["setter"], topics.about_setting(spec, sets=True), True, [Value(key, takes)], [Value("", "self")])
    if parts:
        setter.parameters, setter.overloads = parts, [f"fun({key}: {takes})"]
    results = [Value(part.name.rstrip("?"), "number" + maybe) for part in parts] or [Value("", whole + maybe)]
    getter = Call(spec["getter"], topics.about_setting(spec, sets=False), True, results=results)
    field = Value(key, whole + maybe, doc) if spec["is_field"] else None
    prop = Value(f"{key}?", takes.removesuffix("|nil"), doc)
    return Setting(prop, field, spec.get("default", ""), setter, getter, spec["is_prop"])


def _variable(name: str, comment: Comment) -> Value:
    return Value(name, "".join(comment.tagged("type")), " ".join(comment.text))


def _add_global(api: Api, topic: Topic, sources: Sources, notes: list[str]) -> None:
    if topic["kind"] == "function":
        api.functions.append(_call(topic, sources)[0])
        api.functions[-1].text += notes
    elif members := topic.get("members"):
        values = [member for member in members if member["kind"] == "value"]
        library = Holder(topic["name"], topics.value(topic, sources).text + notes, is_global=True)
        library.fields = [_variable(member["name"], topics.value(member, sources)) for member in values]
        library.calls = _calls(members, sources)
        api.libraries.append(library)
    else:
        api.variables.append(_variable(topic["name"], topics.value(topic, sources)))


def _add_departure(api: Api, name: str, sources: Sources) -> None:
    """It is described where the engine puts it among the globals."""
    above = (comment for _, comment in sources.search(name, rf".*(globals\.|\{{ ){name} = "))
    comment = next((found for found in above if found.tagged("type") or found.tagged("class")), Comment())
    if comment.tagged("class"):
        api.standard.append(Holder(name, comment.text, fields=comments.fields(comment)))
    else:
        api.variables.append(_variable(name, comment))


def _keys(names: Sequence[str]) -> Alias:
    text = [
        "A key or a mouse button, by LÖVE's name for it. A letter of another layout, such as é, is a key too.",
        '"scan:w" is the key where a US keyboard has W, in any layout.',
        '"pad_a" is a button of any game pad, and "pad2_a" that of the second.',
    ]
    return Alias("Key", text, [Value("", json.dumps(name)) for name in sorted(names, key=_key_order)])


def _key_order(name: str) -> tuple[bool, str, int]:
    """Single characters first, and f2 before f10."""
    return len(name) > 1, name.rstrip("0123456789"), len(name)


def _add_types(api: Api, types: Mapping[str, Comment]) -> None:
    """Of the types that comments declare, those that a public call or field leads to."""
    known = {holder.name + suffix for holder in api.classes for suffix in ("", ".Props")}
    while wanted := sorted(comments.type_names(" ".join(_types_in(api))) & types.keys() - known):
        known.update(wanted)
        for name in wanted:
            comment = types[name]
            if comment.tagged("alias"):
                api.aliases.append(Alias(name, comment.text, comments.choices(comment)))
            else:
                api.tables.append(Holder(name, comment.text, fields=comments.fields(comment)))


def _types_in(api: Api) -> Iterator[str]:
    holders = [*api.classes, *api.libraries, *api.tables]
    for holder in holders:
        yield from (value.type for value in (*holder.fields, *holder.keys))
    for call in (*api.functions, *(call for holder in holders for call in holder.calls)):
        yield from (value.type for value in (*call.parameters, *call.results))
