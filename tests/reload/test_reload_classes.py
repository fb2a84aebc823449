"""What you edited changes, and what you did not edit keeps its live value: classes, modules and sprites."""

import shutil

import pytest
from PIL import Image

from support.game import ROOT

WARM = True
CAT = """
local LOUDNESS = 1
local meals = 0
local moods = { calm = "purr", cross = "hiss" }
local function twice(text) return text .. text end
lives = 9
Cat = class("Cat", Physics_Rectangle)
Cat.defaults = { mass = 2, hp = 10, body_type = "kinematic", kit = { claws = 1, bell = false } }
function Cat:Eat() meals = meals + LOUDNESS; moods.calm = "full"; return meals end
function Cat:Say(mood) return twice(moods[mood]) end
function Cat:Later() return function() return meals end end
"""


@pytest.fixture
def box(game):
    game.write("entities/Cat.lua", CAT)
    game.write("entities/Lion.lua", 'Lion = class("Lion", Cat)\nfunction Lion:Eat() return super.Eat(self) * 100 end')
    game.scene("tom, leo = Cat():Spawn(), Lion{ x = 100 }:Spawn()")
    return game.open()


@pytest.fixture
def save(game, box):
    """Edits a file, Cat.lua unless named, and gives the report of a good reload."""

    def edit(old, new, name="entities/Cat.lua"):
        game.edit(name, old, new)
        report = box.reload()
        assert report.ok, str(report)
        assert report.changed == [name]
        return str(report)

    return edit


def test_nothing_changed_is_no_reload(box):
    report = box.reload()
    assert (report.ok, report.changed) == (True, [])


def test_methods_are_added_changed_and_deleted_in_subclasses_too(box, save):
    report = save("function Cat:Say(mood) return twice(moods[mood]) end", "function Cat:Nap() return 'zz' end")
    assert report == "Cat: Nap added, Say deleted"
    assert box.eval("leo:Nap(), leo.Say, tom:isInstanceOf(Cat)") == ("zz", None, True)
    assert save("return meals end\nfunction Cat:Nap", "return -meals end\nfunction Cat:Nap") == "Cat: Eat changed"
    assert box.eval("leo:Eat()") == -100


def test_locals_keep_their_values_and_are_shared_with_old_closures(box, save):
    box.eval("tom:Eat(); peek = tom:Later()")
    assert save("LOUDNESS = 1", "LOUDNESS = 5") == "Cat: LOUDNESS 1 → 5"
    assert box.eval("tom:Eat(), peek()") == (6, 6)
    save("function Cat:Eat", "function Cat:Dine")
    assert box.eval("tom:Dine(), peek()") == (11, 11)
    save("meals = 0", "meals = 50")
    assert box.eval("peek()") == 50


def test_a_local_keeps_its_value_when_its_only_user_is_renamed(game):
    game.write("entities/A.lua", 'A = class("A", Entity)\nlocal n = 0\nfunction A:Up() n = n + 1; return n end')
    box = game.open()
    box.eval("A():Up()")
    game.edit("entities/A.lua", "A:Up", "A:Raise")
    assert box.reload().ok
    assert box.eval("A():Raise()") == 2


def test_tables_change_key_by_key_and_local_functions_change(box, save):
    box.eval("tom:Eat()")
    assert save('"hiss"', '"grr"') == 'Cat: moods.cross "hiss" → "grr"'
    assert save("text .. text", "text .. '!'") == "Cat: twice changed"
    assert box.eval("tom:Say('calm'), tom:Say('cross')") == ("full!", "grr!")


def test_a_global_keeps_its_live_value_until_it_is_edited(box, save):
    box.eval("lives = 3")
    save("LOUDNESS = 1", "LOUDNESS = 2")
    assert box.eval("lives") == 3
    save("lives = 9", "lives = 3")
    box.eval("lives = 2")
    save("LOUDNESS = 2", "LOUDNESS = 3")
    assert box.eval("lives") == 2
    save("lives = 3", "")
    assert box.eval("lives") is None


