"""Writes :help's pages, from the topics that manual.lua finds."""

import re
from collections.abc import Mapping, Sequence

from moonbox.apidoc import topics
from moonbox.apidoc.comments import Comment, Sources
from moonbox.apidoc.topics import Topic
from moonbox.repl.screen import BOLD, DIM, Screen, safe

_SIGNATURE_COLUMN = 44  # characters at most


def show_help(found: Sequence[Topic], scripts: Mapping[str, str], screen: Screen) -> str:
    sources = Sources(scripts)
    return "\n\n".join(_page(topic, sources, screen) for topic in found)


def _page(topic: Topic, sources: Sources, screen: Screen) -> str:
    title, comment = {"function": _function, "class": _class, "value": _value}[topic["kind"]](topic, sources)
    parameters = [rest for rest in comment.tagged("param") if rest != topics.NO_ARGUMENTS]
    notes = [*comment.text, *parameters, *(f"returns {rest}" for rest in comment.tagged("return"))]
    lines = [screen.paint(safe(title), BOLD), *(f"  {safe(note)}" for note in notes)]
    if comment.place:
        lines.append("  " + screen.paint(safe(comment.place), DIM))
    members = [_function(member, sources) for member in topic.get("members", ())]
    width = min(max((len(signature) for signature, _ in members), default=0), _SIGNATURE_COLUMN)
    listed = [safe(f"  {signature:{width}}  {_summary(about)}".rstrip()) for signature, about in members]
    return "\n".join(lines + ([""] if listed else []) + listed)


def _function(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    parameters, comment = topics.function(topic, sources)
    comment.text += [topics.HOOK] if topic["is_hook"] else []
    is_method = "holder" in topic and parameters[:1] == ["self"]
    holder = topic["holder"] + (":" if is_method else ".") if "holder" in topic else ""
    return f"{holder}{topic['name']}({', '.join(parameters[is_method:])})", comment


def _class(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    comment = topics.of_class(topic, sources)
    if "defaults" in topic:
        comment.text.append(f"defaults = {topic['defaults']}")
    return "class " + " < ".join(topic["chain"]), comment


def _value(topic: Topic, sources: Sources) -> tuple[str, Comment]:
    path = topics.path(topic)
    return path if topic.get("members") else f"{path} = {topic['text']}", topics.value(topic, sources)


def _summary(comment: Comment) -> str:
    """The first sentence."""
    text = " ".join(comment.text) or "".join(f"Returns {rest}." for rest in comment.tagged("return")[:1])
    return re.split(r"(?<=\.) (?=[A-Z`])", text)[0]
