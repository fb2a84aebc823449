import math
import random

import pytest


class TestSlots:
    def test_components_fill_the_first_free_slot_and_are_found_by_slot_or_class(self, lua):
        lua("""
            local Part = class("Part", Component)
            local Cog = class("Cog", Part)
            local e, plain, cog = CreateEntity(Entity), Component(), Cog()
            same(e:GetSize(), math.huge)
            same(e:SetComponent(2, cog):AddComponent(plain), plain)
            same(e:GetComponent(1), plain) same(e:GetComponent(Part), cog) same(e:GetComponent(3), nil)
            same(cog.entity, e)
            e:SetComponent(2, nil):RemoveComponent(plain)
            same(cog.entity, nil) same(e:GetComponent(Component), nil)
            same(CreateEntity(Entity):AddComponent(cog), cog)
        """)

    def test_a_body_and_its_shapes_take_no_slot(self, lua):
        lua("box(0, 0, 9, 9, { slots = 1 }):AddComponent(Component())")

    @pytest.mark.parametrize(
        ("call", "words"),
        [
            ("e:AddComponent(Component())", "slots = 2"),
            ("e:SetComponent(2, Component())", "slots = n"),
            ("e:SetComponent(0, Component())", "from 1 to 1"),
            ("e:SetComponent(1.5, Component())", "1.5"),
            ("e:SetComponent(1, Component)", "Component{}"),
            ("e:SetComponent(1, {})", "a component"),
            ("e:GetComponent(2)", "from 1 to 1"),
            ('e:GetComponent("part")', "a class"),
            ("CreateEntity(Entity):AddComponent(part)", "already"),
            ("part.entity = e", "AddComponent"),
            ("CreateEntity(Entity, { slots = -1 })", "slots"),
            ("CreateEntity(Entity, { id = e:GetID() })", "in use"),
        ],
    )
    def test_bad_calls_say_what_to_do_and_change_nothing(self, lua, call, words):
        lua(f"""
            local e = CreateEntity(Entity, {{ slots = 1 }})
            local part = e:AddComponent(Component())
            raises(function() {call} end, "{words}")
            same(e:GetComponent(1), part) same(part.entity, e)
        """)


class TestOwnComponents:
    def test_they_have_an_entitys_hooks_and_run_after_it(self, lua):
        assert lua("""
            local log, Part = {}, class("Part", Component)
            for _, hook in ipairs { "OnSpawn", "Think", "OnCollisionBegin", "OnRemove" } do
              Part[hook] = function(self) assert(self.entity) log[#log + 1] = self.word .. hook end
            end
            local e = CreateEntity(Physics_Circle)
            function e:Think() log[#log + 1] = "own Think" end
            local first = e:AddComponent(Part { word = "a " })
            e:Spawn() ball(0, 5, 9) Sim.Step()
            e:SetComponent(1, Part { word = "b " })
            e:Remove()
            return log
        """) == ["a OnSpawn", "own Think", "a Think", "a OnCollisionBegin", "a OnRemove", "b OnSpawn", "b OnRemove"]

    @pytest.mark.parametrize("act", ["self.entity:Remove()", "self.entity:SetComponent(2, nil)"])
    def test_one_that_is_removed_during_a_tick_does_not_think(self, lua, act):
        lua(f"""
            local e = CreateEntity(Entity):Spawn()
            e:AddComponent(Component()).Think = function(self) {act} end
            e:AddComponent(Component()).Think = error
            Sim.Step(2)
        """)

    def test_an_error_suspends_only_that_component(self, game):
        box = game.open()
        box.eval("""
            count = 0
            local e = CreateEntity(Entity):Spawn()
            e:AddComponent(Component()).Think = function() error("oops") end
            e:AddComponent(Component()).Think = function() count = count + 1 end
            Sim.Step(3)
        """)
        assert (box.eval("count"), [(error.entity_id, error.count) for error in box.errors]) == (3, [(1, 1)])


