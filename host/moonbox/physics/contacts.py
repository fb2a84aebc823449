"""Finds which pairs of bodies began and ceased to touch, by comparing one step's contacts with the last."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pymunk.batch import ArbiterFields

from moonbox.physics.bodies import Body
from moonbox.physics.mirror import Flags, Floats, Mirror, Slots
from moonbox.physics.world import Touches, World

Keys = NDArray[np.intp]  # a key is two slots, the lower one first

_DETAIL = ArbiterFields.TOTAL_IMPULSE | ArbiterFields.NORMAL | ArbiterFields.POINT_A_1 | ArbiterFields.POINT_A_2
_SLOT_BITS = 32
_NO_PAIRS: Slots = np.zeros((0, 2), np.intp)


def _keys(first: Slots, second: Slots) -> Keys:
    keys: Keys = np.minimum(first, second) << _SLOT_BITS | np.maximum(first, second)
    return keys


def _pairs(keys: Keys) -> Slots:
    """Two rows."""
    return np.array([keys >> _SLOT_BITS, keys & ((1 << _SLOT_BITS) - 1)])


# numpy's own isin and unique take several times as long as these, which count on sorted keys.
def _among(keys: Keys, ordered: Keys) -> Flags:
    return ordered.take(ordered.searchsorted(keys), mode="clip") == keys if len(ordered) else np.zeros(len(keys), bool)


def _firsts(ordered: Keys) -> Flags:
    firsts = np.ones(len(ordered), bool)
    firsts[1:] = ordered[1:] != ordered[:-1]
    return firsts


class Contacts:
    """Follows only the pairs in which a body hears collisions."""

    def __init__(self, mirror: Mirror, bodies: Mapping[int, Body]) -> None:
        self._mirror = mirror
        self._bodies = bodies
        self._touching: Keys = np.zeros(0, np.intp)  # sorted
        self._collected: list[Touches] = []  # in this tick
        self._reported: tuple[Touches, NDArray[np.intp]]  # the last tick's, and which rows, in their keys' order

    def assume(self, pairs: Slots) -> None:
        self._touching = np.unique(_keys(*pairs.T))

    def forget(self, slots: Slots) -> None:
        if len(self._touching):
            gone = np.zeros(len(self._mirror), bool)
            gone[slots] = True
            self._touching = self._touching[~gone[_pairs(self._touching)].any(axis=0)]

    def collect(self, world: World) -> None:
        """Call after each step of a world."""
        if not (len(self._touching) or world.census.has_hearers):
            return
        self._collected.append(world.contacts(_DETAIL))
        sensed = [row for row in world.surfaces.sensed if all(shape.body for shape in row[0])]
        if sensed:
            slots = np.array([[world.slot_of(first), world.slot_of(second)] for (first, second), _, _ in sensed])
            detail = np.array([(0, 0, *normal, *point, *point) for _, normal, point in sensed])
            self._collected.append(Touches(slots, np.ones(len(sensed), np.intp), detail))

    def update(self, has_sleepers: bool) -> tuple[Slots, Slots]:
        """Gives the pairs of slots that began to touch or whose stay is heard, and those that ended."""
        collected, self._collected = self._collected, []
        if not collected:
            return _NO_PAIRS, _NO_PAIRS
        facts, before = self._mirror.facts, self._touching
        touches = Touches(*map(np.concatenate, zip(*collected, strict=True))) if collected[1:] else collected[0]
        first, second = touches.slots[:, 0], touches.slots[:, 1]
        is_heard = (facts.hears[first] | facts.hears[second]) & (facts.world[first] * facts.world[second] > 0)
        keys, heard = _keys(first, second), is_heard.nonzero()[0]
        heard = heard[keys[heard].argsort()]
        now = keys[heard]
        is_new = ~_among(now, before) | (facts.stays[first] | facts.stays[second])[heard]
        self._reported, firsts = (touches, heard[is_new]), _firsts(now)
        began, self._touching = now[is_new & firsts], now[firsts]
        if has_sleepers:
            now = np.sort(np.concatenate([now, self._among_sleepers(before)]))
            self._touching = now[_firsts(now)]
        return _pairs(began).T, _pairs(before[~_among(before, now)]).T

    def details(self) -> Floats:
        """A layouts.Contact for each pair that last began.

        Where several shapes of a pair touch, the point is that of the hardest hit and the impulse is their sum.
        """
        touches, chosen = self._reported
        slots, counts, detail = (column[chosen] for column in touches)
        push_x, push_y, nx, ny, x, y, other_x, other_y = detail.T
        outward, has_two = np.where(slots[:, 0] < slots[:, 1], 1.0, -1.0), counts == 2
        x, y = np.where(has_two, (x + other_x) / 2, x), np.where(has_two, (y + other_y) / 2, y)
        keys, impulse = _keys(*slots.T), np.abs(push_x * nx + push_y * ny)
        rows, firsts = np.array([x, y, nx * outward, ny * outward, impulse]).T, _firsts(keys)
        if not firsts.all():
            order = np.lexsort((y, x, -impulse, keys))  # pymunk's order differs from run to run
            rows = rows[order[firsts]]
            rows[:, 4] = np.add.reduceat(impulse[order], firsts.nonzero()[0])
        return np.column_stack([rows, self._shapes_at(_pairs(keys[firsts]).T, rows[:, :2])])

    def _shapes_at(self, pairs: Slots, points: Floats) -> Slots:
        shapes = self._mirror.facts.sole_shape[pairs]
        for row, side in np.argwhere(shapes == 0).tolist():
            if (body := self._bodies.get(pairs[row, side])) and body.parts:
                shapes[row, side] = body.owner_at((points[row, 0], points[row, 1]))
        return shapes

    def _among_sleepers(self, keys: Keys) -> Keys:
        """pymunk reports nothing about sleepers, who go on touching what they touched."""
        facts, pairs = self._mirror.facts, _pairs(keys)
        asleep = ~facts.awake[pairs].any(axis=0) & facts.dynamic[pairs].any(axis=0) & facts.world[pairs].all(axis=0)
        return keys[asleep]
