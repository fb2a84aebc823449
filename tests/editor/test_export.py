"""What was built by hand, as Lua."""

import pytest

from moonbox.repl.console import Console
from moonbox.repl.screen import Screen
from moonbox.sim.session import Session

SCENE = """
CreateEntity(Physics_Rectangle, { name = "ground", pos = { 640, 0 }, width = 2000, body_type = "static" }):Spawn()
"""
CART = """\
Cart = class("Cart", Physics_Rectangle)
Cart.defaults = { width = 80, sprite = "crate.png", hp = 3 }
function Cart:OnSpawn()
  self.wheel = Physics_Circle { pos = { self:GetPos() } }:Spawn()
  self.wheel:AddComponent(PivotJoint { other = self })
  self:AddCircle { radius = 4 }
end
"""
WRITTEN = """\
-- Run this as a scene, or add it to one:  require "scripts.build"
local box = CreateEntity(Physics_Rectangle, { pos = { 200, 210 }, width = 200, height = 20, color = "#8fd694" }):Spawn()
local big_wheel = CreateEntity(Physics_Circle, {
  name = "big wheel", pos = { 120, 180 }, radius = 25, color = "#ef8a8a",
}):Spawn()
CreateEntity(Physics_Polygon, {
  pos = { 430, 125 }, points = { { -30, -25 }, { 30, -25 }, { 0, 25 } }, color = "#b9a0f0", body_type = "static",
}):Spawn()

box:AddComponent(PivotJoint { other = big_wheel, anchor = { 120, 180 }, rate = -2.5 })
box:AddComponent(RopeJoint {
  other = Entities.Named("ground"), anchor = { 290, 210 }, other_anchor = { 290, 10 }, collide = true,
})
"""
MOTION = 'Query():Select("class", "x", "y", "angle", "vx", "vy", "mass"):Rows()'


def do(*actions):
    return "".join(f"Tools.Do({action})\n" for action in actions)


def export(game, typed, what=""):
    """Gives the script, once it is seen to run as the world that it was written from."""
    box = game.open()
    box.eval(typed)
    reply = Console(Session(box._simulation), game.root).answer(f":export scripts/build.lua {what}", Screen())
    assert reply.ok, reply.message
    box.step(60)
    original = box.eval(MOTION)
    game.scene(SCENE + 'require "scripts.build"')
    box.reset()
    box.step(60)
    assert box.eval(MOTION) == [pytest.approx(row, abs=1) for row in original]
    return (game.root / "scripts/build.lua").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def project(game):
    game.scene(SCENE)
    game.write("entities/Cart.lua", CART)


def test_a_build_is_written_as_a_person_would_write_it(game):
    typed = do(
        '"draw", "box", 100, 200, 300, 220',
        '"draw", "circle", 120, 180, 25',
        '"draw", "polygon", 400, 100, 460, 100, 430, 150',
        '"draw", "circle", 0, 900, 5',
        '"undo"',
        '"join", 2, "pivot", 3, 120, 180, 120, 180',
        '"set", 2, "component 1", "rate", -2.5',
        '"join", 2, "rope", 1, 290, 210, 290, 10',
        '"set", 4, "entity", "body_type", "static"',
        '"set", 3, "entity", "name", "big wheel"',
    )
    assert export(game, typed) == WRITTEN


def test_a_machine_in_motion_keeps_its_lengths_its_limits_and_its_springs(game):
    typed = do(
        '"draw", "box", 100, 400, 300, 420',
        '"draw", "circle", 300, 300, 25',
        '"join", 2, "pivot", nil, 110, 410, 110, 410',
        '"set", 2, "component 1", "limits", -0.5, 0.5',
        '"join", 2, "spring", 3, 290, 410, 300, 300',
        '"join", 3, "rope", nil, 300, 300, 300, 900',
        '"set", 3, "entity", "mass", 0.5',
        '"set", 2, "entity", "mass", 1',
    )
    text = export(game, typed + "Sim.Step(12)")
    assert all(f"{key} = " in text for key in ("velocity", "length", "stiffness", "limits"))


