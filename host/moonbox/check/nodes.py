"""Parses Lua with tree-sitter, which takes broken files too, and reads what the nodes say."""

import re
from collections.abc import Iterator

import tree_sitter_lua
from tree_sitter import Language, Node, Parser, Range

FUNCTIONS = ("function_definition", "function_declaration")
INDEXES = ("dot_index_expression", "method_index_expression")

_LUA = Language(tree_sitter_lua.language())


def parse(text: bytes, is_broken: bool) -> Iterator[Node]:
    """Every node. A broken text is syntax.lua's `balanced`, whose pieces are parsed apart so that no error spreads."""
    start, row = 0, 0
    for piece in text.split(b"\f") if is_broken else [text]:
        end, last_row = start + len(piece), row + piece.count(b"\n")
        span = Range((row, 0), (last_row, len(piece)), start, end)
        yield from within(Parser(_LUA, included_ranges=[span]).parse(text).root_node)
        start, row = end + 1, last_row


def parts(node: Node | None) -> list[Node]:
    """Its children, without punctuation, comments and what could not be parsed."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def within(node: Node) -> Iterator[Node]:
    """It and all below it, in the order of the text."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def line(node: Node) -> int:
    return node.start_point[0] + 1


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def path(node: Node | None) -> str:
    """Such as `Sound.Play`, or `?:Spawn` for a method of what is not a name."""
    tail = ""
    while node and node.type in INDEXES:
        tail, node = (":" if node.type == INDEXES[1] else ".") + name(node) + tail, parts(node)[0]
    return (text(node) if node and node.type in ("identifier", "nil") else "?") + tail


def name(node: Node) -> str:
    """The last of its path."""
    return text(parts(node)[-1]) if node.type in INDEXES else path(node)


def string(node: Node) -> str:
    content = text(node.child_by_field_name("content"))
    return content if text(node).startswith("[") else re.sub(r"""\\([\\"'])""", r"\1", content)


def operator(node: Node) -> str:
    marks = [child.type for child in node.children if not child.is_named]
    return marks[0] if node.type == "binary_expression" and marks else ""


def choices(value: Node) -> Iterator[tuple[str, int]]:
    """The strings that an expression such as `lit and "on.png" or "off.png"` may come to, with their lines."""
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if node.type == "string":
            yield string(node), line(node)
        elif node.type == "parenthesized_expression" or operator(node) in ("and", "or"):
            waiting += parts(node)[operator(node) == "and" :]
