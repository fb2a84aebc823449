import gc
import math
import os
import subprocess
import sys
import textwrap
import weakref
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from moonbox import render
from moonbox.core.frame import PIECE, Camera, Frame, Kind, Notice
from moonbox.render.viewport import Viewport
from support.pixels import BACKGROUND, BLUE, GREEN, RED, WHITE, area, at, colors, drawn_bounds

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")


def piece(kind, pose, geometry, color=WHITE, alpha=255, key=0):
    return (0, 0, 0, kind, key, (*color, alpha), geometry), pose


def box(x, y, width, height, color, angle=0, corner=0, alpha=255):
    return piece(Kind.BOX, (x, y, angle), (0, 0, width / 2, height / 2, 0, corner), color, alpha)


def sprite(x, y, width, height, angle=0, **look):
    return piece(Kind.SPRITE, (x, y, angle), (0, 0, width / 2, height / 2, 0, 0), **look)


def frame(*pieces, sprites=(), camera=None, notices=()):
    rows = np.array([row for row, _ in pieces], PIECE)
    poses = np.array([pose for _, pose in pieces], float).reshape(-1, 3)
    return Frame(rows, poses, dict(enumerate(sprites)), camera or Camera(), notices)


def draw(*pieces, **rest):
    return render.capture(frame(*pieces, **rest))


def flat(color, size=(16, 16)):
    return Image.new("RGBA", size, color)


def quarters():
    """Red and green above blue and white."""
    picture = flat(WHITE, (40, 40))
    for color, corner in [(RED, (0, 0)), (GREEN, (20, 0)), (BLUE, (0, 20))]:
        picture.paste(flat(color, (20, 20)), corner)
    return picture