class TestPhysicsComponent:
    def test_it_applies_drag_then_facing_then_position_and_no_gravity(self, lua):
        x, y, angle, velocity = lua("""
            local e = CreateEntity(Entity):Spawn()
            local c = e:AddComponent(PhysicsComponent { velocity = { 0, -60 }, drag = 30, follow_vector = true })
            Sim.Step(2)
            return x_of(e), y_of(e), e:GetAngle(), c.velocity
        """)
        assert (x, y, angle, *velocity) == pytest.approx((0, -0.5 - 0.25, -math.pi / 2, 0, -15))

    def test_pushes_are_divided_by_its_mass_and_a_force_lasts_a_tick(self, lua):
        assert lua("""
            local c = CreateEntity(Entity):Spawn():AddComponent(PhysicsComponent { mass = 4 })
            c:ApplyImpulse(8, 0):ApplyForce(0, 240):ApplyForce { 0, 240 }
            Sim.Step(3)
            return c:GetVelocity()
        """) == pytest.approx((2, 2))

    def test_it_moves_only_a_spawned_entity_that_it_is_on(self, lua):
        lua("""
            local e = CreateEntity(Entity)
            local c = e:AddComponent(PhysicsComponent())
            c.velocity = { 60, 0 }
            Sim.Step() e:Spawn() Sim.Step() e:RemoveComponent(c) Sim.Step()
            close(x_of(e), 1)
        """)

    def test_a_body_and_bad_values_are_refused(self, lua):
        lua("""
            local body = ball(0, 0, 5)
            raises(function() body:AddComponent(PhysicsComponent()) end, "has a body", "SetVelocity")
            same(body:GetComponent(1), nil)
            raises(function() PhysicsComponent { mass = 0 } end, "SetMass")
            raises(function() PhysicsComponent():SetVelocity(0 / 0, 1) end, "NaN")
        """)


BOXES = """
    seen = {}
    Events.ListenFor(function(msg) seen[#seen + 1] = { msg.actor:GetID(), msg.other:GetID() } end, "CollisionEvent")
    function hitbox(x, y, width, height, props)
      local e = CreateEntity(Entity, props):SetPos(x, y):Spawn()
      e:AddComponent(CollisionBoxComponent { width = width, height = height })
      return e
    end
"""


class TestCollisionBoxes:
    @pytest.mark.parametrize("seed", range(3))
    def test_boxes_of_all_sizes_find_exactly_those_that_they_overlap(self, lua, seed):
        pick = random.Random(seed)
        sides = [1, 4, 7, 16, 33, 64, 500, 10**6]
        boxes = [(pick.randint(-200, 200), pick.randint(-200, 200), *pick.choices(sides, k=2)) for _ in range(150)]
        expected = [
            [i, j]
            for i, a in enumerate(boxes, 1)
            for j, b in enumerate(boxes, 1)
            if i != j and all(2 * abs(a[axis] - b[axis]) < a[axis + 2] + b[axis + 2] for axis in (0, 1))
        ]
        assert lua(BOXES + " ".join(f"hitbox{box}" for box in boxes) + " Sim.Step() return seen") == expected

    def test_an_overlap_is_told_in_each_tick_and_follows_the_fields(self, lua):
        lua(f"""{BOXES}
            hitbox(0, 0, 10, 10)
            local other = hitbox(20, 0, 10, 10)
            local c = other:GetComponent(1)
            Sim.Step() same(#seen, 0)
            c.width = 40 Sim.Step(2) same(#seen, 4)
            c:SetOffset(0, 10) Sim.Step() same(#seen, 4) same(c.offset[2], 10)
            c:SetOffset(0, 0) other:Remove() Sim.Step() same(#seen, 4)
        """)

    def test_other_worlds_and_an_entitys_own_boxes_do_not_count(self, lua):
        lua(f"""{BOXES}
            hitbox(0, 0, 10, 10):AddComponent(CollisionBoxComponent())
            hitbox(0, 0, 10, 10, {{ world = CreateWorld() }})
            Sim.Step() same(#seen, 0)
        """)
