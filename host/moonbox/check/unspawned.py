"""Finds the entities whose :Spawn() was forgotten."""

from collections.abc import Iterator, Mapping
from typing import Any

from moonbox.check import nodes
from moonbox.check.outline import Outline
from moonbox.check.problem import Problem


def unspawned(found: list[dict[str, Any]], outlines: Mapping[str, Outline]) -> Iterator[Problem]:
    """Of those that unspawned.lua `found`, one that is kept in a variable or a table, or fetched by name, is meant."""
    if not found:
        return
    scripts = [outline for file, outline in outlines.items() if not file.startswith("tests/")]
    fetched = {name for outline in scripts for name, _ in outline.literals("Entities.Named")}
    kept = {f"{outline.file}:{line}" for outline in scripts for line in _keeping_lines(outline)}
    for each in found:
        if each["places"] and each.get("name") not in fetched and kept.isdisjoint(each["places"]):
            file, _, line = each["places"][-1].rpartition(":")
            yield Problem(file, int(line), f"this {each['class']} is never spawned, so it does nothing. Add :Spawn().")


def _keeping_lines(outline: Outline) -> Iterator[int]:
    """A local of the top level is gone once the file has run, so only the text shows that something was kept in one."""
    keeping = [node for node in outline.all("variable_declaration") if node.parent and not node.parent.parent]
    keeping += [each.value for each in outline.assignments if each.value and not each.path.isidentifier()]
    keeping += [call.node for call in outline.calls if call.path == "table.insert"]
    for node in keeping:
        functions = (each for each in nodes.within(node) if each.type in nodes.FUNCTIONS)
        later = {nodes.line(each) for body in functions for each in nodes.within(body) if each.type == "function_call"}
        yield from set(map(nodes.line, nodes.within(node))) - later
