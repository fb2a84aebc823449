"""Pieces that are no entity's, and parts of pictures."""

import itertools

import numpy as np
import pytest
from PIL import Image

from moonbox import render
from moonbox.core.frame import PIECE, Camera, Frame, Kind, Run, tile_pieces
from support.pixels import BLUE, GREEN, RED, WHITE, at, colors, drawn_bounds

pytestmark = pytest.mark.usefixtures("gl")

FLATS = {key: Image.new("RGBA", (16, 16), color) for key, color in enumerate([RED, GREEN, BLUE])}
ORIGIN = np.zeros((1, 3))
NOTHING = np.zeros(0, PIECE), np.zeros((0, 3))


def square(key, x=100, side=16):
    return tile_pieces([key], [(x, 100)], (side, side))


def test_runs_are_sorted_among_the_entities_by_layer_and_then_order():
    pieces = np.array(
        [(0, order, 1, Kind.SPRITE, 0, (255,) * 4, (0, 0, half, half, 0, 0)) for order, half in [(1, 40), (3, 20)]],
        PIECE,
    )
    runs = [
        Run(square(2, side=20), ORIGIN, 1),
        Run(square(1, side=60), ORIGIN, 1, 2),
        Run(square(2, side=99), ORIGIN, 0),
    ]
    picture = render.capture(Frame(pieces, np.array([(100.0, 100, 0)] * 2), FLATS, Camera(), runs=runs))
    assert [at(picture, x, 100) for x in (145, 135, 125, 115, 105)] == [BLUE, RED, GREEN, RED, BLUE]


def test_a_run_with_parallax_lags_the_camera():
    run = Run(square(0), ORIGIN, 0, parallax=(0.5, 0))
    picture = render.capture(Frame(*NOTHING, FLATS, Camera(100, 5000), runs=[run]))
    assert drawn_bounds(picture) == (682, 452, 698, 468)


@pytest.mark.parametrize("flips", list(itertools.product([False, True], repeat=3)))
def test_tiles_flip_as_tileds_do(flips):
    expected = tile = Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).convert("RGBA")
    for index, way in [(2, "TRANSPOSE"), (0, "FLIP_LEFT_RIGHT"), (1, "FLIP_TOP_BOTTOM")]:
        expected = expected.transpose(Image.Transpose[way]) if flips[index] else expected
    run = Run(tile_pieces([0], [(1, 719)], (2, 2), flips), ORIGIN, 0)
    picture = render.capture(Frame(*NOTHING, {0: tile}, Camera(), runs=[run]))
    assert picture.crop((0, 0, 2, 2)).tobytes() == expected.convert("RGB").tobytes()


def test_no_line_shows_between_tiles_even_where_they_are_half_clear():
    random = np.random.default_rng(1)
    cells = np.array(list(itertools.product(range(40), range(40)))) * 16 + 9000
    tiles = tile_pieces(np.zeros(len(cells)), cells, (16, 16), random.random((len(cells), 3)) < 0.5)
    tiles["color"][:, 3] = 128
    chunks = np.array_split(tiles, 4)
    for zoom in [4, 5, 8, *random.uniform(3, 40, 20)]:
        angle = random.choice([0, 0, 0.01])
        runs = [Run(chunk, np.array([(0, 0, angle)]), 0) for chunk in chunks]
        camera = Camera(*(9300 + random.integers(0, 32, 2) / 8), zoom)
        assert len(colors(render.capture(Frame(*NOTHING, FLATS, camera, runs=runs), (320, 180)))) == 1
