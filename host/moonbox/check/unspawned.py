"""Finds the entities whose :Spawn() was forgotten."""

from collections.abc import Iterator, Mapping
from typing import Any

from moonbox.check.outline import Outline
from moonbox.check.problem import Problem

# A local of the top level is gone once the file has run, so only the text shows that something was kept in one.
_KEEPING = r"(?m)^(?:local[ \t][\w \t,<>]+=|[ \t]*\w+[.\[][^\n=(){}]*=(?!=)|[ \t]*table\.insert\b)\s*[^\n]*"


def unspawned(strays: list[dict[str, Any]], outlines: Mapping[str, Outline]) -> Iterator[Problem]:
    """`strays` are those of unspawned.lua. One that is kept in a variable or a table, or fetched by name, is meant."""
    if not strays:
        return
    scripts = [outline for file, outline in outlines.items() if not file.startswith("tests/")]
    fetched = {name for outline in scripts for name, _ in outline.literals(r"\bEntities\.Named")}
    kept = {f"{outline.file}:{line}" for outline in scripts for line in _keeping_lines(outline)}
    for stray in strays:
        if stray["places"] and stray.get("name") not in fetched and kept.isdisjoint(stray["places"]):
            file, _, line = stray["places"][-1].rpartition(":")
            yield Problem(file, int(line), f"this {stray['class']} is never spawned, so it does nothing. Add :Spawn().")


def _keeping_lines(outline: Outline) -> Iterator[int]:
    source = outline.source
    for found in source.find(_KEEPING):
        if "function" not in found[0]:
            end = max(map(source.end, range(found.start(), found.end())))
            yield from range(source.line(found.start()), source.line(end) + 1)
