from importlib.resources import files

import pytest
from PIL.Image import fromarray

from moonbox.project.typeface import typeface
from support.pixels import drawn_bounds

LETTER = 1233 / 2048  # ems; every letter of the bundled font is this wide


def font(name):
    return (files("imgui_bundle") / "assets" / "fonts" / name).read_bytes()


ROBOTO, BOLD = font("Roboto/Roboto-Regular.ttf"), font("Roboto/Roboto-Bold.ttf")
WRITER = 'pen = CreateEntity(Entity):Spawn()\nfunction pen:Draw() Draw.Text("Hello", 99, 99, { font = "a.ttf" }) end'


def test_text_is_measured_with_no_window(lua):
    assert lua('return Draw.MeasureText("four\\nsix666", { size = 10 })') == pytest.approx((60 * LETTER, 28))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three", ["one two", "three"]),
        ("seven77   x", ["seven77", "x"]),
        ("a verylongword", ["a", "verylon", "gword"]),
        ("  in\n\nend", ["  in", "", "end"]),
    ],
)
def test_lines_break_at_spaces_where_they_can(text, lines):
    assert [line.text for line in typeface().lines(text, 7 * LETTER)] == lines


def test_the_bundled_font_has_latin_greek_and_cyrillic():
    letters = "éßŁλЖ→×\U0010fffd"  # no font has the last
    assert len({typeface().glyph(letter, 20).ink.tobytes() for letter in letters}) == len(letters)


@pytest.mark.parametrize("options", ["size = 14", "size = 23, font = 'a.ttf'", "size = 9, font = 'b.otf'"])
@pytest.mark.parametrize("zoom", [1, 1.5])
def test_wrapped_text_fills_what_was_measured(game, gl, options, zoom):
    game.write("fonts/a.ttf", ROBOTO)
    game.write("fonts/b.otf", font("latex/latinmodern-math.otf"))
    game.scene(f"""
        text, style = ("HHHH"):rep(40, " "), {{ wrap = 400, align = "center", {options} }}
        Camera.SetZoom({zoom})
        local pen = CreateEntity(Entity):Spawn()
        function pen:Draw() Draw.Text(text, 640, 360, style) end
    """)
    box = game.open()
    width, height, size = box.eval("local w, h = Draw.MeasureText(text, style) return w, h, style.size")
    left, bottom, right, top = drawn_bounds(picture_of(box))
    assert 400 - 4 * size < width <= 400
    assert (left, right) == pytest.approx((640 - width * zoom / 2, 640 + width * zoom / 2), abs=1 + size / 7)
    assert (height - size) * zoom < top - bottom <= height * zoom


@pytest.mark.parametrize("align", ["left", "center"])
def test_text_over_pixel_art_has_the_screens_own_pixels(game, gl, align):
    def drawn(settings, x, y, size):
        game.scene(f"""{settings} local pen = Entity():Spawn()
            local style = {{ size = {size}, screen = true, align = "{align}" }}
            function pen:Draw() Draw.Text("Score 12", {x}, {y}, style) end
        """)
        return picture_of(game.open())

    assert drawn("Window.SetResolution(320, 180) Window.SetPixelArt(true)", 100, 50, 7) == drawn("", 400, 200, 28)


def picture_of(box):
    return fromarray(box.render())


def test_a_saved_font_reloads_and_a_broken_save_keeps_the_old_one(game, gl):
    game.write("a.ttf", ROBOTO)
    game.scene(WRITER)
    box = game.open()
    before = picture_of(box)
    game.write("a.ttf", BOLD[:9000])
    assert "cut short" in str(box.reload())
    assert picture_of(box) == before
    game.write("a.ttf", BOLD)
    assert "a.ttf: font changed" in str(box.reload())
    assert picture_of(box) != before


@pytest.mark.parametrize(
    ("data", "words"),
    [(None, "found no"), (b"", "not a font"), (ROBOTO[:5], "cut short"), (ROBOTO[:4] + bytes(999), "export it again")],
    ids=["missing", "empty", "cut", "zeros"],
)
def test_a_bad_font_is_an_error_at_its_line_until_it_is_mended(game, gl, data, words):
    if data is not None:
        game.write("a.ttf", data)
    game.scene(WRITER)
    box = game.open()
    picture_of(box)
    (error,) = box.errors
    assert (error.line, "a.ttf" in error.message, words in error.message) == (2, True, True)
    game.write("a.ttf", ROBOTO)
    assert box.reload().ok
    assert (drawn_bounds(picture_of(box))[0], box.errors) == (pytest.approx(99, abs=3), [])
