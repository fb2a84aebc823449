"""Any number of pieces, in a few draws."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pyglet import gl

from moonbox.core.frame import Run
from moonbox.render.atlas import Atlas
from moonbox.render.buffers import Table, Vertices
from moonbox.render.looks import Looks
from moonbox.render.programs import LOOKS_UNIT, POSES_UNIT, Needs, Programs
from moonbox.render.viewport import Viewport

_MOST_SPANS = 16  # of pieces with the same needs; past it, one draw serves them all

_Sighted = tuple[Looks, NDArray[np.float32], Viewport]  # with the poses of its pieces that are in sight


class Batch:
    """Sends the poses in sight on every draw, and keeps the looks of each array for as long as every draw has it."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._vertices = Vertices()
        self._poses = Table(POSES_UNIT)
        self._atlas = Atlas()
        self._looks: dict[int, Looks] = {}  # by the id of their pieces

    def draw(
        self,
        pieces: NDArray[np.void],
        poses: NDArray[np.float64],
        sprites: Mapping[int, Image],
        viewport: Viewport,
        runs: Sequence[Run] = (),
        sprite_keys: NDArray[np.intp] | None = None,
    ) -> None:
        """With `runs`, the pieces must be sorted by their layer and order."""
        if not (len(pieces) or runs or self._looks):
            return
        runs = sorted((run for run in runs if len(run.pieces)), key=lambda run: (run.layer, run.order))
        self._keep([pieces, *(run.pieces for run in runs)])
        own = self._sighted(pieces, poses, sprites, viewport, sprite_keys) if len(pieces) else None
        draws, drawn = [], 0
        for run in runs:
            if sighted := self._sighted(run.pieces, run.poses, run.sprites or sprites, _viewport_of(run, viewport)):
                if own and (behind := _count_behind(run, pieces, own[1])) > drawn:
                    draws.append((own[0], own[1][drawn:behind], viewport))
                    drawn = behind
                draws.append(sighted)
        if own and drawn < len(own[1]):
            draws.append((own[0], own[1][drawn:], viewport))
        if draws:
            self._send(draws)
            self._draw(draws)

    def _keep(self, arrays: Sequence[NDArray[np.void]]) -> None:
        wanted = {id(pieces): pieces for pieces in arrays if len(pieces)}
        spares = [self._looks.pop(key).table for key in self._looks.keys() - wanted.keys()]
        for key in wanted.keys() - self._looks.keys():
            self._looks[key] = Looks(wanted[key], spares.pop() if spares else Table(LOOKS_UNIT))
        for table in spares:
            table.free()

    def _sighted(
        self,
        pieces: NDArray[np.void],
        poses: NDArray[np.float64],
        sprites: Mapping[int, Image],
        viewport: Viewport,
        keys: NDArray[np.intp] | None = None,
    ) -> _Sighted | None:
        looks = self._looks[id(pieces)]
        rows = looks.in_sight(poses, viewport)
        if not len(rows):
            return None
        looks.choose_images(sprites, keys, viewport.scale, self._programs)
        return looks, rows, viewport

    def _send(self, draws: Sequence[_Sighted]) -> None:
        in_use = {looks: None for looks, _, _ in draws}
        if not all(looks.send(self._atlas) for looks in in_use):
            self._atlas.start_afresh([request for looks in in_use for request in looks.requests])
            for looks in in_use:
                looks.send(self._atlas)
        self._poses.fill(np.concatenate([rows for _, rows, _ in draws]))

    def _draw(self, draws: Sequence[_Sighted]) -> None:
        self._poses.bind()
        self._atlas.bind()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)  # colours are premultiplied
        start = 0
        for looks, rows, viewport in draws:
            looks.table.bind()
            for needs, first, end in _spans(looks.needs[rows[:, 3].astype(np.intp)]):
                self._programs.use(needs, viewport, self._atlas.size)
                draw = self._vertices.draw_quads if needs & Needs.LARGE else self._vertices.draw_points
                draw(start + first, start + end)
            start += len(rows)


def _viewport_of(run: Run, world: Viewport) -> Viewport:
    if run.in_pixels:
        return Viewport.of_pixels(world.size)
    return world._replace(x=world.x * run.parallax[0], y=world.y * run.parallax[1])


def _count_behind(run: Run, pieces: NDArray[np.void], rows: NDArray[np.float32]) -> int:
    """How many of the pieces in sight are drawn before the run."""
    layers, orders = pieces["layer"], pieces["order"]
    return bisect_right(rows[:, 3], (run.layer, run.order), key=lambda at: (layers[int(at)], orders[int(at)]))


def _spans(needs: NDArray[np.uint8]) -> Iterator[tuple[int, int, int]]:
    """The needs of each span of pieces, its first, and the one after its last."""
    changes = np.flatnonzero(needs[1:] != needs[:-1]) + 1
    if len(changes) >= _MOST_SPANS:
        yield int(np.bitwise_or.reduce(needs)), 0, len(needs)
    else:
        for first, end in pairwise([0, *changes.tolist(), len(needs)]):
            yield int(needs[first]), first, end
