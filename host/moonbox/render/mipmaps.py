"""Chooses the mipmap of its image that each sprite is drawn from."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from moonbox.render.atlas import Request

_MOST_HALVINGS = 15
_BIAS = 0.25  # halvings; rounding down then leaves 0.84 to 1.68 texels a pixel
_ENLARGEMENT = 15  # odd, so that each texel's own colour is kept; the nearest is then within 1/30 of a texel
_CROWD = _ENLARGEMENT**2  # sprites
_LONGEST_ENLARGED = 32  # pixels drawn; a larger mipmap would not stay in the processor's cache


def octave_of(scale: float) -> float:
    """The logarithm of the scale that mipmaps are chosen for. It has steps, so a smooth zoom seldom changes them."""
    return round(math.log2(scale) * 4) / 4


def choose_mipmaps(
    images: Sequence[Image], image_of: NDArray[np.intp], drawn_sizes: NDArray[np.float32], may_enlarge: bool
) -> tuple[list[Request], NDArray[np.intp]]:
    """The mipmaps, with about one texel to a pixel, and which one each sprite has.

    A piece has one scale all over, so choosing here costs nothing for each pixel. With `may_enlarge`, a mipmap is
    filtered ahead of time if its sprites cover more pixels than that takes texels.
    """
    sizes = np.array([image.size for image in images], np.float32).reshape(-1, 2).take(image_of, 0)
    shrinking = np.log2(sizes / np.fmax(drawn_sizes, 1)) + _BIAS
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


def enlarged_chain(image: Image, longest: float) -> Iterator[Request]:
    """The mipmaps for drawing an image up to `longest` pixels long, filtered ahead of time: the large less finely."""
    most = max(image.size).bit_length() - 1
    fewest = int(math.log2(max(image.size) / max(longest, 1)) + _BIAS)
    for halvings in range(min(max(fewest, 0), most), most + 1):
        shrunk = _halved(image, halvings, halvings)
        yield Request(image, shrunk, min(_ENLARGEMENT * 2 * _LONGEST_ENLARGED // max(shrunk) | 1, _ENLARGEMENT))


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
