"""pymunk's bodies and shapes, less what a crowd cannot afford.

pymunk sends each assignment through a Python method that does nothing, and gives each body two collections, of its
shapes and of its joints, that take a third of its memory. bodies.py and world.py keep those themselves.
"""

from typing import Any

import pymunk

_assign: Any = object.__setattr__


class _Nowhere:
    """An attribute, and a mapping, that keeps nothing."""

    def __get__(self, *_: object) -> "_Nowhere":
        return self

    def _forget(self, *_: object) -> None:
        pass

    __set__ = __setitem__ = __delitem__ = _forget


class Body(pymunk.Body):
    __setattr__ = _assign
    _shapes = _constraints = _Nowhere()  # type: ignore[assignment]


class Circle(pymunk.Circle):
    __setattr__ = _assign


class Segment(pymunk.Segment):
    __setattr__ = _assign


class Poly(pymunk.Poly):
    __setattr__ = _assign
