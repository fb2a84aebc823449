"""Makes frames, and keeps the pieces that all entities are drawn as in drawing order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moonbox.frame import MARK, PIECE, Camera, Frame, Notice
from moonbox.physics.mirror import Mirror
from moonbox.script import Runtime
from moonbox.sprites import Sprites


class Picture:
    def __init__(self, runtime: Runtime, mirror: Mirror, sprites: Sprites) -> None:
        self._runtime = runtime
        self._mirror = mirror
        self._sprites = sprites
        self._pieces: NDArray[np.void] = np.zeros(0, PIECE)
        self._slots: NDArray[np.intp] = np.zeros(0, np.intp)  # of each piece

    def frame(self, blend: float, notices: Sequence[Notice]) -> Frame:
        self._replace(*self._runtime.ask("looks"))
        poses = self._mirror.poses(np.arange(len(self._mirror)), blend)
        marks, texts, *camera = self._runtime.ask("overlay", blend, poses.tobytes() if blend < 1 else b"")
        return Frame(
            self._pieces,
            poses[self._slots],
            self._sprites.pictures,
            Camera(*camera),
            notices,
            np.frombuffer(marks, MARK),
            texts.decode(errors="replace").split("\0"),
        )

    def _replace(self, slots: bytes, pieces: bytes) -> None:
        """Replaces the pieces of some slots; both come packed from looks.lua."""
        if not slots:
            return
        kept = self._pieces[~np.isin(self._slots, np.frombuffer(slots))]
        merged = np.concatenate([kept, np.frombuffer(pieces, PIECE)])
        self._pieces = merged[np.lexsort((merged["order"], merged["layer"]))]
        self._slots = self._pieces["slot"].astype(np.intp)