def test_a_function_changes_wherever_it_is_held(box, save):
    box.eval("tom.habit = Cat.Eat; held = { [Cat.Eat] = true }; Timers.Every(0, Cat.Eat)")
    save("return meals end\nfunction Cat:Say", "ate = true; return 0 end\nfunction Cat:Say")
    box.step(1)
    assert box.eval("ate, tom.habit == Cat.Eat, held[Cat.Eat]") == (True, True, True)


def test_a_method_patched_at_the_repl_stays_until_it_is_edited(box, save):
    box.eval("function Cat:Say() return 'patched' end; function Cat:Extra() end")
    save("LOUDNESS = 1", "LOUDNESS = 2")
    assert box.eval("tom:Say(), tom.Extra ~= nil") == ("patched", True)
    save("twice(moods[mood])", "moods[mood]")
    assert box.eval("tom:Say('calm')") == "purr"


def test_errors_have_the_new_line_numbers(box, save):
    save("local LOUDNESS", "\n\n\nlocal LOUDNESS")
    assert box.eval("select(2, pcall(Cat.Say, tom, 'odd'))").startswith("entities/Cat.lua:8:")


def test_a_default_reaches_those_that_still_have_it(box, save):
    box.eval("given, hurt = Cat{ mass = 2, hp = 10 }, Cat():SetMass(3); hurt.hp = 1; tom.kit.bell = true")
    report = save("mass = 2, hp = 10", "mass = 4, hp = 20")
    assert report == "Cat: hp 10 → 20 on 2 of 4 live, mass 2 → 4 on 2 of 4 live"
    assert box.eval("tom.mass, leo.mass, given.mass, hurt.mass") == (4, 4, 2, 3)
    assert box.eval("tom.hp, leo.hp, given.hp, hurt.hp, Cat().hp") == (20, 20, 10, 1, 20)
    save("claws = 1", "claws = 2")
    assert box.eval("tom.kit") == {"claws": 2, "bell": True}


def test_added_and_deleted_defaults_reach_live_bodies(box, save):
    box.eval("leo:SetWidth(10)")
    save('mass = 2, hp = 10, body_type = "kinematic"', 'width = 64, color = "#ff0000", sprite = "gem.png"')
    box.step(60)
    assert box.eval("tom.mass, leo.width, tom.hp, (select(2, tom:GetColor()))") == (3, 10, None, 0)
    assert box.eval("select(2, tom:GetVelocity())") == pytest.approx(-980)
    assert "on 2 of 2" in save('"gem.png"', '"crate.png"')
    assert "on 2 of 2" in save('"#ff0000"', "{ 0, 9, 0 }")


@pytest.mark.parametrize("bad", ["mass = -1", "sprite = 'nothing.png'", "x = 'left'"])
def test_a_bad_default_is_refused_at_its_own_line(game, box, bad):
    game.edit("entities/Cat.lua", "mass = 2", bad)
    [error] = box.reload().errors
    assert (error.file, error.line, box.eval("tom.mass")) == ("entities/Cat.lua", 8, 2)


def test_a_changed_parent_changes_methods_super_and_shape(game, box, save):
    game.write("entities/Dog.lua", 'Dog = class("Dog", Physics_Circle)\nfunction Dog:Eat() return 7 end')
    assert str(box.reload()) == "Dog: new class"
    assert "parent Cat → Dog" in save('"Lion", Cat', '"Lion", Dog', "entities/Lion.lua")
    assert box.eval("leo:Eat(), leo.Say, leo:isInstanceOf(Dog), leo:GetRadius()") == (700, None, True, 16)
    box.eval("floor(); leo:SetPos(500, 50); Sim.Step(90); close(y_of(leo), 16, 1)")
    save("Physics_Circle", "Entity", "entities/Dog.lua")
    box.eval("leo:SetPos(500, 50); Sim.Step(30); same(y_of(leo), 50)")


