"""What a map looks like."""

import dataclasses

import numpy as np
import pytest
from PIL import Image

from moonbox.core.frame import Camera, Sight
from moonbox.render import capture
from support.maps import ldtk, ldtk_level, tmx
from support.pixels import BACKGROUND, BLUE, area, at, colors, drawn_bounds

pytestmark = pytest.mark.usefixtures("gl")

RED_TILE, TEAL_TILE, ORANGE_TILE, SKY = (192, 64, 48), (32, 160, 160), (224, 128, 32), (128, 144, 176)


def picture(game, box, code=""):
    box.eval(code or "nil")
    box.screenshot(game.root / "shot.png")
    return Image.open(game.root / "shot.png").convert("RGB")


def test_a_map_looks_as_tiled_draws_it(game):
    drawn = picture(game, game.open(), 'Tilemap{ file = "all.tmx" }:Spawn()')
    theirs = Image.open(game.root / "maps/all.png").convert("RGBA")
    theirs = Image.alpha_composite(Image.new("RGBA", theirs.size, BACKGROUND), theirs).convert("RGB")
    is_other = np.abs(np.asarray(area(drawn, 0, 0, *theirs.size), int) - np.asarray(theirs)).max(axis=2) > 3
    is_other[:32, 104:120] = False  # an object that is stretched, which Tiled does not filter
    assert not is_other.any()


def test_a_tile_object_turns_about_its_corner(game):
    Image.new("RGB", (54, 36), BLUE).save(game.root / "maps/art/sheet.png")
    game.write(
        "maps/a.tmx", tmx(".", objects='<object gid="1" x="100" y="-84" width="200" height="20" rotation="-30"/>')
    )
    drawn = picture(game, game.open(), 'Tilemap{ file = "a.tmx" }:Spawn()')
    assert drawn_bounds(drawn) == pytest.approx((90, 100, 100 + 200 * 0.866, 200 + 20 * 0.866), abs=1.5)


def test_tiles_follow_play_time_and_their_files(game):
    game.write("maps/a.tmx", tmx("#~"))
    game.scene('map = Tilemap{ file = "a.tmx" }:Spawn()')
    box = game.open()

    def tiles(code=""):
        drawn = picture(game, box, code)
        return at(drawn, 8, 6), at(drawn, 24, 6)

    assert tiles() == (RED_TILE, TEAL_TILE)
    assert tiles('Sim.Step(7); map:SetTile("Ground", 1, 1, nil)') == (BACKGROUND, ORANGE_TILE)
    assert tiles("Sim.Stop()") == (RED_TILE, TEAL_TILE)
    Image.new("RGB", (54, 36), BLUE).save(game.root / "maps/art/sheet.png")
    game.write("maps/a.tmx", tmx(".#"))
    assert box.reload().ok
    assert tiles() == (BACKGROUND, BLUE)
    assert tiles("map:Remove()") == (BACKGROUND, BACKGROUND)


def test_no_line_shows_between_chunks_at_an_odd_zoom(game):
    Image.new("RGB", (54, 36), BLUE).save(game.root / "maps/art/sheet.png")
    game.write("maps/a.tmx", tmx(*["#" * 64] * 64))
    code = 'Tilemap{ file = "a.tmx" }:Spawn(); Camera.SetPos(512.3, 511.8); Camera.SetZoom(1.37)'
    assert colors(picture(game, game.open(), code)) == {BLUE}


def test_layers_have_their_depth_and_parallax_and_a_picture_repeats(game):
    front = '<properties><property name="layer" type="int" value="1"/></properties>'
    sky = f'<imagelayer parallaxx="0.5" repeatx="1" offsety="-8">{front}<image source="art/sky.png"/></imagelayer>'
    game.write("maps/a.tmx", tmx(".", more=sky))
    code = 'Tilemap{ file = "a.tmx" }:Spawn(); Camera.SetPos(80020, 360); box(80020, 0, 2000, 200, { color = "#00f" })'
    drawn = picture(game, game.open(), code)
    assert (at(drawn, 640, 30), at(drawn, 631, 16), at(drawn, 635, 16), at(drawn, 0, 2)) == (BLUE, SKY, (255,) * 3, SKY)


