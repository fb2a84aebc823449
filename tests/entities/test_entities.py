import pytest

SETTINGS = [
    ("Name", '"ada"'),
    ("Pos", "3, 4"),
    ("Angle", "0.5"),
    ("Scale", "2"),
    ("SpriteFit", '"native"'),
    ("Color", "1, 2, 3, 4"),
    ("Alpha", "9"),
    ("Layer", "-2"),
    ("World", "2"),
    ("Mass", "7"),
    ("RotInertia", "70"),
    ("Density", "3"),
    ("Friction", "0.25"),
    ("Restitution", "0.75"),
    ("Velocity", "5, 6"),
    ("AngularVelocity", "2"),
    ("BodyType", '"kinematic"'),
    ("Width", "11"),
    ("Height", "12"),
]


@pytest.mark.parametrize(("name", "value"), SETTINGS)
def test_a_setter_returns_its_entity_and_is_seen_at_once_before_and_after_spawn(lua, name, value):
    before, after, wanted = lua(f"""
        CreateWorld()
        local early, late = Physics_Rectangle(), Physics_Rectangle():Spawn()
        Sim.Step(3)
        assert(early:Set{name}({value}) == early and late:Set{name}({value}) == late)
        return {{ early:Spawn():Get{name}() }}, {{ late:Get{name}() }}, {{ {value} }}
    """)
    assert before == after == wanted


def test_flags_lists_and_colours(lua):
    lua("""
        local e = Entity()
        assert(e:IsVisible() and not e:SetVisible(false):IsVisible() and not e:IsFlipX() and e:SetFlipX(true):IsFlipX())
        same(y_of(e:SetPos{ 1, 2 }), 2)
        same(table.concat({ e:SetColor("#ff8001"):GetColor() }, " "), "255 128 1 255")
        same(table.concat({ e:SetAlpha(7):SetColor{ 4, 5, 6 }:GetColor() }, " "), "4 5 6 7")
        assert(e:AddTag("a"):HasTag("a") and not e:HasTag("b") and not e:RemoveTag("a"):HasTag("a"))
        assert(e:SetName("x"):SetName(nil):GetName() == nil)
    """)


def test_initialize_sees_defaults_and_props_and_props_win(lua):
    lua("""
        local Base = class("Base", Physics_Circle)
        local Ball = class("Ball", Base)
        Base.defaults = { hp = 1, mass = 2, bag = { { "key" } }, x = 5 }
        Ball.defaults = { hp = 10, radius = 4 }
        function Ball:initialize(props, extra)
          self.seen = { self.hp, self.mass, self.radius, extra }
          self.hp = 0
          self:SetRadius(99):SetFriction(0.1)
        end
        local a, b = Ball({ hp = 3, radius = 6, pos = { 1, 2 }, y = 8 }, "extra"), CreateEntity("Ball")
        same(table.concat(a.seen, " "), "3 2 6 extra")
        assert(a.hp == 3 and a:GetRadius() == 6 and a:GetFriction() == 0.1 and x_of(a) == 1 and y_of(a) == 8)
        assert(b.hp == 0 and x_of(b) == 5 and a.bag[1] ~= b.bag[1] and a.bag[1][1] == "key")
    """)


def test_a_key_is_a_setting_only_for_the_classes_that_have_it(lua):
    lua("""
        local e = Entity{ mass = "heavy", width = 0, tags = { "a" } }
        assert(e.mass == "heavy" and e.width == 0 and not e:HasTag("a"))
    """)


def test_settings_read_as_fields_and_the_engine_keeps_out_of_the_rest(lua):
    lua("""
        local e = Physics_Rectangle{ hp = 1 }
        assert(e.mass == nil and e.width == nil and e.scale == 1 and e.sprite == nil and e.world == Worlds[1])
        e:Spawn()
        assert(e.mass == 1 and e.width == 32 and e.shape:GetHeight() == 32 and e.body == nil and e.x == nil)
        close(e.rotinertia, (32 ^ 2 + 32 ^ 2) / 12)
        e.mass = 5
        assert(e:GetMass() == 5 and next(e) == "hp" and next(e, "hp") == nil)
        raises(function() e.mass = 0 end, "SetMass")
    """)


def test_ids_count_up_and_are_never_reused(lua):
    lua("""
        assert(Entity():GetID() == 1 and Entity{ id = 3 }:GetID() == 3)
        assert(Entity():GetID() == 2 and Entity():GetID() == 4)
        raises(function() Entity{ id = 3 } end, "3", "in use")
        Entities.Get(3):Remove()
        raises(function() Entity{ id = 3 } end, "never reused")
        raises(function() Entity{ id = 1.5 } end, "whole number")
        assert(Entity():GetID() == 5 and Entities.Get(4.0))
    """)