def test_a_class_with_live_entities_stays_an_entity_class(game, box):
    game.edit("entities/Lion.lua", '"Lion", Cat', '"Lion"')
    assert "must stay" in str(box.reload())


def test_a_mixin_and_a_module_in_a_local_change_in_place(game):
    game.write("lib/fly.lua", "local M = { height = 1, flights = 0 }\nfunction M:Fly() return 'up' end\nreturn M")
    game.write(
        "entities/Bat.lua",
        """local fly = require "lib.fly"
        local HEIGHT = fly.height * 2
        Bat = class("Bat", Entity):include(fly)
        function Bat:Log() fly.flights = fly.flights + 1; return fly.flights, fly.height, HEIGHT end""",
    )
    box = game.open()
    box.eval("bat = Bat(); bat:Log()")
    game.edit("lib/fly.lua", "'up' end", "'away' end\nfunction M:Land() return 'down' end")
    game.edit("lib/fly.lua", "height = 1", "height = 5")
    assert box.reload().ok
    assert box.eval("bat:Fly(), bat:Land(), bat:Log()") == ("away", "down", 2, 5, 10)


def test_a_module_first_required_during_play_reloads(game, box, save):
    game.write("late.lua", "local n = 0\nreturn function() n = n + 1; return n end")
    box.eval("late = require 'late'; late()")
    save("return n end", "return -n end", "late.lua")
    assert box.eval("late(), require('late') == late") == (-2, True)
    save("lives = 9", "lives = require('late')")
    assert box.eval("lives()") == -3


def test_a_moved_file_is_the_same_class(game, box):
    box.eval("tom:Eat()")
    (game.root / "entities/Cat.lua").unlink()
    game.write("entities/pets/Cat.lua", CAT)
    assert box.reload().ok
    assert box.eval("tom:Eat(), tom.class == Cat") == (2, True)


def test_the_entities_of_a_deleted_class_live_on_and_the_scene_can_be_mended(game, box, save):
    (game.root / "entities/Lion.lua").unlink()
    assert "Warning: its 1 live entity" in str(box.reload())
    assert box.eval("leo:Eat()") == 100
    save("Lion{", "Cat{", "scripts/main.lua")
    assert box.eval("Entities.Count(), leo.class == Cat, tom:GetID()") == (2, True, 1)


def test_a_second_file_for_one_class_is_refused(game, box):
    game.write("entities/Cat copy.lua", CAT)
    assert "Cat copy.lua" in str(box.reload().errors[0])


def test_top_level_timers_listeners_and_systems_are_replaced_and_keep_their_phase(game, box, save):
    save(
        "lives = 9",
        """log = {}
        Timers.Every(1, function() log[#log + 1] = "tick" .. Sim.Tick() end)
        Events.ListenFor(function() log[#log + 1] = "heard" end, "Ping")
        Systems.Add{ Shutdown = function() log[#log + 1] = "down" end }""",
    )
    box.step(30)
    save('"tick"', '"tock"')
    save('"heard"', '"got"')
    box.eval("Events.Emit('Ping'); Sim.Step(40)")
    save("Every(1,", "Every(0.5,")
    save("Systems.Add", "local _ = ")
    box.step(40)
    assert box.eval("log") == ["got", "tock60", "down", "tock100"]


def test_a_changed_initialize_leaves_live_entities_and_says_how_to_rebuild(game, box, save):
    made = "function Cat:initialize() self.age = 1; self:AddCircle{}; self:Every(1, 'Eat') end\nfunction Cat:Eat"
    report = save("function Cat:Eat", made)
    assert "keep their values" in report
    assert "Rebuild" in report
    save("x = 100", "x = 101", "scripts/main.lua")
    assert box.eval("tom.age") is None
    box.eval("tom:SetPos(5, 6):SetVelocity(0, 60):Rebuild():Rebuild(); Sim.Step(60)")
    assert box.eval("tom.age, tom:GetID(), #tom:GetShapes(), tom:Eat()") == (1, 1, 2, 2)
    assert box.eval("tom:GetPos()") == pytest.approx((5, 66))


