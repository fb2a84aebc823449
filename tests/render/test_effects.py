"""Particles and trails, read from the frames that they are in."""

import json
import math

import numpy as np
import pytest
from PIL.Image import fromarray

from moonbox import ScriptError
from support.pixels import BACKGROUND, GREEN, RED, at, drawn_bounds

BUSY = """
    ball = Physics_Circle { pos = { 100, 100 }, velocity = { 60, 0 }, gravity_scale = 0 }:Spawn()
    sparks = ParticleComponent { rate = 200, life = { 0.2, 1 }, sprite = "gem.png", color = { "#f00", "#00f" } }
    ball:AddComponent(sparks)
    ball:AddComponent(TrailComponent { seconds = 0.5 })
    ball:Every(0.25, function() sparks:Burst(9):SetSpread(Sim.Tick() % 4) end)
"""


def emitter(game, settings, then=""):
    game.scene(f"e = Entity():Spawn() p = ParticleComponent {{ {settings} }} e:AddComponent(p) {then}")
    return game.open()


def runs(box, blend=1.0):
    assert box.errors == []
    return box._simulation.frame(blend).runs


def poses(box, blend=1.0):
    return np.concatenate([np.zeros((0, 3)), *(run.poses for run in runs(box, blend))])


def shown(box):
    return [(run.pieces.tobytes(), run.poses.tolist()) for run in runs(box)]


