"""The motion of all shared entities, in bulk: out of the server's physics, and into a joiner's."""

import numpy as np
from numpy.typing import NDArray

from moonbox.core.layouts import Column
from moonbox.net import wire
from moonbox.physics.universe import POSE, POSITION, VELOCITY, Floats, Slots

EVERY = 2  # ticks between two messages of poses
_GLIDE = EVERY + 1  # ticks that a joiner takes to reach a pose; the one to spare hides a late message
_TELEPORT = 100.0  # pixels, beyond what the velocity explains
_LAG = 0.25  # seconds of travel that a velocity explains


class _Roll:
    """The shared entities, in order of id, with a row of motion for each."""

    def __init__(self) -> None:
        self.ids: NDArray[np.int64] = np.zeros(0, np.int64)
        self.slots: Slots = np.zeros(0, np.intp)

    def find(self, ids: NDArray[np.integer]) -> tuple[NDArray[np.bool_], Slots]:
        """Which of some ids are here, and the places of those."""
        found = np.isin(ids, self.ids)
        return found, np.searchsorted(self.ids, ids[found])

    def replace(self, packed: bytes) -> tuple[NDArray[np.bool_], Slots]:
        """From pairs of id and slot. Gives which of the new were here before, and where."""
        pairs = np.frombuffer(packed).reshape(-1, 2).astype(np.int64)
        ids, slots = pairs[np.argsort(pairs[:, 0])].T
        kept = self.find(ids)
        self.ids, self.slots = ids, slots.astype(np.intp)
        return kept


class Sender:
    def __init__(self) -> None:
        self._roll = _Roll()
        self._sent: NDArray[np.float32] = np.zeros((0, 6), np.float32)

    def track(self, roll: bytes) -> None:
        kept, places = self._roll.replace(roll)
        sent = np.full((len(kept), 6), np.nan, np.float32)
        sent[kept] = self._sent[places]
        self._sent = sent

    def resend(self) -> None:
        """For when a party has been told of motions in another way."""
        self._sent[:] = np.nan

    def changes(self, motion: Floats) -> bytes:
        """The rows that differ from what was last sent."""
        now = motion[self._roll.slots].clip(-wire.LARGEST_NUMBER, wire.LARGEST_NUMBER).astype(np.float32)
        changed = (now != self._sent).any(axis=1)
        self._sent = now
        rows = np.empty(np.count_nonzero(changed), wire.POSE)
        rows["id"], rows["motion"] = self._roll.ids[changed], now[changed]
        return rows.tobytes()


class Follower:
    """Moves each entity to the server's last pose in equal steps. It never guesses ahead."""

    def __init__(self) -> None:
        self._roll = _Roll()
        self._shown: Floats = np.zeros((0, 6))
        self._target: Floats = np.zeros((0, 6))
        self._steps: NDArray[np.int64] = np.zeros(0, np.int64)  # that are left

    def track(self, roll: bytes, motion: Floats, born: list[int]) -> None:
        """Those that are new, or `born` again under an old id, start from where the physics has them."""
        kept, places = self._roll.replace(roll)
        shown, target = motion[self._roll.slots], motion[self._roll.slots]
        steps = np.ones(len(kept), np.int64)
        is_same = ~np.isin(self._roll.ids, born)
        kept, places = kept & is_same, places[is_same[kept]]
        shown[kept], target[kept], steps[kept] = self._shown[places], self._target[places], self._steps[places]
        self._shown, self._target, self._steps = shown, target, steps

    def aim(self, rows: np.ndarray) -> None:
        found, places = self._roll.find(rows["id"])
        target, before = rows["motion"][found].astype(float), self._target[places]
        speed = np.maximum(np.abs(target[:, VELOCITY]), np.abs(before[:, VELOCITY]))
        jumped = (np.abs(target[:, POSITION] - before[:, POSITION]) > _TELEPORT + speed * _LAG).any(axis=1)
        self._shown[places[jumped]] = target[jumped]
        turns = np.round((target[:, Column.ANGLE] - self._shown[places, Column.ANGLE]) / (2 * np.pi))
        self._shown[places, Column.ANGLE] += turns * 2 * np.pi  # the short way round
        self._target[places], self._steps[places] = target, _GLIDE

    def advance(self) -> tuple[Slots, Floats]:
        """Where the coming tick is to leave them."""
        shown = self._target.copy()
        shown[:, POSE] -= (self._target - self._shown)[:, POSE] * (1 - 1 / self._steps)[:, None]
        self._shown, self._steps = shown, np.maximum(self._steps - 1, 1)
        return self._roll.slots, shown