def test_on_reload_runs_for_the_changed_classes(box, save):
    save("function Cat:Eat", "function Cat:OnReload() self.told = (self.told or 0) + 1 end\nfunction Cat:Eat")
    save("* 100", "* 10", "entities/Lion.lua")
    assert box.eval("tom.told, leo.told") == (1, 2)


def test_a_failed_reload_sends_and_changes_nothing_in_any_file(game, box, capsys):
    box.eval("Events.ListenFor(function() heard = true end, 'Ping')")
    game.edit("entities/Cat.lua", "lives = 9", "lives = 1; Events.Emit('Ping'); Sim.Quit(); print(1); Body():Spawn()")
    game.edit("scripts/main.lua", ":Spawn(), Lion", ":Spawn():Nope(), Lion")
    report = box.reload()
    assert (report.ok, report.changed) == (False, ["entities/Cat.lua", "scripts/main.lua"])
    box.step(2)
    assert box.eval("lives, heard, Entities.Count(), Sim.Tick()") == (9, None, 2, 2)
    assert capsys.readouterr().out == ""


def test_only_new_prints_are_shown(box, save, capsys):
    save("lives = 9", "print('one'); lives = 9")
    save("lives = 9", "print('two')")
    assert capsys.readouterr().out == "one\ntwo\n"


def test_a_good_reload_resumes_hooks_and_clears_errors(box, save):
    save("function Cat:Eat", "function Cat:Think() self.thought = oops.x end\nfunction Cat:Eat")
    box.step(3)
    assert [error.count for error in box.errors] == [2]
    save("oops.x", "true")
    box.step(1)
    assert (box.errors, box.eval("tom.thought")) == ([], True)


def test_a_saved_sprite_resizes_its_entities_and_a_broken_one_changes_nothing(game, box, save):
    path = game.write("sprites/cat.png", b"")
    Image.new("RGB", (10, 10)).save(path)
    box.eval("tom:SetSprite('cat.png')")
    path.write_bytes(b"half")
    game.edit("entities/Cat.lua", "lives = 9", "lives = 8")
    assert not box.reload().ok
    assert box.eval("lives") == 9
    Image.new("RGB", (50, 10)).save(path)
    assert box.reload().changed == ["entities/Cat.lua", "sprites/cat.png"]
    assert box.eval("tom.width, lives") == (50, 8)


def test_a_built_in_class_reloads_in_a_checkout(game):
    shutil.copytree(ROOT / "entities", game.root / "entities")
    (game.root / "host/moonbox/lua").mkdir(parents=True)
    game.scene("e = Physics_Circle{ radius = 3 }:Spawn()")
    box = game.open()
    game.edit(
        "entities/Entity.lua", "function Entity:Remove()", "function Entity:Hi() return 1 end\nfunction Entity:Remove()"
    )
    game.edit("entities/Physics_Circle.lua", "Physics_Circle:Has", "\n\nPhysics_Circle:Has")
    assert str(box.reload()) == "Entity: Hi added"
    assert box.eval("e:Hi(), e:SetRadius(5):SetPos(1, 2):GetRadius(), Physics_Circle():GetID()") == (1, 5, 2)
    box.eval("Sim.Step(2); e:Remove(); same(Entities.Count(), 1)")


def test_an_edited_setting_of_a_built_in_class_stays_through_stop_and_restart(game):
    shutil.copytree(ROOT / "entities", game.root / "entities")
    (game.root / "host/moonbox/lua").mkdir(parents=True)
    game.scene("e = Physics_Circle():Spawn()")
    box = game.open()
    box.step()
    game.edit("entities/Body.lua", "validators.number, default = 1,", "validators.amount, default = 1,")
    assert box.reload().ok
    for back in "Sim.Stop()", "Sim.Play(); Sim.Step(); Sim.Stop()", "Sim.Restart()":
        box.eval(back)
        assert box.eval("e:SetGravityScale(2):GetGravityScale(), (pcall(e.SetGravityScale, e, -1))") == (2, False)


