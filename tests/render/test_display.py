"""Stretch, parallax, shake, and the window's settings."""

import numpy as np
import pytest
from PIL import Image

from moonbox.core.device_events import Pointer
from moonbox.core.frame import Camera, Display, Sight
from moonbox.render.viewport import Viewport
from moonbox.sim.session import Session
from support.pixels import BACKGROUND, BLUE, GREEN, RED, at, colors, drawn_bounds


def picture(box, size=(1280, 720)):
    return Image.fromarray(box.render(size))


@pytest.fixture
def box(game):
    """With two.png, a red pixel left of a blue one."""
    Image.fromarray(np.array([[RED, BLUE]], np.uint8)).save(game.root / "two.png")
    return game.open()


@pytest.mark.usefixtures("gl")
class TestDrawn:
    def test_a_stretch_scales_mirrors_and_hides(self, box):
        box.eval('e = Entity { pos = { 100, 100 }, sprite = "two.png" }:Spawn():SetStretch(-20, 10)')
        assert (drawn_bounds(picture(box)), at(picture(box), 82, 100)) == ((80, 95, 120, 105), BLUE)
        box.eval("e:SetStretch(0, 1)")
        assert colors(picture(box)) == {BACKGROUND}

    def test_a_stretched_circle_is_an_ellipse_with_the_same_body(self, box):
        box.eval("e = Physics_Circle { pos = { 200, 100 }, radius = 50 }:Spawn():SetStretch(2, 1)")
        assert drawn_bounds(picture(box)) == pytest.approx((100, 50, 300, 150), abs=1)
        assert at(picture(box), 260, 145) == BACKGROUND
        assert box.eval("e:GetRadius()") == 50

    def test_parallax_moves_the_picture_and_what_a_click_finds(self, box):
        box.eval('e = Entity { pos = { 100, 100 }, sprite = "two.png", scale = 10 }:Spawn():SetParallax(0.25, 0)')
        box.eval("Camera.SetPos(840, 900)")
        assert drawn_bounds(picture(box)) == (40, 95, 60, 105)
        assert box._simulation.ask("editor.questions.entity_at", 250, 640, 1)[0]
        box.eval('e:Remove(); Sim.Step(); Entity { pos = { 840, 900 }, sprite = "two.png", scale = 10 }:Spawn()')
        assert drawn_bounds(picture(box)) == (630, 355, 650, 365)

    def test_a_resolution_has_bars_and_pixel_art_whole_pixels(self, box):
        box.eval("""
            Window.SetResolution(160, 120); Window.SetPixelArt(true); Window.SetBackground(0, 255, 0)
            e = Entity { pos = { 1, 0.5 }, sprite = "two.png" }:Spawn()
            function e:Draw() Draw.Sprite("two.png", 160, 119.5, { screen = true }) end
        """)
        drawn = picture(box, (700, 400))  # three times, from (110, 20)
        counts = {color: count for count, color in drawn.getcolors()}
        assert counts == {RED: 18, BLUE: 9, GREEN: 480 * 360 - 27, (0, 0, 0): 700 * 400 - 480 * 360}
        assert [at(drawn, *place) for place in [(110, 20), (115, 22), (589, 379)]] == [RED, BLUE, RED]

    def test_texels_of_pixel_art_are_all_as_wide_wherever_they_fall(self, box):
        box.eval('Window.SetPixelArt(true); e = Entity { sprite = "two.png", scale = 3 }:Spawn()')
        for offset in (0, 0.25, 0.5, 0.501, 0.75):
            box.eval(f"e:SetPos({100 + offset}, {100 + offset})")
            assert sorted(count for count, _ in picture(box).getcolors())[:-1] == [9, 9]


def test_the_mouse_is_in_the_resolutions_pixels(box):
    box.eval("Window.SetResolution(160, 120); Window.SetPixelArt(true); Camera.SetZoom(2)")
    viewport = Viewport.of_window(Camera(), (700, 400), box._simulation.frame().display)
    box._simulation.devices.feed([Pointer(*viewport.to_world(110 + 30, 20 + 60))])
    box.step()
    assert box.eval("Camera.ToScreen(Input.MousePos())") == pytest.approx((10, 20))
    assert box.eval("Input.MoveMouse(3, 4); return Input.MousePos()") == pytest.approx((3, 4))


def test_stop_undoes_the_windows_settings_but_not_fullscreen(box):
    box.eval('Window.SetTitle("A"); Sim.Play(); Window.SetTitle("B"); Window.SetResolution(64, 64)')
    box.eval("Window.SetFullscreen(true); Sim.Stop()")
    assert box._simulation.frame().display == Display("A", is_fullscreen=True)


def test_a_shake_moves_only_the_picture_and_dies_away(game):
    box, calm = game.open(), game.open()
    box.eval("Camera.Shake(10, 0.5); Camera.Shake(1, 9)")
    offsets = []
    for _ in range(30):
        box.step()
        offsets.append(max(abs(np.subtract(box._simulation.frame().camera[:2], (640, 360)))))
    assert 5 < max(offsets[:5]) <= 10 and offsets[-1] == 0
    assert box.eval("math.random(), Camera.GetPos()") == calm.eval("math.random(), Camera.GetPos()")


def test_stretch_and_parallax_stay_a_scripts_own_names(lua):
    assert lua("""
        local cloud = Entity { stretch = "long", parallax = 0.5 }:Spawn():SetStretch(2, 3)
        Sim.Save("s.json"); Sim.Load("s.json")
        cloud = Entities.Get(1)
        return cloud.parallax, cloud.stretch, cloud:GetParallax(), cloud:GetStretch()
    """) == (0.5, "long", 1, 2, 3)


def test_an_edited_stretch_or_resolution_reloads(game):
    game.scene('Window.SetResolution(64, 64)\nEntity { sprite = "crate.png" }:Spawn():SetStretch(1, 1)')
    box = game.open()
    before = box._simulation.frame().pieces["geometry"][0, 2]
    game.scene('Window.SetResolution(64, 32)\nEntity { sprite = "crate.png" }:Spawn():SetStretch(2, 1)')
    assert box.reload().ok
    frame = box._simulation.frame()
    assert (frame.pieces["geometry"][0, 2], frame.display.resolution, frame.camera[:2]) == (
        2 * before,
        (64, 32),
        (32, 16),
    )


def test_no_frame_comes_between_a_scenes_start_and_its_first_tick(game):
    game.scene("Timers.After(0.05, function() Sim.Restart() end)")
    simulation, drawn_at = game.open()._simulation, []

    class Window:
        closed = False
        poll = play = show = lambda *_: []
        sight = Sight

        def start_drawing(self, _):
            drawn_at.append(simulation.eval("Sim.Tick()")[0])

    Session(simulation).run(Window(), ticks=10)
    assert drawn_at and 0 not in drawn_at
