"""Finds the static shapes whose seams nothing is near, so that their contacts need no screening.

A floor that meets a wall has a seam, and would otherwise cost a Python call for everything on it, in every step.
"""

from collections import Counter

import numpy as np
import pymunk

from moonbox.physics.mirror import VX, VY, Flags, Mirror, X, Y
from moonbox.physics.statics import Statics

_BUSY = 50  # screenings, after which a shape is worth watching
_MOST_WATCHED = 16
_MARGIN = 4.0  # pixels, for the solver's own nudges


class Seams:
    def __init__(self, statics: Statics, mirror: Mirror) -> None:
        self._statics, self._mirror = statics, mirror
        self._start()

    def note_screening(self, shape: pymunk.Shape) -> None:
        self._screenings[shape] += 1
        if self._screenings[shape] == _BUSY and len(self._watched) < _MOST_WATCHED:
            corners = [(*corner, len(self._watched)) for corner in self._statics.seam_corners(shape)]
            self._corners = np.concatenate([self._corners, np.reshape(corners, (-1, 4)).T], axis=1)
            self._watched.append(shape)

    def clear_in_step(self, movers: Flags, dt: float) -> set[pymunk.Shape]:
        """The watched shapes whose seams none of some bodies can reach."""
        if self._version != self._statics.version:
            self._start()
        if not self._watched:
            return set()
        motion, (x, y, radius, owner) = self._mirror.motion, self._corners[:, :, None]
        reach = (self._mirror.facts.reach + (np.abs(motion[:, VX]) + np.abs(motion[:, VY])) * dt + _MARGIN) * movers
        distance = np.maximum(np.abs(motion[:, X].copy() - x), np.abs(motion[:, Y].copy() - y))
        near = set(owner[((distance < reach + radius) & movers).any(axis=1), 0].tolist())
        return {shape for index, shape in enumerate(self._watched) if index not in near}

    def _start(self) -> None:
        self._version = self._statics.version
        self._screenings: Counter[pymunk.Shape] = Counter()
        self._watched: list[pymunk.Shape] = []
        self._corners = np.zeros((4, 0))  # rows of x, y, radius, and the shape's place in `_watched`
