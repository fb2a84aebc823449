"""Lua's values and operators, for many entities at once.

A float array cannot tell 1 from 1.0, nor can it call a metamethod. Wherever that could show, the result is UNSURE.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from moonbox.core.layouts import Code

NUMBER, TEXT, OTHER, TRUE, FALSE, NIL, LACKS, UNSURE = map(int, Code)

_EXACT = 2.0**53

# By an operand's kind, the kind that an operation gives.
_AS_NUMBER = np.array([NUMBER, UNSURE, UNSURE, UNSURE, UNSURE, LACKS, LACKS, UNSURE], np.int8)
_NEGATED = np.array([FALSE, FALSE, FALSE, FALSE, TRUE, TRUE, LACKS, UNSURE], np.int8)
_PRESENT = np.array([NUMBER, TEXT, OTHER, TRUE, FALSE, LACKS, LACKS, UNSURE], np.int8)

Each = Any  # an array with an item for each entity, or one item for all


class Values(NamedTuple):
    numbers: Each
    kinds: Each = NUMBER
    may_be_integer: bool = True


Operation = Callable[..., Values]


def is_all_numbers(kinds: Each) -> bool:
    return not isinstance(kinds, np.ndarray) and kinds == NUMBER


def choose(condition: Each, chosen: Values, other: Values) -> Values:
    if not isinstance(condition, np.ndarray):
        return chosen if condition else other
    is_plain = is_all_numbers(chosen.kinds) and is_all_numbers(other.kinds)
    kinds = NUMBER if is_plain else _where(condition, chosen.kinds, other.kinds)
    return Values(
        _where(condition, chosen.numbers, other.numbers), kinds, chosen.may_be_integer or other.may_be_integer
    )


def _where(condition: Each, chosen: Each, other: Each) -> Each:
    result: Each = np.where(condition, chosen, other)
    return result[()]  # one item for all stays one


def _as_numbers(*operands: Values) -> Each:
    kinds: Each = NUMBER
    for operand in operands:
        if not is_all_numbers(operand.kinds):
            kinds = np.maximum(kinds, _AS_NUMBER[operand.kinds])
    return kinds


def _doubting(kinds: Each, doubtful: Each) -> Each:
    return _where(doubtful & (kinds == NUMBER), UNSURE, kinds) if doubtful.any() else kinds


def _numeric(
    compute: Callable[..., Each], doubt: Callable[..., Each] | None = None, is_float: bool = False
) -> Operation:
    """`doubt` tells from the operands where an integer, or the sign of a zero, would make a difference."""

    def operate(*operands: Values) -> Values:
        numbers, kinds = [operand.numbers for operand in operands], _as_numbers(*operands)
        return Values(compute(*numbers), _doubting(kinds, doubt(*numbers)) if doubt else kinds, not is_float)

    return operate


def _wrapping(compute: Callable[..., Each]) -> Operation:
    """For an operator under which integers can overflow."""

    def operate(a: Values, b: Values) -> Values:
        numbers, kinds = compute(a.numbers, b.numbers), _as_numbers(a, b)
        if a.may_be_integer and b.may_be_integer:
            return Values(numbers, _doubting(kinds, np.abs(numbers) >= _EXACT))
        return Values(numbers, kinds, may_be_integer=False)

    return operate


def _optional_second(operate: Operation) -> Operation:
    """For a function that has a default for a second argument of nil."""
    return lambda a, b: operate(a, b._replace(kinds=_where(b.kinds == NIL, UNSURE, b.kinds)))


def _ordering(compare: Callable[..., Each]) -> Operation:
    def operate(a: Values, b: Values) -> Values:
        kinds, answers = _as_numbers(a, b), _truth(compare(a.numbers, b.numbers))
        return Values(np.float64(0), answers if is_all_numbers(kinds) else _where(kinds == NUMBER, answers, kinds))

    return operate


def _truth(flags: Each) -> Each:
    return np.int8(FALSE) - flags


def _equal(a: Values, b: Values) -> Values:
    is_alike, worst = np.equal(a.kinds, b.kinds), np.maximum(a.kinds, b.kinds)
    answers = _truth(is_alike & ((worst > TEXT) | (a.numbers == b.numbers)))
    answers = _where(is_alike & (worst == OTHER), UNSURE, answers)
    return Values(np.float64(0), _where(worst >= LACKS, worst, answers))


def _not(a: Values) -> Values:
    return Values(a.numbers, _NEGATED[a.kinds])


def _by_zero(_dividend: Each, divisor: Each) -> Each:
    return divisor == 0


def _power(base: Each, exponent: Each) -> Each:
    if not isinstance(exponent, np.ndarray) and exponent == 2:
        return base * base
    return np.float_power(base, exponent)


def _log_to(number: Each, base: Each) -> Each:
    return _where(base == 2, np.log2(number), _where(base == 10, np.log10(number), np.log(number) / np.log(base)))


_FLOAT_FUNCTIONS: dict[str, Callable[[Each], Each]] = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "deg": lambda radians: radians * (180 / math.pi),
    "rad": lambda degrees: degrees * (math.pi / 180),
}

UNARY: dict[str, Operation] = {
    "not": _not,
    "present": lambda a: a._replace(kinds=_PRESENT[a.kinds]),
    "negate": lambda a: Values(-a.numbers, _as_numbers(a), a.may_be_integer),
    "abs": _numeric(np.abs),
    "floor": _numeric(np.floor, lambda a: np.abs(a) >= _EXACT),
    "ceil": _numeric(np.ceil, lambda a: np.abs(a) >= _EXACT),
    **{name: _numeric(compute, is_float=True) for name, compute in _FLOAT_FUNCTIONS.items()},
}

BINARY: dict[str, Operation] = {
    "and": lambda a, b: choose(a.kinds <= TRUE, b, a),
    "or": lambda a, b: choose((a.kinds == FALSE) | (a.kinds == NIL), b, a),
    "==": _equal,
    "~=": lambda a, b: _not(_equal(a, b)),
    "<": _ordering(np.less),
    "<=": _ordering(np.less_equal),
    ">": _ordering(np.greater),
    ">=": _ordering(np.greater_equal),
    "+": _wrapping(np.add),
    "-": _wrapping(np.subtract),
    "*": _wrapping(np.multiply),
    "/": _numeric(np.divide, _by_zero, is_float=True),
    "//": _numeric(lambda a, b: np.floor(a / b), _by_zero),
    "%": _numeric(np.mod, _by_zero),
    "^": _numeric(_power, lambda base, exponent: (base == 0) & (exponent < 0), is_float=True),
    "fmod": _numeric(np.fmod, _by_zero),
    "min": _numeric(lambda a, b: _where(b < a, b, a), lambda _, b: np.isnan(b)),
    "max": _numeric(lambda a, b: _where(b > a, b, a), lambda _, b: np.isnan(b)),
    "atan2": _optional_second(_numeric(np.arctan2, lambda y, x: (y == 0) & (x <= 0), is_float=True)),
    "log_to": _optional_second(_numeric(_log_to, is_float=True)),
}
