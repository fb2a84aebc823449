"""Makes pieces of the paths that lua/render/trails.lua has logged."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.frame import PIECE, Kind, Run

_Points = NDArray[np.complex128]
_Drawn = tuple[NDArray[np.void], NDArray[np.float64]]  # pieces and poses

_TRAIL = np.dtype(layouts.dtype(layouts.Trail))
_SHORTEST = 4  # pixels; shorter steps are joined, so that a slow entity's trail is a few pieces
_WIDE = 3  # pixels; in a wider trail, the joins between lines would show
_JUMP, _SUDDEN = 100, 4  # a step is left out if it is this many pixels, and this many times the steps beside it


def trail_runs(packed: Sequence[bytes], zoom: float) -> list[Run]:
    """A run for each layer, just behind the first entity that has a trail in it, from what `trails.take` gave."""
    if not packed:
        return []
    trails, points = np.frombuffer(packed[0], _TRAIL), np.frombuffer(packed[1], complex)
    points = np.where(np.abs(points) < layouts.OUT_OF_RANGE, points, 0)
    counts = trails["points"].astype(np.intp)
    trail_of, heads = np.repeat(np.arange(len(trails)), counts), np.cumsum(counts) - 1
    steps = np.abs(np.diff(points, prepend=0)) * zoom  # to each point
    steps[heads - counts + 1] = 0
    is_start = (steps > _JUMP) & (steps > _SUDDEN * np.fmax(np.roll(steps, 1), np.roll(steps, -1)))
    is_start[heads - counts + 1] = True
    points[heads] += (points[heads - 1] - points[heads]) * (1 - trails["blend"]) * ~is_start[heads]

    is_corner = np.diff(np.cumsum(steps) // _SHORTEST, prepend=0) > 0
    corners = np.flatnonzero(is_corner | is_start | np.roll(is_start, -1))
    ends = np.flatnonzero(~is_start[corners])
    first, last = corners[ends - 1], corners[ends]
    of = trail_of[last]
    widths = np.fmax(trails["width"], 1 / zoom)[of]
    thin, wide = np.flatnonzero(widths * zoom <= _WIDE), np.flatnonzero(widths * zoom > _WIDE)
    is_joined = last[wide][:-1] == first[wide][1:]
    pieces, poses = _lines(points[first[thin]], points[last[thin]], widths[thin])
    if len(wide):
        triangles, places = _strips(points[first[wide]], points[last[wide]], widths[wide], is_joined)
        pieces, poses = np.concatenate([pieces, triangles]), np.concatenate([poses, places])
    step_of = np.concatenate([thin, wide, wide])
    of, age = of[step_of], (heads[of] - (first + last) / 2)[step_of]
    pieces["color"] = trails["color"][of]
    pieces["color"][:, 3] *= 1 - (age / trails["ticks"][of]) ** 2

    runs = []
    for layer in np.unique(trails["layer"]).tolist():
        is_in = trails["layer"] == layer
        chosen = slice(None) if is_in.all() else is_in[of]
        runs.append(Run(pieces[chosen], poses[chosen], layer, trails["order"][is_in].min() - 0.5))
    return runs


def _lines(starts: _Points, ends: _Points, widths: NDArray[np.float64]) -> _Drawn:
    """They have square ends, since round ones would overlap, and show as beads in a colour that fades."""
    pieces, middles = np.zeros(len(starts), PIECE), (starts + ends) / 2
    pieces["kind"] = Kind.PAINT
    pieces["geometry"][:, 2], pieces["geometry"][:, 3] = np.abs(ends - starts) / 2, widths / 2
    return pieces, np.array([middles.real, middles.imag, np.angle(ends - starts)]).T


def _strips(starts: _Points, ends: _Points, widths: NDArray[np.float64], is_joined: NDArray[np.bool_]) -> _Drawn:
    """Two triangles for each step: all the first ones, then all the second. Steps that are joined share an edge."""
    way = ends - starts
    heading = np.exp(1j * np.angle(way))
    at_start, at_end = heading.copy(), heading.copy()
    at_start[1:] += heading[:-1] * is_joined
    at_end[:-1] += heading[1:] * is_joined
    near, far = (np.exp(1j * np.angle(each)) * 0.5j * widths for each in (at_start, at_end))
    pieces = np.zeros(2 * len(starts), PIECE)
    pieces["kind"] = Kind.TRIANGLE
    corners = [np.stack([near, -near, way + far], 1), np.stack([-near, way - far, way + far], 1)]
    pieces["geometry"] = np.concatenate(corners).view(float)
    return pieces, np.tile(np.array([starts.real, starts.imag, np.zeros(len(starts))]).T, (2, 1))