class TestParticles:
    def test_they_fly_as_thrown_things_do(self, game):
        box = emitter(game, "speed = 100, direction = 0, spread = 0, gravity = -200", "e:SetPos(5, 7) p:Burst(1)")
        box.step(31)
        assert poses(box, 0)[0, :2] == pytest.approx((5 + 50, 7 - 25))

    def test_drag_ends_at_the_speed_where_it_balances_gravity(self, game):
        box = emitter(game, "life = 9, drag = 20, gravity = { 0, -200 }", "p:Burst(1)")
        box.step(60)
        assert (poses(box) - poses(box, 0))[0, :2] * 60 == pytest.approx((0, -10), abs=1e-3)

    def test_a_burst_fills_its_fan_and_its_range_of_speeds(self, game):
        box = emitter(game, "life = 2, speed = { 50, 100 }, spread = 1", "e:SetAngle(-1) p:Burst(2000)")
        box.step(60)
        x, y, _ = poses(box).T
        speeds, headings = np.hypot(x, y), np.arctan2(y, x) - (math.pi / 2 - 1)
        assert np.quantile(speeds, [0, 0.5, 1]) == pytest.approx([50, 75, 100], abs=2)
        assert np.quantile(headings, [0, 0.5, 1]) == pytest.approx([-0.5, 0, 0.5], abs=0.04)
        assert abs(np.corrcoef(speeds, headings)[0, 1]) < 0.1

    @pytest.mark.parametrize("rate", [7, 500])
    def test_a_stream_lies_evenly_along_its_emitters_way(self, game, rate):
        box = emitter(game, f"rate = {rate}, speed = 0", "e:AddComponent(PhysicsComponent { velocity = { 700, 0 } })")
        box.step(200)
        x = poses(box)[:, 0]
        assert len(x) == pytest.approx(rate, abs=1)
        assert np.diff(x) == pytest.approx(700 / rate)

    def test_colour_size_and_sprite_change_through_a_life(self, game):
        looks = 'color = { "#f00", "#0f0", "#00f" }, size = { 40, 0 }, sprite = { "coin.png", "gem.png" }'
        box = emitter(game, looks, "p:Burst(1)")
        box.step(15)
        early = runs(box)[0].pieces[0]
        box.step(30)
        late = runs(box)[0].pieces[0]
        assert [*early["color"], *late["color"]] == pytest.approx([127.5, 127.5, 0, 255, 0, 127.5, 127.5, 255])
        assert [2 * each["geometry"].max() for each in (early, late)] == pytest.approx([30, 10])
        assert early["sprite"] != late["sprite"]

    def test_one_at_the_very_end_of_its_life_keeps_to_its_own_sprites(self, game):
        settings = 'sprite = "gem.png", rate = 12000, life = 1 / 6'
        box = emitter(game, "", f"for _ = 1, 10 do e:AddComponent(ParticleComponent {{ {settings} }}) end")
        box.step(10)
        for _ in range(10):
            box.step()
            assert len(poses(box)) == pytest.approx(20_000, abs=10)

    def test_dots_and_sprites_are_drawn_in_their_layers(self, game, gl):
        game.scene("""
            Physics_Rectangle { width = 900, height = 10, y = 100, color = "#f00", layer = 1 }:Spawn()
            for x, settings in ipairs { { size = 40 }, { size = 40, layer = 1 }, { sprite = "crate.png" } } do
              local puff = ParticleComponent(settings):SetColor(0, 255, 0)
              Entity { x = x * 100, y = 100 }:Spawn():AddComponent(puff)
              puff:Burst(1)
            end
        """)
        drawn = fromarray(game.open().render())
        assert [at(drawn, *point) for point in [(100, 100), (100, 112), (200, 100)]] == [RED, GREEN, GREEN]
        assert at(drawn, 118, 118) == BACKGROUND != at(drawn, 300, 112)

    @pytest.mark.parametrize(
        "ending",
        [
            "p:Burst(5) e:Remove()",
            "function e:OnRemove() p:Burst(5) end e:Remove()",
            "e:RemoveComponent(p) local other = Entity() other:AddComponent(p) p:Burst(5) other:Spawn():Remove()",
        ],
    )
    def test_they_outlive_their_entity_and_leave_nothing_behind(self, game, ending):
        box = emitter(game, "")
        box.eval(ending)
        box.step(50)
        assert len(poses(box)) == 5
        box.step(20)
        assert runs(box) == []

    def test_they_take_none_of_the_scripts_random_numbers(self, game):
        boxes = [emitter(game, "rate = 0"), emitter(game, "rate = 99", "p:Burst(9)")]
        for box in boxes:
            box.step(9)
            runs(box)
        assert boxes[0].eval("math.random()") == boxes[1].eval("math.random()")

    def test_past_the_limit_the_oldest_are_not_drawn(self, game):
        box = emitter(game, "speed = 0", "p:Burst(90000)")
        box.step()
        box.eval("e:SetPos(9, 0) p:Burst(90000)")
        assert np.unique(poses(box)[:, 0], return_counts=True)[1].tolist() == [10_000, 90_000]

    def test_an_edit_reaches_new_particles_and_spares_the_old(self, game):
        box = emitter(game, 'rate = 60, color = "#f00"')
        box.step(10)
        game.edit("scripts/main.lua", "#f00", "#0f0")
        assert box.reload().ok
        box.step(3)
        assert runs(box)[0].pieces["color"][:, 1].tolist() == [0] * 10 + [255] * 3

    def test_a_reload_tells_of_settings_and_not_of_the_burst_that_the_scene_made(self, game):
        box = emitter(game, "drag = 1", "p:Burst(5)")
        game.edit("scripts/main.lua", "1 } e:AddComponent(p) p:Burst(5)", "2 } e:AddComponent(p) p:Burst(6)")
        assert str(box.reload()) == "scripts/main.lua: drag 1 → 2 on Entity #1"


