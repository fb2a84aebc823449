"""One Query:AddForce."""

import numpy as np

from moonbox.core.layouts import LARGEST, BodyType
from moonbox.force_fields.formula import Formula, Inputs
from moonbox.force_fields.rows import Rows
from moonbox.force_fields.values import FALSE, NIL, NUMBER, TRUE, UNSURE, Each, Values, is_all_numbers
from moonbox.physics import Floats, Slots, Universe

_NONE: Slots = np.zeros(0, np.intp)


class ForceField:
    def __init__(self, physics: Universe, names: int, *programs: str) -> None:
        self.rows = Rows(names)
        self._physics = physics
        self._formulas = [Formula(program) for program in programs]
        self._unpushed: tuple[Each, Each, Each, Each] | None = None  # who was pushed, who matched, and the parts' kinds

    def push(self, terms: Floats) -> Slots:
        """`terms` is as in Inputs. Gives the rows that Lua must work out or complain of, in creation order."""
        rows = self.rows
        inputs = Inputs(self._physics, rows, terms)
        with np.errstate(all="ignore"):
            matches, fx, fy = (formula(inputs) for formula in self._formulas)
        is_good = _is_good(fx), _is_good(fy)
        movable = self._physics.bodies["type"][rows.span] == BodyType.DYNAMIC
        matched = _both(movable, matches.kinds <= TRUE)
        pushed = _both(matched, _both(*is_good))
        if pushed.all():
            self._unpushed = None
            self._physics.add_forces(rows.slots, fx.numbers, fy.numbers)
            return _NONE
        self._unpushed = pushed, matched, fx.kinds, fy.kinds
        self._physics.add_forces(rows.slots, np.where(pushed, fx.numbers, 0), np.where(pushed, fy.numbers, 0))
        is_open = (~is_good[0] & _needs_lua(fx)) | (~is_good[1] & _needs_lua(fy))
        left = np.flatnonzero(movable & ((matches.kinds == UNSURE) | ((matches.kinds <= TRUE) & is_open)))
        return left[np.argsort(rows.orders[left])]

    def idle_row(self) -> int | None:
        """None if the last push reached a body. Else a match that lacked a field, or else had nil, or else -1."""
        if self._unpushed is None or self._unpushed[0].any():
            return None
        _, matched, x_kinds, y_kinds = self._unpushed
        worst = np.maximum(x_kinds, y_kinds)
        kinds = np.where(matched & (worst < UNSURE), worst, NUMBER)
        row = int(kinds.argmax())
        return row if kinds[row] >= NIL else -1


def _both(first: Each, second: Each) -> Each:
    """numpy is slow to combine an array of flags with a single one."""
    return first if not isinstance(second, np.ndarray) and second else first & second


def _is_good(force: Values) -> Each:
    in_range = np.abs(force.numbers) <= LARGEST
    return in_range if is_all_numbers(force.kinds) else in_range & (force.kinds == NUMBER)


def _needs_lua(force: Values) -> Each:
    """Nil, false and a missing field are no force, and no mistake."""
    return (force.kinds < FALSE) | (force.kinds == UNSURE)
