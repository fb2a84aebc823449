"""Chooses the mipmap of its image that each sprite is drawn from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from moonbox.render.atlas import Request

_MOST_HALVINGS = 15
_ENLARGEMENT = 15  # odd, so that each texel's own colour is kept; the nearest is then within 1/30 of a texel
_CROWD = _ENLARGEMENT**2  # sprites
_LONGEST_ENLARGED = 32  # pixels drawn; a larger mipmap would not stay in the processor's cache


def choose_mipmaps(
    images: Sequence[Image], image_of: NDArray[np.intp], drawn_sizes: NDArray[np.float32], may_enlarge: bool
) -> tuple[list[Request], NDArray[np.intp]]:
    """The mipmaps, with about one texel to a pixel, and which one each sprite has.

    A piece has one scale all over, so choosing here costs nothing for each pixel. With `may_enlarge`, a mipmap is
    filtered ahead of time if its sprites cover more pixels than that takes texels.
    """
    sizes = np.array([image.size for image in images], np.float32).reshape(-1, 2).take(image_of, 0)
    shrinking = np.log2(sizes / np.fmax(drawn_sizes, 1)) + 0.25  # its floor leaves 0.84 to 1.68 texels a pixel
    halvings = np.clip(shrinking, 0, _MOST_HALVINGS).astype(np.intp)
    is_fine = (shrinking >= 0) & (drawn_sizes <= _LONGEST_ENLARGED) & may_enlarge

    choices = (len(images), _MOST_HALVINGS + 1, _MOST_HALVINGS + 1, 2)
    choice_of = np.ravel_multi_index((image_of, *halvings.T, is_fine[:, 0] & is_fine[:, 1]), choices)
    distinct, request_of, uses = tally(choice_of)
    requests = [
        Request(images[index], _halved(images[index], x, y), _ENLARGEMENT if fine and count >= _CROWD else 1)
        for index, x, y, fine, count in np.transpose([*np.unravel_index(distinct, choices), uses]).tolist()
    ]
    return requests, request_of


def tally(values: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The distinct values, which of them each value is, and how many times each occurs."""
    if not len(values) or np.ptp(values) > len(values):
        return np.unique(values, return_inverse=True, return_counts=True)
    least = values.min()  # with so narrow a range, counting is quicker than sorting
    counts = np.bincount(values - least)
    found = np.flatnonzero(counts)
    return found + least, (np.cumsum(counts > 0) - 1).take(values - least), counts[found]


def _halved(image: Image, across: int, down: int) -> tuple[int, int]:
    return max(image.width >> across, 1), max(image.height >> down, 1)