def test_a_failed_creation_leaves_nothing_behind(lua):
    lua("""
        local Family = class("Family", Entity)
        function Family:initialize() Physics_Circle():Spawn(); error("no") end
        raises(function() Family{ id = 9 } end, "no")
        raises(function() Physics_Circle{ radius = -1 } end, "SetRadius")
        Sim.Step(1)
        assert(Entities.Count() == 0 and Entity():GetID() == 1 and Entity{ id = 9 })
    """)


def test_an_initialize_that_creates_its_own_class_is_an_error(lua):
    lua("""
        local Twin = class("Twin", Entity)
        function Twin:initialize() self.twin = Twin() end
        raises(function() Twin() end, "its own class")
        assert(Entities.Count() == 0 and Entity():GetID() == 1)
    """)


def test_the_entity_table(lua):
    lua("""
        local a, b, c = Physics_Circle{ name = "twin" }, Entity{ id = 50 }:Spawn(), Body{ name = "twin" }
        local all, bodies = Entities.All(), Entities.OfType("Body")
        assert(all[1] == a and all[2] == b and all[3] == c and #bodies == 2 and bodies[2] == c)
        assert(Entities.Named("twin") == a and Entities.Named("none") == nil and Entities.Count(Physics_Circle) == 1)
        a:Remove()
        assert(Entities.Named("twin") == c and Entities.Count() == 2 and #all == 3)
    """)


def test_a_second_spawn_is_an_error(lua):
    lua('raises(function() Entity():Spawn():Spawn() end, "Entity:Spawn", "already")')


def test_think_runs_in_creation_order_for_the_spawned(lua):
    assert lua("""
        local log = {}
        local Mind = class("Mind", Entity)
        function Mind:Think(dt) close(dt, 1 / 60); log[#log + 1] = self:GetID() end
        local first, _, third, plain = Mind(), Mind(), Mind(), Entity():Spawn()
        third:Spawn()
        first:Spawn()
        Sim.Step(1)
        plain.Think = Mind.Think
        Mind.Think = nil
        Sim.Step(1)
        return log
    """) == [1, 3, 4]


def test_hooks_may_create_and_remove_while_others_wait_their_turn(lua):
    assert lua("""
        local log = {}
        local Cell = class("Cell", Physics_Circle)
        function Cell:Think()
          log[#log + 1] = self:GetID()
          if self:GetID() ~= 1 then return end
          Entities.Get(2):Remove()
          self:Remove()
          Cell():Spawn()
        end
        for _ = 1, 3 do Cell():Spawn() end
        Sim.Step(2)
        return log
    """) == [1, 3, 3, 4]


def test_a_removed_entity_keeps_its_last_values_and_refuses_changes_after_that_tick(lua):
    lua("""
        local removals = 0
        local Spark = class("Spark", Physics_Circle)
        function Spark:OnRemove() removals = removals + 1; self:Remove() end
        function Spark:Think()
          if Sim.Tick() == 11 then self:Remove(); self:SetPos(0, 0):ApplyForce(1, 1):SetRadius(1) end
        end
        local spark = Spark{ velocity = { 60, 0 }, hp = 2 }:Spawn()
        Sim.Step(11)
        ball(500, 500, 1)
        Sim.Step(5)
        close(x_of(spark), 10)
        assert(removals == 1 and spark.hp == 2 and spark:GetRadius() == 16 and not spark:IsSpawned())
        raises(function() spark:SetMass(1) end, "Spark #1", "removed")
    """)


def test_an_error_in_one_hook_stops_no_other(game):
    game.scene("""Cog = class("Cog", Entity)
        function Cog:Think()
          if self.broken then self.gear:Turn() end
          self.turns = (self.turns or 0) + 1
        end
        for i = 1, 6 do Cog{ broken = i % 2 == 0 }:Spawn() end""")
    box = game.open()
    box.step(4)
    [error] = box.errors
    assert (error.file, error.line, error.entity_id, error.count) == ("scripts/main.lua", 3, 2, 3)
    assert box.eval("Entities.Get(1).turns, Entities.Get(5).turns") == (4, 4)


def test_a_hook_cannot_step(game):
    box = game.open()
    box.eval("Entity{ Think = function() Sim.Step(1) end }:Spawn(); Sim.Step(3)")
    assert "not from a hook" in box.errors[0].message
    assert box.eval("Sim.Tick(), Sim.Time()") == (3, 0.05)
