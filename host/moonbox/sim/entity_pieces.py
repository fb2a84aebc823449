"""The pieces that all entities are drawn as, in drawing order."""

import numpy as np
from numpy.typing import NDArray

from moonbox.core.frame import PIECE, RAW_PIECE


class EntityPieces:
    """An array that it has handed out is never changed."""

    def __init__(self) -> None:
        self.pieces: NDArray[np.void] = np.zeros(0, PIECE)
        self.sprite_keys: NDArray[np.intp] = np.zeros(0, np.intp)  # of each piece
        self._slots: NDArray[np.intp] = np.zeros(0, np.intp)  # of each piece
        self._parallax: NDArray[np.float64] = np.zeros((0, 3))  # a slot and its two factors

    def update(self, slots: bytes, pieces: bytes, parallax: bytes, reframed: bytes) -> None:
        """Takes what looks.take_changed gives."""
        if slots:
            changed = np.frombuffer(slots).astype(np.intp)
            self._replace(changed, np.frombuffer(pieces, PIECE))
            if parallax or len(self._parallax):
                kept = self._parallax[~np.isin(self._parallax[:, 0], changed)]
                self._parallax = np.concatenate([kept, np.frombuffer(parallax).reshape(-1, 3)])
        if reframed:
            slot, key = np.frombuffer(reframed).astype(np.intp).reshape(-1, 2).T
            place_of = np.zeros(self._slots.max() + 1, np.intp)  # an entity with a sprite is one piece
            place_of[self._slots] = np.arange(len(self._slots))
            self.sprite_keys = self.sprite_keys.copy()
            self.sprite_keys[place_of[slot]] = key

    def poses(self, by_slot: NDArray[np.float64], scroll: tuple[float, float]) -> NDArray[np.float64]:
        """Of each piece. `scroll` is how far the camera is from where it starts."""
        if len(self._parallax):
            by_slot = by_slot.copy()
            by_slot[self._parallax[:, 0].astype(np.intp), :2] += (1 - self._parallax[:, 1:]) * scroll
        return by_slot.T.take(self._slots, axis=1).T  # the view reads it column by column

    def _replace(self, slots: NDArray[np.intp], pieces: NDArray[np.void]) -> None:
        is_kept = ~np.isin(self._slots, slots, kind="table")
        rows = np.concatenate([self.pieces.view(RAW_PIECE)[is_kept], pieces.view(RAW_PIECE)])
        merged = rows.view(PIECE)
        order = np.lexsort((merged["order"], merged["layer"]))
        self.pieces = rows.take(order).view(PIECE)
        self.sprite_keys = np.concatenate([self.sprite_keys[is_kept], pieces["sprite"].astype(np.intp)]).take(order)
        self._slots = self.pieces["slot"].astype(np.intp)
