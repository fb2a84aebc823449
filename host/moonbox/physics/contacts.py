"""Finds which pairs of bodies began and ceased to touch, by comparing one step's contacts with the last."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from pymunk.batch import ArbiterFields

from moonbox.physics.bodies import Body
from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.world import World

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

    def forget(self, slots: Slots) -> None:
        if len(self._touching):
            self._touching = self._touching[~np.isin(_pairs(self._touching), slots).any(axis=1)]

    def update(self, worlds: Iterable[World]) -> tuple[Floats, Slots]:
        """Gives the pairs that began, as `_describe` does, and the slots of those that ended."""
        facts = self._mirror.facts
        if not (len(self._touching) or facts["hears"].any()):
            return np.zeros((0, 9)), np.zeros((0, 2), np.intp)

        slots, counts, detail = map(np.concatenate, zip(*(world.contacts(_DETAIL) for world in worlds), strict=True))
        keys = slots.min(axis=1) << _SLOT_BITS | slots.max(axis=1)
        heard = facts["hears"][slots].any(axis=1)
        new = heard & ~np.isin(keys, self._touching)

        # pymunk reports nothing about sleepers, who go on touching what they touched.
        before = _pairs(self._touching)
        asleep = ~facts["awake"][before].any(axis=1) & facts["dynamic"][before].any(axis=1)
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
