"""Makes frames, and keeps the pieces that all entities are drawn as in drawing order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moonbox.bridge import Runtime
from moonbox.core.frame import MARK, PIECE, Camera, Frame, Notice
from moonbox.physics import Universe
from moonbox.project.fonts import Fonts
from moonbox.project.sprites import Sprites
from moonbox.sim.particles import particle_runs
from moonbox.sim.trails import trail_runs

_ROW = np.dtype((np.void, PIECE.itemsize))  # numpy copies these whole, and a PIECE field by field


class FrameBuilder:
    def __init__(self, runtime: Runtime, physics: Universe, sprites: Sprites, fonts: Fonts) -> None:
        self._runtime = runtime
        self._physics = physics
        self._sprites = sprites
        self._fonts = fonts
        self._pieces: NDArray[np.void] = np.zeros(0, PIECE)
        self._slots: NDArray[np.intp] = np.zeros(0, np.intp)  # of each piece

    def frame(self, blend: float, notices: Sequence[Notice]) -> Frame:
        self._replace(*self._runtime.ask("render.looks.take_changed"))
        by_slot = self._physics.poses(blend)
        marks, texts, *camera = self._runtime.ask("render.overlay.draw", blend, by_slot.tobytes() if blend < 1 else b"")
        trails = trail_runs(self._runtime.ask("render.trails.take", blend), Camera(*camera).zoom)
        particles = particle_runs(self._runtime.ask("render.particles.take", blend), self._sprites)
        return Frame(
            self._pieces,
            by_slot.T.take(self._slots, axis=1).T,  # the view reads it column by column
            self._sprites.pictures,
            Camera(*camera),
            notices,
            np.frombuffer(marks, MARK),
            texts.decode(errors="replace").split("\0"),
            runs=[*trails, *particles],
            fonts=self._fonts.files,
        )

    def _replace(self, slots: bytes, pieces: bytes) -> None:
        """Replaces the pieces of some slots; both come packed from looks.lua."""
        if not slots:
            return
        is_kept = ~np.isin(self._slots, np.frombuffer(slots).astype(np.intp), kind="table")
        rows = np.concatenate([self._pieces.view(_ROW)[is_kept], np.frombuffer(pieces, _ROW)])
        merged = rows.view(PIECE)
        self._pieces = rows.take(np.lexsort((merged["order"], merged["layer"]))).view(PIECE)
        self._slots = self._pieces["slot"].astype(np.intp)
