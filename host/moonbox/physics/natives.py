"""pymunk's bodies and shapes, less what a crowd cannot afford.

pymunk sends each assignment through a Python method that does nothing, and gives each body two collections, of its
shapes and of its joints, that take a third of its memory. bodies.py and world.py keep those themselves.
"""

import pymunk


class _Nowhere:
    """An attribute, and a mapping, that keeps nothing."""

    def __get__(self, *_: object) -> "_Nowhere":
        return self

    def _forget(self, *_: object) -> None:
        pass

    __set__ = __setitem__ = __delitem__ = _forget


class Body(pymunk.Body):
    __setattr__ = object.__setattr__
    _shapes = _constraints = _Nowhere()  # type: ignore[assignment]


class Circle(pymunk.Circle):
    __setattr__ = object.__setattr__


class Segment(pymunk.Segment):
    __setattr__ = object.__setattr__


class Poly(pymunk.Poly):
    __setattr__ = object.__setattr__
