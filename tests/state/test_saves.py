import json
import os
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moonbox import Sandbox, ScriptError
from support.game import ROOT

PET = """
local made = 0
local SOUND = "woof"
Pet = class("Pet", Physics_Circle)
Pet.defaults = { hp = 5 }
Tail = class("Tail", Body)
Tail:HasShape("box", { "width" })
function Pet:initialize() made = made + 1; print("made") end
function Pet:Spawn()
  super.Spawn(self)
  self.tail = Tail{ pos = { 40, 100 }, width = 9, sprite = "gem.png" }:AddTag("soft"):Spawn()
  self:AddComponent(RopeJoint{ other = self.tail, length = 50 })
  local wags = 0
  self:Every(0.5, function() wags = wags + 1 end)
  self.Wags = function() return wags, made end
  self:Every(0.5, "Bark")
  Events.ListenFor(self, "Call")
  return self
end
function Pet:Bark() self.said = SOUND end
function Pet:HandleMessage(msg) self.called = msg.by or self.called end
function Pet:OnCollisionBegin() self.begins = (self.begins or 0) + 1 end
function Pet:OnCollisionEnd() self.ends = (self.ends or 0) + 1 end
function Pet:OnLoad() self.loads = (self.loads or 0) + 1 end
"""
SCENE = """
ground = Physics_Rectangle{ y = -50, width = 9000, height = 100, body_type = "static" }:Spawn()
pet = Pet{ x = math.random(3), y = 100 }:Spawn()
function string.shout(text) return text:upper() end
function Entity:Twice() return 2 * self:GetID() end
"""


@pytest.fixture
def box(game):
    game.write("entities/Pet.lua", PET)
    game.scene(SCENE)
    box = game.open()
    box.step(100)
    return box


@pytest.fixture
def path(game):
    return game.root / "world.json"


@pytest.fixture
def reopened(game, box, path):
    """Saves the box, and loads that in another that has begun differently."""

    def reopen():
        box.save(path)
        other = game.open(seed=9)
        other.eval("ball(0, 0, 1); Sim.Step(7)")
        other.load(path)
        return other

    return reopen


def test_a_world_goes_on_with_its_closures_timers_listeners_and_contacts(box, reopened, capsys):
    box.eval("Events.Emit('Call', { by = 'queue' }); CreateWorld{ gravity = { 1, 2 } }; Camera.Follow(pet)")
    other = reopened()
    assert capsys.readouterr().out == "made\n"  # by the other's own scene, and not again
    assert other.eval("math.random(1e9)") == box.eval("math.random(1e9)")
    other.step(50)
    assert other.eval("pet.Wags()") == (5, 1)
    assert other.eval("pet.called, pet.loads, pet.begins, pet.ends") == ("queue", 1, box.eval("pet.begins"), None)
    assert other.eval("('a'):shout(), pet:Twice(), pet.tail:GetWidth(), pet.tail:HasTag('soft')") == ("A", 4, 9, True)
    assert other.eval("Sim.Tick(), Entities.Count(), Worlds[2]:GetGravity()") == (150, 3, 1, 2)
    other.eval("pet.tail:SetBodyType('static'):SetPos(0, 900); Sim.Step(200); close(y_of(pet), 850, 10)")
    assert other.eval("pet.ends == pet.begins, Pet():Spawn():GetID(), select(2, pet.Wags())") == (True, 4, 2)
    assert other.errors == []


def test_any_value_comes_back_as_it_was(box, reopened):
    box.eval(r"""
        local shared, gone, chain = {}, Entity{ name = "gone" }, nil
        gone:Remove()
        for i = 1, 5000 do chain = { chain } end
        local Point = class("Point")
        function Point:__len() return 7 end
        pet.bag = {
          1, 2.0, -0.0, 0.1, 1e300, -1/0, math.mininteger, "\0\255é", false, a = shared, b = shared, nan = 0/0,
          ["$class"] = "x", [2.5] = "half", [pet] = "me", [true] = "yes", [{ 1 }] = "table", gone = gone, chain = chain,
          floor = math.floor, method = Body.GetMass, kind = Pet, point = Point(), query = Query(Pet):Where("hp > 1"),
          loaded = load("return 3"), timer = Timers.After(1, print), picture = LoadSprite("gem.png"),
          default = setmetatable({}, { __index = function(_, key) return key end }),
        }
        pet.bag.me = pet.bag
    """)
    reopened().eval(r"""
        local bag, depth = pet.bag, 0
        assert(math.type(bag[1]) == "integer" and math.type(bag[2]) == "float" and 1 / bag[3] < 0 and bag[4] == 0.1)
        assert(bag[5] == 1e300 and bag[6] == -1/0 and bag[7] == math.mininteger and bag[8] == "\0\255é")
        assert(bag[9] == false and bag.a == bag.b and bag.me == bag and bag.nan ~= bag.nan and bag["$class"] == "x")
        assert(bag[2.5] == "half" and bag[pet] == "me" and bag[true] == "yes" and bag.floor == math.floor)
        assert(not bag.gone:IsValid() and bag.gone:GetName() == "gone" and bag.method == Body.GetMass)
        assert(bag.kind == Pet and #bag.point == 7 and bag.query:First() == pet and bag.loaded() == 3)
        assert(bag.timer:IsValid() and bag.picture == pet.tail.sprite and bag.default.key == "key")
        while bag.chain do bag.chain, depth = bag.chain[1], depth + 1 end
        same(depth, 5000)
    """)