@pytest.mark.parametrize("what", ["", "{ Entities.Get(2), Entities.Get(3) }"])
def test_what_a_class_makes_for_itself_is_not_written_twice(game, what):
    typed = do('"spawn", "Cart", 100, 100', '"set", 2, "entity", "hp", 9', '"join", 3, "rope", nil, 100, 100, 0, 300')
    lines = export(game, typed, what).splitlines()
    assert lines[1:3] == ["local cart = CreateEntity(Cart, { pos = { 100, 100 }, hp = 9 }):Spawn()", ""]
    assert lines[3].startswith("cart.wheel:AddComponent(RopeJoint")


def test_the_selection_brings_its_parts_and_what_is_joined_to_it(game):
    typed = """
        a = Physics_Compound { pos = { 0, 300 }, shapes = { { box = { width = 9 } } }, note = "é\\n\\255" }
        a:Spawn():AddTag("x"):AddCircle { radius = 7, offset = { 20, 0 } } a.Think = function() end
        b = Entity { pos = { 90, 300 }, name = "end", friend = a }:Spawn()
        b:AddComponent(RigidBody2DComponent { mass = 3 }) b:AddComponent(CircleCollider2DComponent { radius = 5 })
        b:AddComponent(SliderJoint { other = a, axis = { 0, 1 }, limits = { -9, 9 }, visible = false })
        c = Physics_Circle { pos = { 90, 100 } }:Spawn() c.shape:SetOffset(3, 4)
        local Rod = class("Rod", DistanceJoint) Rod.defaults = { collide = true }
        c:AddComponent(Rod { other = b }) Tools.Do("select", 2)
    """
    text = export(game, typed, "selected")
    assert '-- Left out of the next Physics_Compound: "Think"' in text
    assert "(DistanceJoint { other = part, collide = true }) -- for a Rod, which is no global" in text
    assert game.open().eval('Query():Tagged("x"):First().note == "é\\n\\255" and Entities.Named("end").friend ~= nil')


def test_a_chain_of_more_links_than_lua_has_locals_is_exported(game):
    links = """for i = 1, 210 do
        Tools.Do("draw", "circle", 10 * i, 9000, 4) Tools.Do("join", i + 1, "rope", i > 1 and i or nil, 10 * i, 9000, 10 * i - 10, 9000)
    end"""  # noqa: E501
    assert max(map(len, export(game, links).splitlines())) <= 120


def test_a_build_is_known_after_a_load_and_no_file_is_overwritten(game):
    typed = ":export a.lua\n" + do('"draw", "circle", 0, 99, 5') + 'Sim.Save("s.json") Sim.Load("s.json")\n'
    done = game.call("repl", ".", stdin=typed + ":export scripts/main.lua\n:export a.lua 7\n:export a.lua")
    for said in ("Nothing has been built", "will not overwrite scripts/main.lua", "needs an entity"):
        assert said in done.stderr
    assert done.stdout.startswith("Wrote 1 entity and 0 joints to a.lua.")
    assert (game.root / "scripts/main.lua").read_text() == SCENE


def test_a_save_that_is_run_as_a_scene_points_to_load(game):
    game.open().eval('Sim.Save("quicksave.json")')
    assert "moonbox run --load quicksave.json" in game.call("run", "quicksave.json").stderr
    assert game.call("run", "--load", "quicksave.json", "--headless", "--ticks", 1).returncode == 0


def test_all_of_a_scene_is_exported_without_the_parts_that_classes_make(game):
    game.write("entities/Lamp.lua", 'Lamp = class("Lamp", Entity) function Lamp:OnSpawn() self.glow = Entity() end')
    game.scene("""
        local cart = Cart { pos = { 0, 300 } }
        cart:Spawn().wheel:AddComponent(RopeJoint { other_anchor = { 0, 500 } })
        cart.trailer = Physics_Circle { pos = { 90, 300 } }:Spawn()
        cart.trailer:AddComponent(RopeJoint { other = cart })
        Lamp():Spawn()
    """)
    box, census = game.open(), 'Query():Select("class", "x", "y"):Rows()'
    assert Console(Session(box._simulation), game.root).answer(":export all.lua Query()", Screen()).ok
    text = (game.root / "all.lua").read_text()
    assert "cart.wheel:AddComponent(RopeJoint" in text
    assert "PivotJoint" not in text
    game.scene(text)
    assert game.open().eval(census) == box.eval(census)
