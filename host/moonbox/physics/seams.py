"""Finds the static shapes whose seams nothing is near, so that their contacts need no screening.

A floor that meets a wall has a seam, and would otherwise cost a Python call for everything on it, in every step.
"""

from collections import Counter

import numpy as np
import pymunk

from moonbox.physics.mirror import Flags, Mirror, X, Y
from moonbox.physics.statics import Statics

_BUSY = 50  # screenings, after which a shape is worth watching
_MOST_WATCHED = 16
_NUDGE = 4.0  # pixels that the solver may move a body in a step, beyond its velocity
_MOST_LEEWAY = 200.0  # pixels


class Seams:
    def __init__(self, statics: Statics, mirror: Mirror) -> None:
        self._statics, self._mirror = statics, mirror
        self._start()

    def _start(self) -> None:
        self._statics_version, self._bodies_version = self._statics.version, self._version()
        self._screenings: Counter[pymunk.Shape] = Counter()
        self._watched: list[pymunk.Shape] = []
        self._corners = np.zeros((4, 0))  # rows of x, y, radius, and the shape's place in `_watched`
        self._clear: set[pymunk.Shape] = set()
        self._leeway = 0.0  # how far any body may yet move before `_clear` needs another look

    def note_screening(self, shape: pymunk.Shape) -> None:
        self._screenings[shape] += 1
        if self._screenings[shape] == _BUSY and len(self._watched) < _MOST_WATCHED:
            corners = [(*corner, len(self._watched)) for corner in self._statics.seam_corners(shape)]
            self._corners = np.concatenate([self._corners, np.reshape(corners, (-1, 4)).T], axis=1)
            self._watched.append(shape)
            self._leeway = 0

    def clear_in_step(self, movers: Flags, furthest: float) -> set[pymunk.Shape]:
        """The watched shapes whose seams none of some bodies can reach."""
        if self._statics_version != self._statics.version:
            self._start()
        if not self._watched:
            return self._clear
        furthest += _NUDGE
        self._leeway -= furthest
        if self._leeway <= 0 or self._bodies_version != self._version():
            self._look(movers, furthest)
        return self._clear

    def _look(self, movers: Flags, furthest: float) -> None:
        facts, motion = self._mirror.facts, self._mirror.motion
        x, y, radius, owner = self._corners
        across, up = (np.abs(motion[:, axis][movers] - at[:, None]) for axis, at in ((X, x), (Y, y)))
        gaps = (np.maximum(across, up) - facts.reach[movers]).min(axis=1, initial=np.inf) - radius - furthest
        near = set(owner[gaps <= 0].tolist())
        self._clear = {shape for index, shape in enumerate(self._watched) if index not in near}
        self._leeway, self._bodies_version = gaps[gaps > 0].min(initial=_MOST_LEEWAY), self._version()

    def _version(self) -> tuple[int, int]:
        return self._mirror.facts.version, self._mirror.placings