def test_globals_typed_at_the_repl_are_left_alone(box, path):
    box.eval("mine = coroutine.create(print); old = pet")
    box.save(path)
    box.eval("mine = 2; ground = nil")
    box.load(path)
    assert box.eval("mine, ground:GetID(), old:IsValid(), pet:IsValid()") == (2, 1, False, True)


@pytest.mark.parametrize(
    "value", ["coroutine.create(print)", "coroutine.wrap(print)", "('a'):gmatch('a')", "pairs({ 1 })"]
)
def test_what_cannot_be_stored_is_named_and_nothing_is_written(box, path, value):
    box.eval(f"pet.brain = {{ plan = {value} }}")
    with pytest.raises(ScriptError, match=r"Pet #2, field brain\.plan is a"):
        box.save(path)
    assert not path.exists()
    assert len(box.state_hash()) == 64


def test_a_save_opens_after_its_classes_were_edited_and_says_what_changed(game, box, path, capsys):
    box.save(path)
    game.edit("entities/Pet.lua", '"woof"', '"yap"')
    game.edit("entities/Pet.lua", "function Pet:HandleMessage", "\n\nfunction Pet:Ignore")
    game.edit("entities/Pet.lua", "hp = 5", "hp = 6")
    game.scene("")
    other = game.open()
    other.load(path)
    other.step(30)
    assert other.eval("pet.said, pet.hp, pet.Ignore ~= nil, Entities.Count(), pet.Wags()") == ("yap", 6, True, 3, 4, 1)
    assert "HandleMessage deleted" in capsys.readouterr().err
    assert other.reload().changed == []


def test_a_loaded_world_reloads_and_saves_again(game, reopened, path):
    other = reopened()
    x = other.eval("x_of(pet)")
    game.edit("scripts/main.lua", "pet = Pet{", "Entity{ x = math.random(3) }\npet = Pet{ mass = 7,")
    game.edit("entities/Pet.lua", "local wags = 0", "\nlocal wags = 100")
    assert other.reload().ok
    other.save(path)
    other.load(path)
    assert other.eval("x_of(pet), pet.mass, Entities.Count(), pet.Wags()") == (x, 7, 4, 3, 1)


def test_a_resting_pyramid_stays(game, path):
    game.scene("""
        Physics_Rectangle{ y = -50, width = 9000, height = 100, body_type = "static" }:Spawn()
        for row = 0, 19 do
          for column = 0, 19 - row do Physics_Rectangle{ x = column * 33 + row * 16.5, y = 16 + 32 * row }:Spawn() end
        end""")
    box = game.open()
    box.step(600)
    before = box.query(select=["x", "y"])
    box.save(path)
    box.load(path)
    for _ in range(12):
        box.step(10)
        moves = zip(before, box.query(select=["x", "y"]), strict=True)
        assert max(abs(a["x"] - b["x"]) + abs(a["y"] - b["y"]) for a, b in moves) < 1


def test_a_ball_about_to_land_still_bounces_and_a_waiting_force_still_acts(game, path):
    box = game.open()
    box.eval("floor(); ball(0, 11, 10, { restitution = 1 }); ball(500, 900, 5, { mass = 1 }); Sim.Step(1)")
    box.eval("Entities.Get(2):SetVelocity(0, -200); Entities.Get(3):ApplyForce(600, 0)")
    box.save(path)
    box.load(path)
    box.step(2)
    [_, bouncer, pushed] = box.query()
    assert (bouncer["vy"] > 150, pushed["vx"]) == (True, pytest.approx(10))


