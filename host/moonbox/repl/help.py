"""Writes :help's pages, from the topics that manual.lua finds."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from moonbox.project import BUILT_IN
from moonbox.repl.comments import Comment, Sources
from moonbox.repl.screen import BOLD, DIM, Screen, safe

Topic = dict[str, Any]

_STANDARD = "Part of Lua's standard library: https://www.lua.org/manual/5.4/manual.html#6"
_SIGNATURE_COLUMN = 44  # characters at most


def show_help(topics: Sequence[Topic], scripts: Mapping[str, str], screen: Screen) -> str:
    sources = Sources(scripts)
    return "\n\n".join(_page(topic, sources, screen) for topic in topics)


def _page(topic: Topic, sources: Sources, screen: Screen) -> str:
    title, comment = {"function": _function, "class": _class, "value": _value}[topic["kind"]](topic, sources)
    notes = [*comment.text, *comment.tagged("param"), *(f"returns {rest}" for rest in comment.tagged("return"))]
    lines = [screen.paint(safe(title), BOLD), *(f"  {safe(note)}" for note in notes)]
    if comment.place:
        lines.append("  " + screen.paint(safe(comment.place), DIM))
    members = [_function(member, sources) for member in topic.get("members", ())]
    width = min(max((len(signature) for signature, _ in members), default=0), _SIGNATURE_COLUMN)
    listed = [safe(f"  {signature:{width}}  {_summary(about)}".rstrip()) for signature, about in members]
    return "\n".join(lines + ([""] if listed else []) + listed)


def _summary(comment: Comment) -> str:
    """The first sentence."""
    text = " ".join(comment.text) or "".join(f"Returns {rest}." for rest in comment.tagged("return")[:1])
    return re.split(r"(?<=\.) (?=[A-Z`])", text)[0]


def _function(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    if topic["source"] == "=engine.property" and "setting" in topic:
        comment = _setting(topic["setting"])
        parameters = ["self", topic["setting"]["key"]] if topic["setting"]["sets"] else ["self"]
    elif topic["source"] == "=engine.hooks":  # an empty hook, which Entity.lua describes
        found = sources.search(rf"function Entity:{topic['name']}\(", f"@{BUILT_IN}entities/Entity.lua")
        _, comment = next(iter(found), ("", Comment()))
        parameters = ["self", *re.findall(r"\w+(?=[,)])", comment.code)]
        comment.text.append("A hook, for subclasses to override.")
    else:
        comment = _comment_on(topic, sources)
        parameters = _declared_parameters(comment) or topic["parameters"]
        if topic["source"].startswith("=engine.") and comment.tags and parameters[-1:] == ["..."]:
            parameters = _annotated_parameters(parameters, comment)
    is_method = "holder" in topic and parameters[:1] == ["self"]
    holder = topic["holder"] + (":" if is_method else ".") if "holder" in topic else ""
    return f"{holder}{topic['name']}({', '.join(parameters[is_method:])})", comment


def _setting(spec: Mapping[str, Any]) -> Comment:
    lines = [spec.get("doc", "")]
    if spec["sets"]:
        lines.append(f"It needs {spec['needs']}. As a prop or a default, it is `{spec['key']}`.")
    if "default" in spec:
        lines.append(f"Unless set, it is {spec['default']}.")
    return Comment(text=list(filter(None, lines)))


def _comment_on(topic: Topic, sources: Sources) -> Comment:
    """A function that was assigned to its name has its comment there."""
    name = re.escape(topic["name"])
    assigned = sources.search(rf"{re.escape(topic['holder'])}\.{name} *=", topic["source"]) if "holder" in topic else ()
    comment = next((found for _, found in assigned if found.text or found.tags), None)
    comment = comment or sources.at(topic["source"], topic["line"])
    if "setting" in topic and not comment.text:
        comment.text = _setting(topic["setting"]).text
    if topic["source"] in ("=[C]", "=engine.library", "=engine.ordered"):
        comment.text.append(_STANDARD)
    return comment


def _declared_parameters(comment: Comment) -> list[str]:
    """From `---@type fun(a: number, b: number)`."""
    for declared in comment.tagged("type"):
        if declared.startswith("fun("):
            comment.tags.append(("param", declared))
            return re.findall(r"(\w+|\.\.\.)\??:", re.sub(r"\{.*?\}|\):.*", "", declared))
    return []


def _annotated_parameters(parameters: list[str], comment: Comment) -> list[str]:
    """The engine may take `...` only to count its arguments, and then the annotations tell the truth."""
    annotated = [text.split()[0].rstrip("?") for text in comment.tagged("param") if text]
    return list(dict.fromkeys([*parameters[:-1], *annotated]))


def _class(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    definition = rf"(local )?\w+ *= *[\w.:]*(class|define)\( *[\"']{re.escape(topic['name'])}[\"']"
    source, comment = next(iter(sources.search(definition, f"@{topic.get('file')}")), ("", Comment()))
    comment.text = comment.text or sources.opening(source)
    if "defaults" in topic:
        comment.text.append(f"defaults = {topic['defaults']}")
    return "class " + " < ".join(topic["chain"]), comment


def _value(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    path = ".".join(filter(None, (topic.get("holder"), topic["name"])))
    comments = (comment for _, comment in sources.search(rf"(local )?{re.escape(path)} *="))
    comment = next((comment for comment in comments if comment.text), Comment())
    return path if topic.get("members") else f"{path} = {topic['text']}", comment
