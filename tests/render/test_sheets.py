"""Sheets, and the animations that play them."""

import json

import numpy as np
import pytest
from PIL import Image

from moonbox import ScriptError
from support.pixels import BACKGROUND, BLUE, GREEN, RED, WHITE, at, colors, drawn_bounds

COLORS = [RED, GREEN, BLUE, WHITE]
WALKER = """
    hero = Entity { pos = { 640, 360 } }:Spawn()
    legs = hero:AddComponent(AnimationComponent { sheet = LoadSheet("strip.png", 8, 8), clips = {
      walk = { frames = { 1, 2, 3 }, fps = 10 }, die = { frames = { 4, 3 }, fps = 20, loop = false },
    } })
    legs:Play("walk")
"""
TAGGED = 'hero = Entity():Spawn(); legs = hero:AddComponent(AnimationComponent { sheet = LoadSheet("hero.json") })'


def paint(game, fills=COLORS, margin=0, spacing=0):
    strip = Image.new("RGB", (2 * margin + len(fills) * (8 + spacing) - spacing, 8 + 2 * margin), "magenta")
    for index, fill in enumerate(fills):
        strip.paste(Image.new("RGB", (8, 8), fill), (margin + index * (8 + spacing), margin))
    strip.save(game.root / "strip.png")


def export(game, tags=(), as_hash=False, **each):
    frames = [{"frame": {"x": 8 * index, "y": 0, "w": 8, "h": 8}, "duration": 50, **each} for index in range(4)]
    frames = {f"hero {9 + index}.ase": frame for index, frame in enumerate(frames)} if as_hash else frames
    game.write("hero.json", json.dumps({"frames": frames, "meta": {"image": "strip.png", "frameTags": list(tags)}}))


def picture(box):
    return Image.fromarray(box.render())


def frames_shown(box, count, ticks):
    return box.eval(
        f"local seen = {{}}; for i = 1, {count} do seen[i] = legs:GetFrame(); Sim.Step({ticks}) end return seen"
    )


@pytest.fixture(autouse=True)
def strip(game):
    paint(game)


@pytest.mark.usefixtures("gl")
class TestDrawn:
    def test_a_frame_shows_nothing_of_its_neighbours_at_any_scale(self, game):
        paint(game, margin=2, spacing=1)
        box = game.open()
        box.eval('sheet = LoadSheet("strip.png", 8, 8, { margin = 2, spacing = 1 })')
        box.eval("e = Entity { pos = { 640.3, 360.6 }, sprite = sheet:Frame(3) }:Spawn()")
        for scale in (0.2, 0.7, 1, 9.3):
            box.eval(f"e:SetScale({scale})")
            assert colors(picture(box)) == {BLUE, BACKGROUND}

    def test_a_trimmed_frame_keeps_its_place(self, game):
        export(game, sourceSize={"w": 20, "h": 20}, spriteSourceSize={"x": 1, "y": 2, "w": 8, "h": 8})
        box = game.open()
        box.eval('Entity { pos = { 10, 10 }, sprite = LoadSheet("hero.json"):Frame(2) }:Spawn()')
        assert drawn_bounds(picture(box)) == (1, 10, 9, 18)

    def test_an_animation_is_drawn_without_new_pieces_and_follows_its_picture(self, game):
        game.scene(WALKER + 'Entity { pos = { 9, 9 }, layer = -1, sprite = "crate.png" }:Spawn()')
        box = game.open()
        pieces = box._simulation.frame().pieces
        for color in [RED, GREEN, BLUE, RED, GREEN]:
            assert at(picture(box), 640, 360) == color
            box.step(6)
        assert box._simulation.frame().pieces is pieces
        box.eval("Physics_Circle():Spawn()")
        assert at(picture(box), 640, 360) == BLUE
        paint(game, COLORS[::-1])
        assert box.reload().ok
        assert at(picture(box), 640, 360) == GREEN


class TestPlaying:
    def test_a_clip_loops_and_is_not_restarted_while_it_plays(self, game):
        game.scene(WALKER + 'Timers.Every(0.02, function() legs:Play("walk") end)')
        assert frames_shown(game.open(), 24, 1) == np.repeat([1, 2, 3, 1], 6).tolist()

    def test_a_clip_that_does_not_loop_ends_once_on_its_last_frame(self, lua):
        lua(
            WALKER
            + """
            local ends = {}
            function hero:HandleMessage(msg) ends[#ends + 1] = msg.type .. " " .. msg.clip .. " " .. Sim.Tick() end
            legs:Play("die")
            Sim.Step(20)
            same(table.concat(ends), "AnimationEnded die 6")
            assert(legs:GetClip() == "die" and legs:GetFrame() == 3 and not legs:IsPlaying())
            same(legs:Play("die"):GetFrame(), 4)
        """
        )

    def test_it_stands_still_in_a_paused_world(self, game):
        game.scene(WALKER + "Worlds[1]:SetPaused(true)")
        assert frames_shown(game.open(), 3, 6) == [1, 1, 1]

    @pytest.mark.parametrize(
        ("tag", "expected"),
        [
            ({"direction": "forward"}, [2, 3, 4, 2, 3, 4, 2]),
            ({"direction": "reverse"}, [4, 3, 2, 4, 3, 2, 4]),
            ({"direction": "pingpong"}, [2, 3, 4, 3, 2, 3, 4]),
            ({"direction": "pingpong_reverse", "repeat": "2"}, [4, 3, 2, 3, 4, 4, 4]),
            ({"repeat": "1"}, [2, 3, 4, 4, 4, 4, 4]),
        ],
    )
    def test_a_tag_is_a_clip(self, game, tag, expected):
        export(game, [{"name": "run", "from": 1, "to": 3, **tag}], as_hash=True)
        game.scene(TAGGED + '; legs:Play("run")')
        assert frames_shown(game.open(), 7, 3) == expected

    def test_a_save_and_stop_keep_its_place(self, game):
        game.scene(WALKER)
        box, other = game.open(), game.open()
        box.eval('Sim.Step(8); Sim.Play(); Sim.Save("s.json")')
        expected = frames_shown(box, 12, 1)
        other.eval('Sim.Load("s.json")')
        box.eval("Sim.Stop()")
        assert frames_shown(other, 12, 1) == frames_shown(box, 12, 1) == expected


