"""The engine takes shortcuts for crowds, sleepers and spent bodies. None of them may show."""

import pytest

from moonbox import ScriptError


@pytest.mark.parametrize("count", [3, 300])
def test_a_crowd_is_placed_and_pushed_as_a_few_are(lua, count):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        local wall, idler, all = floor(), ball(-500, 500, 4, {{ velocity = {{ 60, 0 }} }}), {{}}
        for i = 1, {count} do all[i] = ball(i * 20, 100, 4, {{ mass = 2, rotinertia = 5 }}) end
        Sim.Step(1)
        wall:SetPos(0, -150)
        for i, each in ipairs(all) do
          each:SetPos(i * 20, 200):SetVelocity(0, 60):ApplyForce(120, 0):ApplyTorque(300)
        end
        Sim.Step(1)
        for i, each in ipairs(all) do
          close(x_of(each), i * 20 + 1 / 60)
          close(y_of(each), 201)
          close(each:GetAngularVelocity(), 1)
        end
        close(x_of(idler), -498)
        same(Query():At(0, -240):First(), wall)
    """)


def test_getters_follow_entities_that_come_go_and_are_asked_in_any_order(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local all = {}
        for i = 1, 2000 do
          all[i] = ball(i * 20, 0, 4, { velocity = { 0, 60 * i } })
          if i % 3 == 0 then all[i - 1]:Remove() end
          if i % 500 == 0 then Sim.Step(0) end
        end
        Sim.Step(1)
        for i = 2000, 1, -7 do close(y_of(all[i]), all[i]:IsValid() and i or 0) end
        for i = 1, 2000 do close(x_of(all[i]), i * 20) end
        raises(function() all[1].GetPos() end, "with a colon")
        raises(function() all[1].GetPos(false) end, "needs an entity")
    """)


def test_entities_that_call_themselves_equal_keep_their_own_places(lua):
    lua("""
        Twin = class("Twin", Physics_Circle)
        local a, b, c = ball(0, 0, 4), Twin{ x = 100 }:Spawn(), Twin{ x = 200 }:Spawn()
        same(x_of(b), 100)
        function Twin:__eq() return true end
        local d = Twin{ x = 300 }:Spawn()
        assert(x_of(c) == 200 and x_of(a) == 0 and x_of(d) == 300 and x_of(b) == 100)
    """)


def test_a_body_made_after_its_like_was_removed_falls_as_the_first_would(game):
    def path(with_forerunner):
        return game.open().eval(f"""
            floor()
            local other = box(5000, 6, 32, {32 if with_forerunner else 33}, {{ angular_velocity = 3 }}) -- it is sunk
            Sim.Step(1)
            other:ApplyForce(500, 0):Remove()
            Sim.Step(2)
            local crate = box(0, 100, 32, 32, {{ angle = 0.3 }})
            same(#crate:GetContacts(), 0)
            Sim.Step(50)
            return crate:GetAngle(), crate:GetPos()
        """)

    assert path(True) == path(False)


@pytest.mark.parametrize(
    "disturbance",
    [
        "crate:ApplyForce(0, 1e5)",
        "crate:SetVelocity(0, 300)",
        "ground:Remove()",
        "ground:SetPos(0, -200)",
        "Worlds[1]:SetGravity(0, 980)",
        "crate:SetGravityScale(-1)",
        "crate:SetHeight(64)",
        "crate:AddComponent(SpringJoint{ other_anchor = { 0, 300 }, length = 10, stiffness = 100 })",
        "Query(Physics_Rectangle):AddForce(0, 5000)",
    ],
)
def test_a_world_in_which_everything_sleeps_stirs_again(lua, disturbance):
    lua(f"""
        local ground, crate = floor(), box(0, 16, 32, 32)
        Sim.Step(120)
        assert(crate:IsSleeping())
        {disturbance}
        Sim.Step(10)
        assert(math.abs(y_of(crate) - 16) > 3, y_of(crate))
    """)


def test_a_seam_far_along_a_busy_floor_still_catches_nothing(lua):
    lua("""
        box(-500, -50, 1000, 100, { body_type = "static", friction = 0 })
        box(500, -50, 1000, 100, { body_type = "static", friction = 0 })
        for i = 1, 10 do box(500 + 40 * i, 16, 32, 32) end
        local slider = box(-150, 15.6, 32, 32, { friction = 0, velocity = { 20, 0 }, fixed_rotation = true })
        Sim.Step(600)
        close(x_of(slider), 50, 0.5)
    """)