def whole_numbers(text):
    return json.loads(text, parse_float=lambda word: int(float(word)) if float(word).is_integer() else float(word))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: json.dumps(whole_numbers(text), sort_keys=True, indent=1).encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_reformatted_save_loads_the_same(game, box, path, rewrite):
    box.eval("Pet.OnLoad = nil; pet.bag = { 2.0, 1 << 60, 'é' }")
    box.save(path)
    path.write_bytes(rewrite(path.read_text(encoding="utf-8")))
    other = game.open()
    other.load(path)
    assert other.state_hash() == box.state_hash()


def changing(old, new):
    def change(text):
        assert old in text
        return text.replace(old, new)

    return change


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda _: '{"name": "a package"}', "not a moonbox save"),
        (lambda _: "\x89PNG", "not a moonbox save"),
        (lambda _: "[" * 10**6, "nested"),
        (changing('"version": 1', '"version": 99'), "version 99"),
        (changing('"width": 9000', '"width": -3'), "width needs a positive number"),
        (changing('"body_type": "static"', '"body_type": "soft"'), "body_type needs"),
        (changing('"y": -50', '"y": {"$float": "nan"}'), "NaN"),
        (changing('"y": -50', '"y": "low"'), "damaged"),
        (changing('"id": 3', '"id": 2'), "the id 2"),
        (changing('"kind": "box"', '"kind": "blob"'), "damaged"),
        (changing('"hp": 5', '"hp": {"$record": "#1"}'), "engine's records"),
        (changing('"hp": 5', '"hp": {"$moonbox": "io.open"}'), "io.open"),
        (changing('"hp": 5', '"hp": {"$table": [], "metatable": {"__gc": true}}'), "__gc"),
        (changing('"@entities/Pet.lua"', '"@../Pet.lua"'), "no file of a project"),
        (changing("sprites/gem.png", "sprites/none.png"), "none.png"),
        (changing('"records": [', '"records": [5, '), "damaged"),
        (changing('"tick": 100', '"tick": 1' + "0" * 30), "64 bits"),
    ],
)
def test_a_bad_save_is_refused_by_name_and_cause_and_the_world_stays(game, box, path, spoil, says):
    box.save(path)
    path.write_text(spoil(path.read_text(encoding="utf-8")), encoding="utf-8")
    twin = game.open()
    twin.step(100)
    with pytest.raises(ScriptError, match=r"world\.json") as caught:
        box.load(path)
    assert says in str(caught.value)
    box.step(30)
    twin.step(30)
    assert box.state_hash() == twin.state_hash()


def test_a_save_that_needs_a_missing_class_is_refused(game, box, path):
    box.save(path)
    (game.root / "entities/Pet.lua").unlink()
    game.scene("")
    with pytest.raises(ScriptError, match=r"world\.json.*class Pet \(entities/Pet\.lua\)"):
        game.open().load(path)


