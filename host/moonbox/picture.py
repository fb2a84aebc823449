"""The pieces that all entities are drawn as, kept in drawing order."""

import numpy as np
from numpy.typing import NDArray

from moonbox.frame import PIECE


class Picture:
    def __init__(self) -> None:
        self.pieces: NDArray[np.void] = np.zeros(0, PIECE)
        self.slots: NDArray[np.intp] = np.zeros(0, np.intp)  # of each piece

    def update(self, slots: bytes, pieces: bytes) -> None:
        """Replaces the pieces of some slots; both come packed from script/lua/looks.lua."""
        if not slots:
            return
        kept = self.pieces[~np.isin(self.slots, np.frombuffer(slots))]
        merged = np.concatenate([kept, np.frombuffer(pieces, PIECE)])
        self.pieces = merged[np.lexsort((merged["order"], merged["layer"]))]
        self.slots = self.pieces["slot"].astype(np.intp)
