"""Stop and Load bring back all that a script can see, and the world goes on as it would have."""

from pathlib import Path

import pytest

from moonbox import Sandbox

PLAY = (Path(__file__).parent / "random_play.lua").read_text(encoding="utf-8")

SLAB = """
NAME = class("NAME", Body)
function NAME:initialize() super:initialize(self); self.width = 32 end
function NAME:SetWidth(width) self.width = width end
function NAME:Spawn()
  super:Spawn(self)
  self.shape = self:AddBox{ width = self.width, height = 10 }
  return self
end
"""


def restorer(game, box, way):
    """Notes the world, and gives a function that brings it back."""
    if way == "stop":
        box.eval("Sim.Play()")
        return lambda: box.eval("Sim.Stop()")
    box.save(game.root / "kept.json")
    return lambda: box.load(game.root / "kept.json")


WAYS = pytest.mark.parametrize("way", ["stop", "load"])


@WAYS
@pytest.mark.parametrize("seed", range(8))
def test_random_play_goes_on_after_a_restore_as_it_did_unbroken(game, way, seed):
    game.scene(PLAY)
    box = game.open(seed=seed)
    box.eval("Play(50)")
    digest, seen = box.state_hash(), box.eval("Observe()")
    assert len(seen) > 500
    restore = restorer(game, box, way)
    later = box.eval("Play(6) return Observe()")
    restore()
    assert box.state_hash() == digest
    assert box.eval("Observe()") == pytest.approx(seen, abs=1e-9)
    assert box.eval("Play(6) return Observe()") == pytest.approx(later, abs=0.5)
    assert box.errors == []


@WAYS
def test_a_character_keeps_its_ground_and_the_drift_of_a_platform_that_it_has_left(game, way):
    game.scene("""
        Physics_Rectangle{ width = 2000, body_type = "kinematic", velocity = { 200, 0 } }:Spawn()
        hero = Physics_Character{ pos = { 0, 40 } }:Spawn()
    """)
    box = game.open()
    box.step(60)
    restorer(game, box, way)()
    assert box.eval("hero:Jump()")
    box.step(5)
    restorer(game, box, way)()
    assert box.eval("for _ = 1, 20 do hero:Move(0); Sim.Step(1) end return (hero:GetVelocity())") == pytest.approx(200)


@WAYS
def test_a_collider_and_its_shape_have_one_truth(game, way):
    game.scene("""
        e = Entity()
        e:AddComponent(RigidBody2DComponent{})
        collider = e:AddComponent(BoxCollider2DComponent{})
        collider.shape:SetWidth(50):SetFriction(0.25)
        collider:SetDensity(2)
    """)
    box = game.open()
    restorer(game, box, way)()
    asked = "collider.half_extents, collider.friction, collider.density"
    assert box.eval(f"collider.shape:GetWidth(), {asked}") == (50, [25, 16], 0.25, 2)
    assert box.eval(f"e:RemoveComponent(collider) return {asked}") == ([25, 16], 0.25, 2)


def test_a_voice_from_a_save_can_be_stopped(game):
    game.scene('music = Sound.Play("coin.wav")')
    box = game.open()
    restorer(game, box, "load")()
    assert box.eval("return pcall(music.Stop, music)") is True


@pytest.mark.parametrize("name", ["Slab", "Physics_Rectangle"])
def test_a_subclass_of_body_may_make_its_shape_in_spawn_and_keep_it_in_self_shape(game, name):
    game.write(f"entities/{name}.lua", SLAB.replace("NAME", name))
    game.scene(f"""
        moonbox.Physics_Rectangle{{ pos = {{ 0, -16 }}, width = 500, body_type = "static" }}:Spawn()
        slab = CreateEntity({name})
        slab:SetPos(0, 50); slab:SetWidth(80); slab:Spawn()
    """)
    box = game.open()
    box.step(90)
    asked = "slab.shape:GetWidth(), #slab:GetShapes(), slab.shape == slab:GetShapes()[1], y_of(slab)"
    assert box.eval(asked) == (80, 1, True, pytest.approx(5, abs=0.6))
    restorer(game, box, "load")()
    game.edit("scripts/main.lua", "SetWidth(80)", "SetWidth(90)")
    assert box.reload().ok
    assert box.eval(asked) == (90, 1, True, pytest.approx(5, abs=0.6))
    box.eval("slab:Rebuild()")
    assert box.eval(asked) == (32, 1, True, pytest.approx(5, abs=0.6))


def test_a_key_that_nothing_declares_is_found(game):
    game.write("host/moonbox/lua/init.lua", "")  # a checkout, whose built-in classes are its own
    game.write(
        "entities/Entity.lua",
        """
        local records = require "engine.entities.records"
        require("engine.core.state").stray = records.new(records.ENTITY, {}, { drift = 1 }).object
        Entity = class("Entity")
    """,
    )
    with Sandbox(game.root) as box:
        assert box._simulation.ask("state.facts.undeclared") == [["entity.drift", "state.stray"]]
