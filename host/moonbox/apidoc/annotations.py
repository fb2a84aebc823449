"""Takes LuaLS annotations apart."""

import re

from moonbox.apidoc.comments import Comment
from moonbox.apidoc.model import Value


def parameters(comment: Comment) -> dict[str, Value]:
    return {value.name.rstrip("?"): value for value in map(_named, comment.tagged("param"))}


def fields(comment: Comment) -> list[Value]:
    return [_named(text) for text in comment.tagged("field")]


def results(comment: Comment) -> list[Value]:
    """From `@return number x, number y the centre`, or a line for each."""
    found = []
    for text in comment.tagged("return"):
        more = True
        while more:
            annotation, rest = _split_type(text)
            name, _, text = rest.partition(" ")
            more = name.endswith(",")
            found.append(Value(name.rstrip(","), annotation, "" if more else text))
    return found


def choices(comment: Comment) -> list[Value]:
    parts = (text.partition("#") for text in comment.tagged("|"))
    return [Value("", choice.strip(), doc.strip()) for choice, _, doc in parts]


def type_names(text: str) -> set[str]:
    """The classes and aliases in a type."""
    return set(re.findall(r"\b[A-Z][\w.]*", re.sub(r'"[^"]*"', "", text)))


def _named(text: str) -> Value:
    name, _, rest = text.partition(" ")
    return Value(name, *_split_type(rest.strip()))


def _split_type(text: str) -> tuple[str, str]:
    """The type with which a text begins, and the rest."""
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "({<") - (character in ")}>")
        if character == " " and depth == 0 and text[at - 1] != ":":
            return text[:at], text[at:].strip()
    return text, ""