class TestEdits:
    def test_an_edited_clip_plays_on(self, game):
        game.scene(WALKER)
        box = game.open()
        box.step(6)
        game.edit("scripts/main.lua", "1, 2, 3", "1, 4")
        assert box.reload().ok
        assert frames_shown(box, 3, 6) == [4, 1, 4]

    def test_a_clip_that_is_renamed_as_it_plays_is_an_error_only_if_the_script_plays_no_other(self, game):
        game.scene(WALKER + 'function hero:Think() legs:Play("die") end')
        box = game.open()
        box.step(2)
        game.edit("scripts/main.lua", "die =", "fall =")
        game.edit("scripts/main.lua", '"die"', '"fall"')
        assert box.reload().ok
        box.step(2)
        assert (box.errors, box.eval("legs:GetClip()")) == ([], "fall")
        box.eval('hero.Think = function() end legs:Play("walk"):Play("fall")')
        game.edit("scripts/main.lua", "fall =", "drop =")
        assert box.reload().ok
        box.step(2)
        assert ['no clip "fall"' in str(error) for error in box.errors] == [True]

    def test_a_script_may_name_a_tag_before_it_is_exported(self, game):
        export(game, [{"name": "run", "from": 0, "to": 1}])
        game.scene(TAGGED + '; legs:Play("run")')
        box = game.open()
        game.edit("scripts/main.lua", '"run"', '"walk"')
        assert not box.reload().ok
        export(game, [{"name": "walk", "from": 2, "to": 3}], duration=100)
        assert "hero.json: sheet changed" in str(box.reload())
        assert frames_shown(box, 3, 6) == [3, 4, 3]

    def test_a_damaged_export_changes_nothing(self, game):
        export(game)
        game.scene(TAGGED)
        box = game.open()
        game.write("hero.json", '{ "frames": [\n')
        assert "hero.json" in str(box.reload()) and box.eval("legs.sheet:Count()") == 4

    def test_a_picture_that_loses_frames_leaves_those_in_use(self, game):
        game.scene(WALKER)
        box = game.open()
        paint(game, COLORS[:2])
        assert box.reload().ok
        assert (box.eval("legs.sheet:Count()"), frames_shown(box, 3, 6), box.errors) == (2, [1, 2, 3], [])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('LoadSheet("strip.png", 7, 8)', '"strip.png", which is 32×8, into frames of 7×8'),
        ('LoadSheet("strip.png")', "the size of a frame"),
        ('LoadSheet("stirp.png", 8, 8)', "Did you mean strip.png"),
        ('LoadSheet("strip.png", 8, 8):Frame(5)', '"strip.png", from 1 to 4, got 5'),
        (WALKER + 'legs:Play("wlak")', "Its clips are: die, walk"),
        (WALKER.replace("4, 3", "4, 9"), 'clip "die" needs a frame of "strip.png", from 1 to 4, got 9'),
        (
            WALKER + "legs:SetClips { a = { frames = { 9 } } }",
            'clip "a" needs a frame of "strip.png", from 1 to 4, got 9',
        ),
        (WALKER.replace("fps = 20", "fsp = 20"), "fps"),
        ("Entity():AddComponent(AnimationComponent {})", "needs a sheet"),
    ],
)
def test_a_bad_call_says_what_to_do(game, code, message):
    with pytest.raises(ScriptError, match=message):
        game.open().eval(code)


def test_a_bad_export_is_refused_by_name(game):
    box = game.open()
    frame = {"frame": {"x": 0, "y": 0, "w": 8, "h": 8}}
    meta = {"image": "strip.png"}
    for bad in [
        [],
        {"frames": [frame]},
        {"frames": [], "meta": meta},
        {"frames": [frame], "meta": {"image": "hero.json"}},
        {"frames": [frame], "meta": {"image": "../../gone.png"}},
        {"frames": [{**frame, "duration": 0}], "meta": meta},
        {"frames": [{**frame, "sourceSize": {"w": 60000, "h": 60000}}], "meta": meta},
        {"frames": [{"frame": {"x": 30, "y": 0, "w": 8, "h": 8}}], "meta": meta},
        {"frames": [frame], "meta": {**meta, "frameTags": [{"name": "a", "from": 0, "to": 1}]}},
        {"frames": [frame], "meta": {**meta, "frameTags": [{"name": "a", "from": 0, "to": 0, "repeat": 1e999}]}},
    ]:
        game.write("hero.json", json.dumps(bad))
        with pytest.raises(ScriptError, match=r'LoadSheet cannot \w+ "hero\.json"'):
            box.eval('LoadSheet("hero.json")')