def test_a_class_added_beside_the_built_in_ones_of_a_checkout_is_the_users(game):
    shutil.copytree(ROOT / "entities", game.root / "entities")
    (game.root / "host/moonbox/lua").mkdir(parents=True)
    box = game.open()
    game.write("entities/Own.lua", 'Own = class("Own", Body)\nfunction Own:Think() error("boom") end')
    assert str(box.reload()) == "Own: new class"
    box.eval("Own():Spawn(); Sim.Step(1); Sim.Save('a.json')")
    assert (box.eval("moonbox.Own"), str(box.errors[0])) == (None, "entities/Own.lua:2: boom")


def test_every_class_that_ships_outside_the_examples_is_built_in(lua):
    names = {path.stem for path in (ROOT / "entities").rglob("*.lua") if "examples" not in path.parts}
    assert names - set(lua("local t = {} for name in pairs(moonbox) do t[name] = true end return t")) == set()


def test_reloads_leave_nothing_behind(box, save):
    def kilobytes_after(reloads):
        for _ in range(reloads):
            save("lives = 9", "lives = 9 ")
            save("x = 100", "x = 100 ", "scripts/main.lua")
        return box.eval("collectgarbage(); collectgarbage(); return collectgarbage('count')")

    assert kilobytes_after(2) > kilobytes_after(8) - 100  # one trial run that stayed would hold several times this


def test_a_deleted_class_that_comes_back_is_the_same_class_with_the_new_code(game, box):
    (game.root / "entities/Lion.lua").unlink()
    assert box.reload().ok
    game.write("entities/Lion.lua", 'Lion = class("Lion", Cat)\nfunction Lion:Roar() return super.Eat(self) end')
    assert box.reload().ok
    assert box.eval("leo:Roar(), leo:Eat(), leo.class == Lion") == (1, 2, True)


def test_a_reload_sees_nothing_of_what_the_last_one_ran(game):
    meddling = "Runs = (Runs or 0) + 1\nmath.seen = (math.seen or 0) + 1\nEntity.seen = (Entity.seen or 0) + 1\n"
    tally = "Ant = class('Ant', Entity)\nEntity():Spawn()\nAnt.tally = Runs + math.seen + Entity.seen + #Entities.All()"
    game.write("entities/Ant.lua", f"{meddling}{tally} + 0")
    box = game.open()
    for extra in range(1, 5):
        game.edit("entities/Ant.lua", f"() + {extra - 1}", f"() + {extra}")
        assert str(box.reload()) == f"Ant: tally {3 + extra} → {4 + extra}"


def test_what_one_reload_brought_in_outlasts_the_next(game):
    game.write("entities/Ant.lua", "Ant = class('Ant', Entity)\nlocal n = 0\n-- more")
    box = game.open()
    game.edit("entities/Ant.lua", "-- more", "function Ant.Count() n = n + 1 return n end\nqueen = Ant():Spawn() -- 0")
    for count in range(1, 5):
        assert box.reload().ok
        assert box.eval("Ant.Count(), queen:IsSpawned(), #Entities.All()") == (count, True, 1)
        game.edit("entities/Ant.lua", f"-- {count - 1}", f"-- {count}")


def test_an_entity_s_own_hook_and_a_method_deep_in_its_fields_follow_a_reload(game):
    game.write("entities/Ant.lua", "Ant = class('Ant', Entity)\nfunction Ant.Legs() return 6 end")
    game.scene("plain, ant, queen = Ant():Spawn(), Ant():Spawn(), Ant():Spawn()")
    box = game.open()
    box.eval("ant.plans = { a = { { { Ant.Legs } } } }; function queen:OnReload() self.told = true end")
    game.edit("entities/Ant.lua", "6", "8")
    assert box.reload().ok
    assert box.eval("ant.plans.a[1][1][1](), queen.told") == (8, True)