def run_python(code, display=None):
    """Run code that can use this file's names in a new process, which must end cleanly and quietly."""
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    if display:
        env["DISPLAY"] = display
    env["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", "from test_view import *\n" + textwrap.dedent(code)]
    result = subprocess.run(command, cwd=Path(__file__).parent, env=env, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout


@pytest.mark.usefixtures("gl")
class TestShapes:
    def test_an_empty_frame_is_all_background(self):
        picture = draw()
        assert (picture.mode, picture.size, colors(picture)) == ("RGB", (1280, 720), {BACKGROUND})

    def test_a_box_covers_its_rectangle_in_its_color(self):
        picture = draw(box(200, 100, 80, 40, (201, 77, 13)))
        assert drawn_bounds(picture) == (160, 80, 240, 120)
        assert colors(area(picture, 163, 83, 237, 117)) == {(201, 77, 13)}

    def test_a_box_has_round_corners_and_soft_edges(self):
        picture = draw(box(100.5, 100, 80, 80, RED, corner=20))
        assert at(picture, 137, 137) == BACKGROUND
        assert BACKGROUND[0] + 50 < at(picture, 140, 100)[0] < at(picture, 139, 100)[0] - 50

    def test_a_disc_is_round_and_shows_its_turning(self):
        picture = draw(piece(Kind.DISC, (100.5, 100.5, math.pi / 2), (0, 0, 50, 50, 0, 50), RED))
        assert at(picture, 100, 100) == at(picture, 135, 100) == at(picture, 68, 68) == RED
        assert at(picture, 138, 138) == BACKGROUND
        assert at(picture, 100, 135) not in (RED, BACKGROUND)

    def test_triangles_that_share_an_edge_show_no_seam(self):
        halves = [(-50, -50, 50, -50, 50, 50), (-50, -50, -50, 50, 50, 50)]
        picture = draw(*(piece(Kind.TRIANGLE, (100, 100, 0.3), half, RED, alpha=128) for half in halves))
        assert len(colors(area(picture, 70, 70, 130, 130)) - {BACKGROUND}) == 1
        assert len(colors(picture)) == 2

    def test_a_piece_turns_counter_clockwise_with_its_entity(self):
        picture = draw(piece(Kind.BOX, (300, 300, math.pi / 2), (100, 0, 30, 10, math.pi / 2, 0), RED))
        assert drawn_bounds(picture) == (270, 390, 330, 410)

    def test_later_pieces_cover_earlier_ones(self):
        picture = draw(
            box(99, 99, 90, 90, RED), sprite(99, 99, 50, 50), box(99, 99, 20, 20, BLUE), sprites=[flat(GREEN)]
        )
        assert [at(picture, x, 99) for x in (99, 115, 135)] == [BLUE, GREEN, RED]

    def test_alpha_blends_with_what_is_behind(self):
        picture = draw(box(100, 100, 90, 90, BLUE), box(100, 100, 50, 50, RED, alpha=51))
        assert at(picture, 100, 100) == pytest.approx((51, 0, 204), abs=1)

    def test_the_same_pieces_follow_new_poses(self):
        moving = frame(box(100, 100, 20, 20, RED))
        render.capture(moving)
        moving.poses[0, 0] = 500
        assert drawn_bounds(render.capture(moving)) == (490, 90, 510, 110)

    @pytest.mark.parametrize("far", [0, 1e9])
    def test_the_camera_centres_and_zooms(self, far):
        picture = draw(box(far + 10, 20, 20, 10, RED), camera=Camera(far, 0, 2))
        assert drawn_bounds(picture) == (640, 390, 680, 410)

    def test_a_floor_far_wider_than_the_view_keeps_its_edge(self):
        picture = draw(box(0, 0, 2e6, 100, RED))
        assert drawn_bounds(picture) == (0, 0, 1280, 50)
        assert colors(area(picture, 0, 0, 1280, 46)) == {RED}


@pytest.mark.usefixtures("gl")
class TestSprites:
    @pytest.mark.parametrize("turns", range(4))
    def test_a_sprite_at_its_own_size_is_exact(self, turns):
        noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8))
        picture = draw(sprite(100, 100, 32, 32, turns * math.pi / 2), sprites=[noise.convert("RGBA")])
        assert area(picture, 84, 84, 116, 116).tobytes() == noise.rotate(turns * 90).tobytes()

    def test_a_turned_sprite_keeps_its_colors(self):
        picture = draw(sprite(100, 100, 40, 40, math.pi / 4), sprites=[quarters()])
        assert [at(picture, *point) for point in [(86, 100), (100, 114), (100, 86)]] == [RED, GREEN, BLUE]

    def test_a_negative_width_flips(self):
        picture = draw(sprite(100, 100, -40, 40), sprites=[quarters()])
        assert [at(picture, *point) for point in [(110, 110), (90, 110), (110, 90)]] == [RED, GREEN, BLUE]

    def test_color_tints(self):
        picture = draw(sprite(100, 100, 16, 16, color=(255, 51, 0)), sprites=[flat((200, 200, 200))])
        assert at(picture, 100, 100) == (200, 40, 0)

    @pytest.mark.parametrize("size", [5, 300])
    def test_the_color_of_clear_pixels_never_shows(self, size):
        holed = flat(RED, (30, 30))
        holed.paste((*GREEN, 0), (7, 7, 20, 20))
        picture = draw(sprite(200, 200, size, size, 0.5), sprites=[holed])
        assert max(green for _, green, _ in colors(picture)) == BACKGROUND[1]

    def test_fine_detail_averages_out_when_shrunk(self):
        stripes = Image.fromarray(np.tile(np.uint8([255, 0, 0, 0]), (256, 64))).convert("RGBA")
        picture = draw(sprite(100, 100, 22, 256), sprites=[stripes])
        assert all(red == pytest.approx(64, abs=2) for red, _, _ in colors(area(picture, 89, 0, 111, 200)))

    def test_tiles_meet_without_a_seam(self):
        picture = draw(*(sprite(100.3 + 16 * n, 100, 16, 16) for n in range(5)), sprites=[flat(RED)])
        assert colors(picture) == {RED, BACKGROUND}

    def test_hundreds_of_sprites_keep_to_themselves(self):
        paints = [(n % 256, n // 256 * 80, n * 7 % 256) for n in range(700)]
        pictures = [flat(paint, (20 + n % 23, 20 + n % 19)) for n, paint in enumerate(paints)]
        pieces = [sprite(16 + n % 40 * 32, 16 + n // 40 * 32, 32, 32, key=n) for n in range(700)]
        for count in (10, 200, 700):
            picture = draw(*pieces[:count], sprites=pictures)
            for n, (_, (x, y, _)) in enumerate(pieces[:count]):
                assert colors(area(picture, x - 16, y - 16, x + 16, y + 16)) == {paints[n]}

    def test_very_large_pictures_are_drawn(self):
        sizes = [(4100, 4100), (4100, 4100), (4100, 4100), (40_000, 20)]
        paints = [RED, GREEN, BLUE, WHITE]
        pieces = [sprite(300 * n + size[0] / 2, 100, *size, key=n) for n, size in enumerate(sizes)]
        picture = draw(*pieces, sprites=map(flat, paints, sizes))
        assert [at(picture, 300 * n + 150, 100) for n in range(4)] == paints

    def test_a_replaced_picture_shows_at_once_and_frees_its_space(self):
        from pyglet import gl as opengl

        shown = frame(sprite(300, 300, 500, 500), sprites=[flat(RED)])
        first = weakref.ref(shown.sprites[0])
        for shade in range(30):
            shown.sprites[0] = flat((shade, 0, 0), (500, 500))
            assert at(render.capture(shown), 300, 300) == (shade, 0, 0)
        gc.collect()
        assert first() is None
        width = opengl.GLint()
        opengl.glGetTexLevelParameteriv(opengl.GL_TEXTURE_2D, 0, opengl.GL_TEXTURE_WIDTH, width)
        assert width.value <= 1024


def draw_as_hardware_does(monkeypatch, shown):
    """With quads and the linear filter alone."""
    from moonbox.render import programs, renderer, screenshot

    with screenshot._current_renderer():
        monkeypatch.setattr(programs, "is_software", lambda: False)
        return renderer.Renderer().capture(shown, (1280, 720), density=1)


def difference(first, second):
    return np.abs(np.asarray(first).astype(int) - np.asarray(second)).max()


@pytest.mark.usefixtures("gl")
class TestShortCuts:
    NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (8, 8, 4), np.uint8))

    def scatter(self, count):
        """Poses all over the view, and just beyond its edges."""
        return np.random.default_rng(1).uniform((-8, -8, 0), (1288, 728, 7), (count, 3)).tolist()

    def test_small_shapes_look_the_same_in_software(self, monkeypatch):
        shown = frame(*(box(x, y, 14, 9, RED, angle, corner=3) for x, y, angle in self.scatter(2000)))
        assert difference(render.capture(shown), draw_as_hardware_does(monkeypatch, shown)) <= 3

    def test_a_crowd_of_sprites_looks_the_same_in_software(self, monkeypatch):
        shown = frame(*(sprite(x, y, 8, 8, angle) for x, y, angle in self.scatter(2000)), sprites=[self.NOISE])
        assert difference(render.capture(shown), draw_as_hardware_does(monkeypatch, shown)) <= 255 * 2 / 30

    @pytest.mark.parametrize("turns", range(4))
    def test_each_of_a_crowd_at_its_own_size_is_exact(self, turns):
        noise = self.NOISE.convert("RGB")
        crowd = [sprite(4 + n % 20 * 8, 4 + n // 20 * 8, 8, 8, turns * math.pi / 2) for n in range(400)]
        picture = area(draw(*crowd, sprites=[noise.convert("RGBA")]), 0, 0, 160, 160)
        assert np.array_equal(picture, np.tile(noise.rotate(turns * 90), (20, 20, 1)))

    @pytest.mark.parametrize("shift", [0, 0.3, 0.5])
    def test_small_tiles_meet_a_large_one_with_no_seam_and_no_overlap(self, shift):
        tiles = [(100, 100, 64), (136, 100, 8), (144, 100, 8), (64, 100, 8), (100, 136, 8), (100, 64, 8)]
        pieces = [sprite(x + shift, y + shift, side, side, alpha=128) for x, y, side in tiles]
        counts = sorted(count for count, _ in draw(*pieces, sprites=[flat(RED)]).getcolors())
        assert counts[:-1] == [64 * 64 + 5 * 8 * 8]

    @pytest.mark.parametrize("count", [6, 60])
    def test_sprites_and_shapes_of_any_size_keep_their_order(self, count):
        kinds = [lambda x: box(x, 99, 10, 10, BLUE), lambda x: sprite(x, 99, 10, 90), lambda x: sprite(x, 99, 10, 10)]
        picture = draw(*(kinds[n % 3](50 + 5 * n) for n in range(count)), sprites=[flat(GREEN)])
        assert [at(picture, 47 + 5 * n, 99) for n in range(count)] == [BLUE, GREEN, GREEN] * (count // 3)

    def test_a_piece_shows_though_its_entity_is_out_of_sight(self):
        far_box = piece(Kind.BOX, (-5000, 100, 0), (5100, 0, 10, 10, 0, 0), RED)
        far_corner = piece(Kind.TRIANGLE, (640, 9000, 0), (-900, 0, 900, 0, 0, -8700), GREEN)
        picture = draw(box(-500, 0, 20, 20, WHITE), far_box, far_corner, box(1283, 50, 10, 10, BLUE))
        assert [at(picture, *point) for point in [(100, 100), (640, 500), (1279, 50)]] == [RED, GREEN, BLUE]

    def test_a_frame_with_nothing_in_sight_is_all_background(self):
        assert colors(draw(box(-500, 0, 20, 20, WHITE))) == {BACKGROUND}


@pytest.mark.usefixtures("gl")
class TestNotices:
    def test_a_hint_stays_at_the_top_left_wherever_the_camera_is(self):
        left, bottom, right, top = drawn_bounds(draw(notices=[Notice("Hello", "hint")], camera=Camera(-900, 50, 3)))
        assert 0 < left < right < 120
        assert 660 < bottom < top < 720

    def test_a_red_error_lies_below_a_green_report_at_the_top(self):
        picture = draw(notices=[Notice("Reloaded", "report"), Notice("Broken", "error")])
        assert np.argmax(at(picture, 16, 655)) == 0
        assert np.argmax(at(picture, 16, 692)) == 1

    @pytest.mark.parametrize("words", ["many words " * 50, "x" * 100_000, "a\0\t\udc80 → é\n" * 500], ids=len)
    def test_long_or_odd_text_stays_in_the_window(self, words):
        _, bottom, right, _ = drawn_bounds(draw(notices=[Notice(words, "error")]))
        assert right < 1280
        assert 360 < bottom < 660


def test_a_wider_window_shows_more_world_about_the_same_centre():
    viewport = Viewport.fit(Camera(), (1000, 360))
    assert viewport.to_world(500, 180) == (640, 360)
    assert viewport.to_world(0, 0) == (-360, 0)


def test_a_picture_is_saved_in_the_format_of_its_extension(tmp_path):
    render.save_image(Image.new("RGB", (4, 4), RED), tmp_path / "shot.PNG")
    with Image.open(tmp_path / "shot.PNG") as saved:
        assert (saved.format, colors(saved)) == ("PNG", {RED})


@pytest.mark.parametrize(("name", "why"), [("a.xyz", "extension"), ("a", "extension"), ("no/a.png", "no folder")])
def test_a_picture_that_cannot_be_saved_says_why(tmp_path, name, why):
    with pytest.raises(render.RenderError, match=why):
        render.save_image(Image.new("RGB", (4, 4)), tmp_path / name)


def test_the_command_loads_no_picture_library_until_it_draws():
    code = (
        "import sys, moonbox.cli.dispatch; assert not {'PIL', 'pyglet', 'imgui_bundle', 'watchfiles'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_importing_the_view_loads_no_pyglet():
    run_python("render.has_display(); assert 'pyglet' not in sys.modules")


@linux_only
@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("dead", [False, True])
def test_with_no_display_pictures_work_and_windows_say_why_not(tmp_path, dead):
    code = """
        assert not render.has_display()
        assert at(draw(box(50, 50, 20, 20, RED)), 50, 50) == RED
        with pytest.raises(render.RenderError, match="no display"):
            render.Window("moonbox", vsync=False)
    """
    run_python(code, f"{tmp_path}/gone:0" if dead else None)


@linux_only
@pytest.mark.parametrize("library", ["GL", "EGL"])
def test_a_missing_library_gets_one_line_on_what_to_install(library):
    output = run_python(f"""
        import ctypes
        load = ctypes.cdll.LoadLibrary
        def load_unless_missing(name):
            if Path(name).name.split(".")[0].removeprefix("lib") == {library!r}:
                raise OSError("cannot open shared object file")
            return load(name)
        ctypes.cdll.LoadLibrary = load_unless_missing
        for attempt in range(2):
            with pytest.raises(render.RenderError) as caught:
                draw()
            print(caught.value)
    """)
    assert ["apt install libgl1 libegl1" in line for line in output.splitlines()] == [True, True]


def test_a_real_window_rescales_when_resized_and_ignores_escape(xvfb):
    code = """
        import time
        from PIL import ImageGrab

        window = render.Window("moonbox resized", vsync=False)
        shown = frame(box(740, 460, 80, 40, RED))
        assert drawn_bounds(window.capture(shown)) == (700, 440, 780, 480)

        xdotool = "xdotool search --name resized windowfocus --sync windowsize --sync %1 640 600"
        subprocess.run(xdotool.split(), check=True)
        subprocess.run(["xdotool", "key", "Escape"], check=True)
        for _ in range(20):
            window.poll()
            window.draw(shown)
            time.sleep(0.01)

        picture = window.capture(shown)
        assert not window.closed
        assert picture.size == (640, 600)
        assert drawn_bounds(picture) == (350, 340, 390, 360)
        assert np.allclose(np.asarray(ImageGrab.grab((0, 0, 640, 600))), np.asarray(picture), rtol=0, atol=1)
        window.close()
        assert window.closed
    """
    run_python(code, xvfb)


def test_a_frame_that_was_started_is_shown_by_the_next(xvfb):
    code = """
        from PIL import ImageGrab

        window = render.Window("moonbox", vsync=False)
        window.poll()
        for color in (RED, GREEN):
            window.start_drawing(frame(box(640, 360, 80, 80, color)))
        window.poll()
        assert ImageGrab.grab().getpixel((640, 360)) == RED
        window.show()
        window.poll()
        assert ImageGrab.grab().getpixel((640, 360)) == GREEN
    """
    run_python(code, xvfb)


@pytest.mark.parametrize("has_display", [False, True])
def test_any_thread_may_take_a_picture(xvfb, has_display):
    code = """
        from concurrent.futures import ThreadPoolExecutor

        def seen(color):
            return at(draw(box(50, 50, 20, 20, color)), 50, 50)

        for _ in range(2):
            with ThreadPoolExecutor(3) as pool:
                assert list(pool.map(seen, [RED, GREEN, BLUE] * 2)) == [RED, GREEN, BLUE] * 2
            assert seen(WHITE) == WHITE
    """
    run_python(code, xvfb if has_display else None)


def test_pictures_and_windows_share_a_process(xvfb):
    code = """
        red, green = (frame(sprite(50, 50, 16, 16), sprites=[flat(color)]) for color in (RED, GREEN))
        for _ in range(2):
            window = render.Window("moonbox → café", vsync=True)
            window.draw(red)
            assert at(render.capture(green), 50, 50) == GREEN
            window.poll()
            assert at(window.capture(red), 50, 50) == RED
            window.close()
            del window
            gc.collect()
            assert at(render.capture(red), 50, 50) == RED
    """
    run_python(code, xvfb)
