"""Reads what was drawn, from a Pillow image."""

import numpy as np

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
BACKGROUND = (30, 35, 48)


def at(picture, x, y):
    """The pixel above and to the right of a point, with y up."""
    return picture.getpixel((x, picture.height - 1 - y))


def area(picture, left, bottom, right, top):
    return picture.crop((left, picture.height - top, right, picture.height - bottom))


def colors(picture):
    return {color for _, color in picture.getcolors(picture.width * picture.height)}


def drawn_bounds(picture):
    """Left, bottom, right and top of all that is not background."""
    rows, columns = np.nonzero((np.asarray(picture)[::-1] != BACKGROUND).any(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
