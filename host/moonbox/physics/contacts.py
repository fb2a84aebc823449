"""Finds which pairs of bodies began and ceased to touch, by comparing one step's contacts with the last."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pymunk.batch import ArbiterFields

from moonbox.physics.bodies import Body
from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.world import Touches, World

Keys = NDArray[np.intp]

_DETAIL = ArbiterFields.TOTAL_IMPULSE | ArbiterFields.NORMAL | ArbiterFields.POINT_A_1 | ArbiterFields.POINT_A_2
_SLOT_BITS = 32


def _pairs(keys: Keys) -> Slots:
    return np.column_stack([keys >> _SLOT_BITS, keys & ((1 << _SLOT_BITS) - 1)])


class Contacts:
    """Follows only the pairs in which a body hears collisions."""

    def __init__(self, mirror: Mirror, bodies: Mapping[int, Body]) -> None:
        self._mirror = mirror
        self._bodies = bodies
        self._touching: Keys = np.zeros(0, np.intp)  # sorted; a key is two slots, the lower one first
        self._collected: list[Touches] = []  # in this tick

    def assume(self, pairs: Slots) -> None:
        self._touching = np.unique(pairs.min(axis=1) << _SLOT_BITS | pairs.max(axis=1))

    def forget(self, slots: Slots) -> None:
        if len(self._touching):
            self._touching = self._touching[~np.isin(_pairs(self._touching), slots).any(axis=1)]

    def collect(self, world: World) -> None:
        """Call after each step of a world."""
        if not (len(self._touching) or self._mirror.facts.hears.any()):
            return
        self._collected.append(world.contacts(_DETAIL))
        sensed = [row for row in world.surfaces.sensed if all(shape.body for shape in row[0])]
        if sensed:
            slots = np.array([[world.slot_of(first), world.slot_of(second)] for (first, second), _, _ in sensed])
            detail = np.array([(0, 0, *normal, *point, *point) for _, normal, point in sensed])
            self._collected.append(Touches(slots, np.ones(len(sensed), np.intp), detail))

    def update(self) -> tuple[Floats, Slots]:
        """Gives the pairs that began or whose stay is heard, as `_describe` does, and those that ended."""
        if not self._collected:
            return np.zeros((0, 9)), np.zeros((0, 2), np.intp)
        facts = self._mirror.facts
        slots, counts, detail = map(np.concatenate, zip(*self._collected, strict=True))
        self._collected = []
        first, second = slots.T
        keys = np.minimum(first, second) << _SLOT_BITS | np.maximum(first, second)
        heard = (facts.hears[first] | facts.hears[second]) & (facts.world[first] > 0) & (facts.world[second] > 0)
        new = heard & (facts.stays[first] | facts.stays[second] | ~np.isin(keys, self._touching))

        # pymunk reports nothing about sleepers, who go on touching what they touched.
        before = _pairs(self._touching)
        asleep = ~facts.awake[before].any(axis=1) & facts.dynamic[before].any(axis=1)
        asleep &= facts.world[before].all(axis=1)
        now = np.union1d(keys[heard], self._touching[asleep])
        ended = before[~np.isin(self._touching, now, assume_unique=True)]
        self._touching = now
        return self._describe(keys[new], slots[new], counts[new], detail[new]), ended

    def _describe(self, keys: Keys, slots: Slots, counts: NDArray[np.intp], detail: Floats) -> Floats:
        """A row for each pair: two slots, the point, the normal from first to second, the impulse, two shapes.

        Where several shapes of a pair touch, the point is that of the hardest hit and the impulse is their sum.
        """
        impulse = np.abs((detail[:, 0:2] * detail[:, 2:4]).sum(axis=1))
        normal = np.where(slots[:, :1] < slots[:, 1:], detail[:, 2:4], -detail[:, 2:4])
        point = np.where(counts[:, None] == 2, (detail[:, 4:6] + detail[:, 6:8]) / 2, detail[:, 4:6])

        order = np.lexsort((point[:, 1], point[:, 0], -impulse, keys))  # pymunk's order differs from run to run
        unique, starts = np.unique(keys[order], return_index=True)
        pairs, point, normal = _pairs(unique), point[order][starts], normal[order][starts]
        shapes = [
            (self._bodies[first].owner_at((x, y)), self._bodies[second].owner_at((x, y)))
            for (first, second), (x, y) in zip(pairs.tolist(), point.tolist(), strict=True)
        ]
        totals = np.add.reduceat(impulse[order], starts)
        return np.column_stack([pairs, point, normal, totals, np.reshape(shapes, (-1, 2))])