def test_ldtk_tiles_may_be_stacked_and_off_the_grid(game):
    tiles = [{"px": [0, 0], "t": 0}, {"px": [6, 0], "t": 4}]
    game.write("maps/w.ldtk", ldtk(ldtk_level("One", [0] * 7 + [1], tiles=tiles)))
    box = game.open()
    drawn = picture(game, box, 'map = Tilemap{ file = "w.ldtk" }:Spawn()')
    assert (at(drawn, 5, 20), at(drawn, 6, 20), at(drawn, 56, 8)) == (RED_TILE, TEAL_TILE, BLUE)
    drawn = picture(game, box, 'map:SetTile("Art", 1, 2, 5)')
    assert (at(drawn, 6, 20), at(drawn, 20, 22)) == (ORANGE_TILE, BACKGROUND)


def test_a_large_map_is_drawn_wherever_the_camera_goes(game):
    Image.new("RGB", (54, 36), BLUE).save(game.root / "maps/art/sheet.png")
    game.write("maps/a.tmx", tmx(*["#" * 2200] * 12))
    box = game.open()
    box.eval('map = Tilemap{ file = "a.tmx" }:Spawn(); Camera.SetZoom(4)')
    for x in 200, 30000, 200:
        drawn = picture(game, box, f'Camera.SetPos({x}, 96); map:SetTile("Ground", 1876, 7, nil)')
        assert (colors(area(drawn, 0, 0, 1280, 360)), at(drawn, 670, 390)) == ({BLUE}, BLUE if x == 200 else BACKGROUND)


@pytest.mark.parametrize(
    ("x", "zoom", "bounds"), [(30_000, 1, (0, 0, 1280, 192)), (17_600, 1 / 32, (90, 349, 1190, 355))]
)
def test_a_large_map_is_drawn_wherever_the_window_looks(game, x, zoom, bounds):
    game.write("maps/a.tmx", tmx(*["#" * 2200] * 12))
    box = game.open()
    box.eval('Tilemap{ file = "a.tmx" }:Spawn()')
    for camera in Camera(x, 360, zoom), Camera():
        box._simulation.sight = Sight(camera)
        frame = box._simulation.frame()
        drawn = drawn_bounds(capture(dataclasses.replace(frame, camera=camera)))
        assert drawn == pytest.approx(bounds if camera.x == x else (0, 0, 1280, 192), abs=1)
    assert sum(len(run.pieces) for run in frame.runs) <= 5 * 32 * 12


def test_a_text_object_has_its_colour_and_its_place_in_its_box(game):
    def drawn(style, words="HH HH", turn=0):
        box = f'id="1" x="400" y="-400" width="200" height="200" rotation="{turn}"'
        game.write(
            "maps/a.tmx", tmx(".", objects=f'<object {box}><text pixelsize="40" {style}>{words}</text></object>')
        )
        return picture(game, game.open(), 'Tilemap{ file = "a.tmx" }:Spawn()')

    # A letter is 24 pixels wide, a capital 29 high and a line 56; the box's top left is at 400, 416.
    assert BLUE in colors(drawn('color="#0000ff"'))
    assert drawn_bounds(drawn("")) == pytest.approx((402, 375, 518, 404), abs=3)
    assert drawn_bounds(drawn('halign="right" valign="bottom"')) == pytest.approx((482, 231, 598, 260), abs=3)
    assert drawn_bounds(drawn('wrap="1"', "HHHHH HHHHH")) == pytest.approx((402, 319, 518, 404), abs=3)
    assert drawn_bounds(drawn("", turn=90)) == pytest.approx((359, 298, 388, 414), abs=3)


def test_the_past_is_drawn_with_its_own_tiles(game):
    game.write("maps/a.tmx", tmx("##"))
    game.scene("""
        map = Tilemap{ file = "a.tmx" }:Spawn()
        Timers.After(0.2, function() map:SetTile("Ground", 1, 1, nil) end)
        Timers.After(0.4, function() map:Remove() end)
    """)
    box = game.open(history=10)
    box.step(30)
    shots = (picture(game, box, f"Sim.Seek({tick})") for tick in (18, 5, 30))
    shown = [(at(drawn, 8, 6) == RED_TILE, at(drawn, 24, 6) == RED_TILE) for drawn in shots]
    assert shown == [(False, True), (True, True), (False, False)]
