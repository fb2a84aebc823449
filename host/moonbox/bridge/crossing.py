"""What Lua may ask of the physics: the other end of lua/core/kernel.lua."""

import functools

import numpy as np

from moonbox.bridge.arrays import items_of
from moonbox.core.errors import Refusal
from moonbox.physics import Universe, polygons

_DIRECT = """reset set_world set_bodies set_joints release resume move step redeliver near in_box cast touching contacts
    is_sleeping joint_force loads recall_results recall_number recall_step recall_awake recall_forces recall_force
    tape_left"""


class Crossing:
    def __init__(self, physics: Universe) -> None:
        self._physics = physics
        vars(self).update((f"kernel_{name}", physics.bound(name)) for name in _DIRECT.split())

    def share(self, column: int, address: bytes) -> None:
        self._physics.bound("share")(column, items_of(address))

    def reserve(self, slots: int) -> None:
        self._physics.reserve(slots)

    def convex_parts(self, outline: bytes) -> bytes:
        """A row for each corner: the part that it is of, counting from 1, and the point."""
        return _cut(outline)

    def triangles(self, outline: bytes) -> bytes:
        """A row for each, of its three points."""
        points = np.frombuffer(outline).reshape(-1, 2).copy()
        return points[polygons.triangulate(points)].tobytes()


@functools.lru_cache(maxsize=64)
def _cut(outline: bytes) -> bytes:
    try:
        parts = polygons.convex_parts([(x, y) for x, y in np.frombuffer(outline).reshape(-1, 2).tolist()])
    except polygons.PolygonError as error:
        raise Refusal(str(error)) from None
    return np.array([(index, *point) for index, part in enumerate(parts, 1) for point in part], float).tobytes()