def test_a_full_disk_leaves_the_old_save(box, path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    box.save(path)
    before = path.read_bytes(), sorted(path.parent.iterdir())
    box.step(5)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(ScriptError, match=r"world\.json: no space"):
        box.save(path)
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == before


def test_scripts_save_inside_their_project_and_over_nothing_else(game, lua):
    game.write("data.json", '{"precious": true}')
    (game.root / "out").symlink_to(game.root.parent)
    lua("""
        for _, path in ipairs{ "../a.json", "/tmp/a.json", "out/a.json", "scripts/main.lua", "data.json" } do
          raises(function() Sim.Save(path) end, "Sim.Save", path)
        end
        raises(function() Sim.Load("none.json") end, "none.json", "no such file")
        Sim.Save("saves/a.json")
        Sim.Save("saves/a.json")
    """)


def test_from_a_hook_saving_and_loading_wait_for_the_ticks_end(game):
    game.scene("""
        Timers.After(0.5, function() Sim.Save("a.json"); late = "in the same tick" end)
        Timers.After(1, function() late = Input.IsDown("q") or Sim.Load("a.json") or Input.Press("q") end)
        Timers.After(1.5, function() Sim.Load("none.json") end)
    """)
    box = game.open()
    box.step(61)
    assert box.eval("Sim.Tick(), late") == (31, "in the same tick")
    box.step(60)
    assert [(error.line, "none.json" in error.message) for error in box.errors] == [(4, True)]


@pytest.mark.parametrize("scene", sorted(path.name for path in (ROOT / "scripts").glob("*.lua")))
def test_each_bundled_scene_is_saved_in_play_and_goes_on_in_new_processes(game, path, scene):
    with Sandbox(ROOT / "scripts" / scene) as box:
        box.eval("Input.Press('right'); Sim.Step(100); Input.Release('right'); Sim.Step(1)")
        box.save(path)
        saved = box.state_hash()
        box.step(5)
        expected = box.query(select=["id", "x", "y"])
    words = ("run", ROOT / "scripts" / scene, "--headless", "--load", path, "--json", "--ticks")
    assert game.run(*words, 0, "--eval", "Sim.Hash()").stdout == f'"{saved}"\n'
    rows = json.loads(game.run(*words, 5).stdout)
    assert [[row[key] for key in ("id", "x", "y")] for row in rows] == [
        pytest.approx(list(row.values()), abs=8) for row in expected
    ]
    first, second = (game.run(*words, 120, "--eval", "Sim.Hash()") for _ in range(2))
    assert (first.returncode, first.stdout) == (0, second.stdout)


def test_a_version_1_save_opens(game, box):
    shutil.copy(ROOT / "tests/formats/save-1.json", game.root)
    box.eval("Sim.Load('save-1.json'); Sim.Step(50)")
    assert box.eval("Sim.Tick(), pet.tail:GetWidth(), pet.bag, pet.Wags()") == (150, 9, [1, 2.0, "é"], 5, 1)
    assert box.eval("pet:GetComponent(RopeJoint):GetOther() == pet.tail, y_of(pet)") == (True, pytest.approx(16, abs=1))


VALUES = st.recursive(
    st.one_of(
        st.sampled_from(["true", "0/0", "1/0", "math.maxinteger", "print", "Body", "last", "function() return i end"]),
        st.integers(-(2**62), 2**62).map(str),
        st.floats(allow_nan=False, allow_infinity=False).map(repr),
        st.binary(max_size=4).map(lambda data: '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'),
    ),
    lambda inner: st.lists(inner, max_size=3).map(lambda items: "{" + ", ".join(items) + "}"),
    max_leaves=6,
)
MAKERS = st.sampled_from(
    [
        "Physics_Circle{ restitution = 0.5, velocity = { 90, 0 } }",
        "Physics_Polygon{ points = { { 0, 0 }, { 40, 0 }, { 9, 9 }, { 0, 40 } }, drag = 1 }",
        "Physics_Compound{ shapes = { { box = { width = 9 } }, { circle = { radius = 4, offset = { 9, 0 } } } } }",
        "Physics_Rectangle{ sensor = true, body_type = 'static', sprite = 'crate.png', OnCollisionBegin = print }",
        "PlayerClient{ group = 'heroes' }",
    ]
)
EXTRAS = st.sampled_from(
    [
        "",
        "e:Remove()",
        "e:AddComponent(SpringJoint{ other = last:IsValid() and last or nil, break_force = 1e5 })",
        "e:AddComponent(CircleCollider2DComponent{ radius = 3 })",
        "e:Every(0.1, function(self) self.n = math.random(9) + i end)",
        "e.peer, last.peer = last, e; Events.Send(e, 'Hi', { e })",
    ]
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(entities=st.lists(st.tuples(MAKERS, VALUES, EXTRAS), max_size=5), ticks=st.integers(0, 40))
def test_any_world_loads_to_the_same_hash_and_saves_to_the_same_bytes(game, path, entities, ticks):
    game.scene(
        "local last, i = Physics_Rectangle{ y = -50, width = 900, body_type = 'static' }:Spawn(), 0\n"
        + "".join(
            f"do local e = {make}:SetPos(i * 20, 9):Spawn(); e.value = {value}; {extra} i, last = i + 1, e end\n"
            for make, value, extra in entities
        )
    )
    with Sandbox(game.root) as box, Sandbox(game.root, seed=1) as other:
        box.step(ticks)
        box.save(path)
        written = path.read_bytes()
        other.load(path)
        other.save(path)
        assert (other.state_hash(), path.read_bytes()) == (box.state_hash(), written)
        box.load(path)
        box.step(20)
        other.step(20)
        assert (box.state_hash(), box.errors) == (other.state_hash(), [])


def test_a_save_made_after_a_live_edit_has_nothing_to_catch_up_with(game, capsys):
    game.write("entities/Rock.lua", 'Rock = class("Rock", Physics_Circle)\nRock.defaults = { hp = 1 }')
    game.scene("Rock():Spawn()")
    box = game.open()
    game.edit("entities/Rock.lua", "hp = 1", "hp = 2")
    assert box.reload().ok
    box._simulation.ask("reload.stage.prepare")  # as the watcher does
    box.save(game.root / "a.json")
    box.load(game.root / "a.json")
    assert capsys.readouterr().err == ""
    assert game.run("run", "--load", "a.json", "--headless", "--ticks", 1).stderr == ""
