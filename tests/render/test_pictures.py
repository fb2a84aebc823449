"""Picture files, from their bytes to the screen."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from moonbox.project.sprites import decode

GREY, RGB = 0, 2  # PNG's colour types

PEAK_GROWTH = """
import resource, sys
from moonbox import Sandbox
box = Sandbox(sys.argv[1])
box.screenshot(sys.argv[1] + "/out.png")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
box.eval('Entity { sprite = "large.png", pos = { 640, 360 } }:Spawn()')
box.screenshot(sys.argv[1] + "/out.png")
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024)
"""


def png(depth, color_type, row, clear):
    """Two pixels side by side, and a transparent colour."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 2, 1, depth, color_type, 0, 0, 0),
        b"tRNS": struct.pack(f">{len(clear)}H", *clear),
        b"IDAT": zlib.compress(b"\0" + bytes.fromhex(row)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "clear", "other"),
    [
        (1, GREY, "80", [1], 0),
        (2, GREY, "60", [1], 170),
        (4, GREY, "5a", [5], 170),
        (8, GREY, "05aa", [5], 170),
        (16, GREY, "aa01 aa02", [0xAA01], 170),
        (8, RGB, "010203 aaaaaa", [1, 2, 3], 170),
        (16, RGB, "01ff02ff03ff aaaaaaaaaaaa", [0x1FF, 0x2FF, 0x3FF], 170),
    ],
)
def test_a_png_of_any_depth_keeps_its_transparent_color(game, depth, color_type, row, clear, other):
    picture = decode(game.write("a.png", png(depth, color_type, row, clear)), "a.png")
    assert (picture.getpixel((0, 0))[3], picture.getpixel((1, 0))) == (0, (other, other, other, 255))


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("size", [(101, 203), (50, 101), (12, 25)])
def test_a_picture_is_the_same_in_bands_as_whole(monkeypatch, size):
    from moonbox.render import atlas

    picture = Image.fromarray(np.random.default_rng(1).integers(0, 256, (203, 101, 4), np.uint8))
    monkeypatch.setattr(atlas, "_BAND_PIXELS", 2000)
    bands = [np.asarray(band) for _, band in atlas._bands(picture, size, size)]
    assert len(bands) > 1
    assert (np.vstack(bands) == np.asarray(picture.convert("RGBa").resize(size, Image.Resampling.BOX))).all()


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_large_sprite_is_held_once_in_memory_and_once_in_the_texture(game, mode):
    side = 8000
    Image.new(mode, (side, side), "red").save(game.root / "large.png", compress_level=1)
    growth = int(subprocess.check_output([sys.executable, "-c", PEAK_GROWTH, game.root], timeout=60))
    assert Image.open(game.root / "out.png").getcolors() == [(1280 * 720, (255, 0, 0))]
    assert growth < 2.5 * 4 * side**2
