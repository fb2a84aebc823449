"""Runs the postfix words that program.lua makes of an expression."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from moonbox.core.layouts import Column
from moonbox.force_fields.rows import Rows, uniform
from moonbox.force_fields.values import BINARY, NIL, UNARY, UNSURE, Values, choose
from moonbox.physics import Floats, Universe

_MOTION = {"x": Column.X, "y": Column.Y, "angle": Column.ANGLE, "vx": Column.VX, "vy": Column.VY}
_ONLY_LUA_KNOWS = Values(np.float64(0), UNSURE)


class Inputs(NamedTuple):
    """What names stand for in one tick."""

    physics: Universe
    rows: Rows
    terms: Floats  # by group and term, a kind and a number; see terms.lua

    def motion(self, column: int) -> Floats:
        return self.physics.motion[:, column][self.rows.span]

    def term(self, index: int) -> Values:
        by_group = self.terms[:, index]
        if len(by_group) == 1 or (by_group == by_group[0]).all():
            return Values(by_group[0, 1], int(by_group[0, 0]))
        groups = self.rows.groups
        return Values(by_group[:, 1][groups], uniform(by_group[:, 0].astype(np.int8)[groups]))

    def field(self, name: int, term: int) -> Values:
        own = self.rows.fields[name]
        return choose(own.kinds == NIL, self.term(term), own)

    def path(self, name: int, term: int) -> Values:
        """Such as Wind.x. An entity that has a Wind of its own is left to Lua."""
        return choose(self.rows.fields[name].kinds == NIL, self.term(term), _ONLY_LUA_KNOWS)


Source = Callable[[Inputs], Values]

_COLUMNS: dict[str, Source] = {
    "id": lambda inputs: Values(inputs.rows.ids),
    "mass": lambda inputs: Values(inputs.physics.bodies["mass"][inputs.rows.span]),
    "world": lambda inputs: Values(inputs.physics.bodies["world"][inputs.rows.span]),
    "speed": lambda inputs: Values(
        np.sqrt(inputs.motion(Column.VX) ** 2 + inputs.motion(Column.VY) ** 2), may_be_integer=False
    ),
}


def _source(word: str) -> Source:
    match word.split(":"):
        case ["value", kind, number]:
            constant = Values(np.float64(number), int(kind))
            return lambda _: constant
        case ["field" | "path" as how, name, term]:
            read, where = getattr(Inputs, how), (int(name), int(term))
            return lambda inputs: read(inputs, *where)
    if word in _MOTION:
        return lambda inputs: Values(inputs.motion(_MOTION[word]), may_be_integer=False)
    return _COLUMNS[word]


class Formula:
    def __init__(self, program: str) -> None:
        self._steps = [word if word in UNARY or word in BINARY else _source(word) for word in program.split()]

    def __call__(self, inputs: Inputs) -> Values:
        stack: list[Values] = []
        for step in self._steps:
            if not isinstance(step, str):
                stack.append(step(inputs))
            elif step in UNARY:
                stack[-1] = UNARY[step](stack[-1])
            else:
                right = stack.pop()
                stack[-1] = BINARY[step](stack[-1], right)
        return stack[0]