def test_a_hook_that_comes_to_take_the_contact_gets_it_at_once(lua):
    assert lua("""
        Worlds[1]:SetGravity(0, 0)
        local seen = {}
        Burn = class("Burn", Component)
        function Burn:OnCollisionBegin(_, contact) seen[#seen + 1] = contact.nx end
        Match = class("Match", Physics_Circle)
        function Match:OnCollisionBegin(other) other:AddComponent(Burn()) end
        Match{ velocity = { 60, 0 } }:Spawn()
        ball(40, 0, 16)
        Sim.Step(20)
        function Match:OnCollisionBegin(_, contact) seen[#seen + 1] = contact.ny end
        Match{ y = 500, velocity = { 0, 60 } }:Spawn()
        ball(0, 540, 16)
        Sim.Step(20)
        return seen
    """) == [-1, 1]


@pytest.mark.parametrize(
    "change",
    [
        "second.Think = Other.Think",
        "rawset(second, 'Think', Other.Think)",
        "setmetatable(second, getmetatable(Other()))",
        "Thinker.Think = Other.Think",
    ],
)
def test_a_think_that_is_replaced_in_the_middle_of_a_tick_runs_in_that_tick(lua, change):
    assert lua(f"""
        Thinker, Other = class("Thinker", Entity), class("Other", Entity)
        local second
        function Other:Think() self.thought = "new" end
        function Thinker:Think()
          self.thought = "old"
          if self ~= second then {change} end
        end
        local first = Thinker():Spawn()
        second = Thinker():Spawn()
        Sim.Step(1)
        return first.thought, second.thought
    """) == ("old", "new")


def test_a_body_that_is_put_beside_a_watched_seam_does_not_catch_on_it(lua):
    lua("""
        for x = -500, 500, 1000 do box(x, -10, 1000, 20, { body_type = "static", friction = 0 }) end
        local slider = box(500, 16, 32, 32, { fixed_rotation = true, velocity = { 5, 0 } })
        Sim.Step(70)
        slider:SetPos(-22.637, 15.9):SetVelocity(200, 0)
        Worlds[1]:Raycast(0, 500, 1, 500)
        Sim.Step(20)
        close(slider:GetVelocity(), 200, 0.01)
    """)


def test_a_crate_falls_asleep_beside_a_crowd_that_is_steered(lua):
    assert lua("""
        floor()
        local crate, crowd = box(0, 16, 32, 32), {}
        for i = 1, 120 do crowd[i] = ball(i * 20, 1000, 4) end
        for _ = 1, 120 do
          for _, each in ipairs(crowd) do each:SetVelocity(50, 0) end
          Sim.Step(1)
        end
        return crate:IsSleeping()
    """)


def test_a_light_crowd_that_slept_stays_put_when_gravity_goes(lua):
    lua("""
        floor()
        for i = 1, 110 do last = box(i * 40, 16, 32, 32, { gravity_scale = 0.2 }) end
        Sim.Step(200)
        Worlds[1]:SetGravity(0, 0)
        Sim.Step(30)
        close(y_of(last), 16, 0.6)
    """)


def test_entities_with_many_fields_take_no_more_than_their_own_memory(game):
    game.scene("""
        Wide = class("Wide", Entity)
        Wide.defaults = {}
        for index = 1, 20 do Wide.defaults["field" .. index] = index end
    """)
    box = game.open(max_memory=32)  # each takes some 1.6 KB, which is 21,000 in all
    box.eval("for _ = 1, 15000 do Wide():Spawn() end")
    assert box.eval("Entities.Count()") == 15000


@pytest.mark.parametrize(
    "reaction",
    [
        "Events.ListenFor(function(msg) seen = msg.contact.impulse end, 'CollisionBegin')",
        "function Faller:OnCollisionBegin(_, contact) seen = contact.impulse end",
        "function self:OnCollisionEnd() seen = 1 end",
    ],
)
def test_what_a_collision_hook_sets_up_hears_of_that_tick(lua, reaction):
    assert lua(f"""
        floor()
        Faller = class("Faller", Physics_Circle)
        Faller.defaults = {{ OnCollisionEnd = false, restitution = 1, y = 30 }}
        function Faller:OnCollisionBegin() {reaction} end
        Faller():Spawn()
        Faller{{ x = 100 }}:Spawn()
        Sim.Step(20)
        return seen
    """)


def test_undoing_a_drag_gives_back_the_motion_of_that_moment(lua):
    assert lua("""
        Worlds[1]:SetGravity(0, 0)
        local crate = box(0, 0, 32, 32):SetVelocity(60, 0):SetAngularVelocity(2)
        Sim.Step(30)
        Tools.Do("lift", 1)
        Tools.Do("place", 1, 500, 500, 3)
        Tools.Do("undo")
        return crate:GetAngle(), crate:GetAngularVelocity(), crate:GetVelocity()
    """) == pytest.approx((1, 2, 60, 0))


def test_a_quick_setter_names_what_was_wrong_with_its_call(game):
    with pytest.raises(ScriptError, match=r"got 1, nil\. height is not defined"):
        game.open().eval("ball(0, 0, 4):SetPos(1, height)")