class TestTrails:
    @pytest.mark.parametrize("width", [2, 10])
    def test_it_reaches_back_so_many_seconds_and_fades(self, game, gl, width):
        game.scene(f"""
            e = Entity {{ y = 100 }}:Spawn()
            e:AddComponent(PhysicsComponent {{ velocity = {{ 300, 0 }} }})
            e:AddComponent(TrailComponent {{ seconds = 1, color = "#0f0", width = {width} }})
        """)
        box = game.open()
        box.step(180)
        drawn = fromarray(box.render())
        assert drawn_bounds(drawn) == pytest.approx((600, 100 - width / 2, 900, 100 + width / 2), abs=1)
        greens = [at(drawn, x, 100)[1] for x in range(602, 900, 5)]
        assert (greens == sorted(greens), greens[0] < 50, greens[-1]) == (True, True, 255)

    def test_it_ends_where_the_frame_shows_its_entity_and_skips_a_jump(self, game):
        game.scene("""e = Physics_Circle { velocity = { 600, 0 }, gravity_scale = 0 }:Spawn()
            e:AddComponent(TrailComponent {})""")
        box = game.open()
        box.step(5)
        box.eval("e:SetPos(1000, 0)")
        box.step(5)
        (run,) = runs(box, 0.5)
        halves = run.pieces["geometry"][:, 2]
        assert (2 * halves.sum(), run.poses[-1, 0] + halves[-1]) == pytest.approx((75, 1045))


class TestState:
    def test_a_load_and_a_stop_go_on_as_unbroken_play_does(self, game):
        game.scene(BUSY)
        box = game.open()
        box.step(50)
        box.eval('Sim.Save("mid.json")')
        middle = shown(box)
        box.step(40)
        end = shown(box)
        box.eval("Sim.Stop()")
        box.step(50)
        assert shown(box) == middle
        box.step(7)
        box.eval('Sim.Load("mid.json")')
        assert shown(box) == middle != end
        box.step(40)
        assert shown(box) == end

    def test_a_seek_shows_what_that_tick_showed(self, game):
        game.scene(BUSY + " function ball:Think() self.wide = Draw.MeasureText(Sim.Tick()) end")
        box, seen = game.open(history=10), {}
        for tick in (20, 77, 130):
            box.step(tick - box.eval("Sim.Tick()"))
            seen[tick] = shown(box), box.eval("Sim.Hash()")
        for tick in (77, 20, 130):
            box.eval(f"Sim.Seek({tick})")
            assert (shown(box), box.eval("Sim.Hash()")) == seen[tick]

    def test_they_freeze_in_a_paused_world(self, game):
        game.scene(BUSY)
        box = game.open()
        box.step(50)
        before = shown(box)
        box.eval("Worlds[1]:SetPaused(true)")
        box.step(99)
        assert shown(box) == before
        assert poses(box, 0.3).tolist() == poses(box).tolist()

    def test_a_save_does_not_grow_with_time(self, game):
        game.scene(BUSY)
        box, sizes = game.open(), []
        for ticks in (300, 1500):
            box.step(ticks)
            box.save(game.root / "now.json")
            sizes.append((game.root / "now.json").stat().st_size)
        assert sizes[1] < 1.2 * sizes[0]

    @pytest.mark.parametrize(("key", "value"), [("log", ["x"]), ("look", {"life": 1}), ("path", 3), ("emitted", "")])
    def test_a_damaged_save_is_refused(self, game, key, value):
        game.scene(BUSY)
        box, path = game.open(), game.root / "now.json"
        box.step(5)
        box.save(path)
        saved = json.loads(path.read_text(), object_hook=lambda each: each | {key: value} if key in each else each)
        path.write_text(json.dumps(saved))
        with pytest.raises(ScriptError, match="makes no sense"):
            box.eval('Sim.Load("now.json")')


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("ParticleComponent { life = { 1, 99 } }", "up to 60"),
        ("ParticleComponent { rate = 1e9 }", "100000"),
        ('ParticleComponent { color = { "#f00", "red" } }', "a list of"),
        ('ParticleComponent { sprite = "none.png" }', "none.png"),
        ("ParticleComponent {}:Burst(1)", "AddComponent"),
        ("ParticleComponent {}:Burst(0 / 0)", "from 0 to 100000"),
        ("TrailComponent { seconds = 0 }", "above 0"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')
