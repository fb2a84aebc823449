"""What the source says of a topic: a function, a class or a value that manual.lua has found in a live engine."""

import re
from collections.abc import Mapping
from typing import Any

from moonbox.apidoc.comments import Comment, Sources
from moonbox.project.paths import BUILT_IN

Topic = dict[str, Any]

HOOK = "A hook, for subclasses to override."
NO_ARGUMENTS = "... nil"  # the @param of a function that takes `...` only to refuse it

_STANDARD = "Part of Lua's standard library: https://www.lua.org/manual/5.4/manual.html#6"


def path(topic: Topic) -> str:
    return ".".join(filter(None, (topic.get("holder"), topic["name"])))


def function(topic: Topic, sources: Sources) -> tuple[list[str], Comment]:
    """The names of its parameters, and its comment."""
    if topic["is_declared"]:
        spec, sets = topic["setting"], _sets(topic)
        return ["self", spec["key"]] if sets else ["self"], Comment(text=about_setting(spec, sets))
    comment = _comment_on(topic, sources)
    like = ["Entity"] if topic["is_hook"] else comment.tagged("see")  # the class whose method of this name describes it
    if like and _is_built_in(topic):
        comment = _method_of(like[0], topic["name"], sources)
        return _annotated(["self"], comment), comment
    parameters = _typed_parameters(comment) or topic["parameters"]
    return _annotated(parameters, comment) if _is_built_in(topic) else parameters, comment


def of_class(topic: Topic, sources: Sources) -> Comment:
    definition = rf"(local )?\w+ *= *[\w.:]*(class|define)\( *[\"']{re.escape(topic['name'])}[\"']"
    source, comment = next(iter(sources.search(topic["name"], definition, f"@{topic.get('file')}")), ("", Comment()))
    comment.text = comment.text or sources.opening(source)
    return comment


def value(topic: Topic, sources: Sources) -> Comment:
    comments = (comment for _, comment in sources.search(path(topic), rf"(local )?{re.escape(path(topic))} *="))
    return next((comment for comment in comments if comment.text), Comment())


def about_setting(spec: Mapping[str, Any], sets: bool) -> list[str]:
    lines = [spec.get("doc", "")]
    if sets:
        lines.append(f"It needs {spec['needs']}. As a prop or a default, it is `{spec['key']}`.")
    if "default" in spec:
        lines.append(f"Unless set, it is {spec['default']}.")
    return list(filter(None, lines))


def _is_built_in(topic: Topic) -> bool:
    return bool(topic["source"].startswith(("=engine.", f"@{BUILT_IN}")))


def _sets(topic: Topic) -> bool:
    return bool(topic["name"] == topic["setting"]["setter"])


def _method_of(holder: str, name: str, sources: Sources) -> Comment:
    found = sources.search(name, rf"(function )?{holder}[.:]{name} *[(=]", f"@{BUILT_IN}entities/{holder}.lua")
    return next(iter(found), ("", Comment()))[1]


def _comment_on(topic: Topic, sources: Sources) -> Comment:
    """A function that was assigned to its name has its comment there."""
    name = path(topic)
    assigned = sources.search(name, rf"{re.escape(name)} *=", topic["source"]) if "holder" in topic else ()
    comment = next((found for _, found in assigned if found.text or found.tags), None)
    comment = comment or sources.at(topic["source"], topic["line"])
    if "setting" in topic and not comment.text:
        comment.text = about_setting(topic["setting"], _sets(topic))
    if topic["is_standard"]:
        comment.text.append(_STANDARD)
    return comment


def _typed_parameters(comment: Comment) -> list[str]:
    """From `---@type fun(a: number, b: number)`."""
    for declared in comment.tagged("type"):
        if declared.startswith("fun("):
            comment.tags.append(("param", declared))
            return re.findall(r"(\w+|\.\.\.)\??:", re.sub(r"\{.*?\}|\):.*", "", declared))
    return []


def _annotated(parameters: list[str], comment: Comment) -> list[str]:
    """The engine may take `...` only to count its arguments, and then the annotations tell the truth."""
    tags = comment.tagged("param")
    annotated = [text.split()[0].rstrip("?") for text in tags if text != NO_ARGUMENTS]
    named = [name for name in parameters if name != "..." or not tags]
    return list(dict.fromkeys([*named, *annotated]))
