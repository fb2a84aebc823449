import itertools

import pytest

from moonbox import ScriptError


def test_a_class_has_a_name_a_parent_and_instances(lua):
    lua("""
        local Fruit = class("Fruit")
        local Lemon = Fruit:subclass("Lemon")
        function Fruit:initialize(weight) self.weight = weight end
        local lemon = Lemon(3)
        assert(Lemon.name == "Lemon" and Lemon.super == Fruit and Fruit.super == nil and Fruit.subclasses[Lemon])
        assert(lemon.class == Lemon and lemon.weight == 3 and Lemon:new(4).weight == 4 and lemon.name == nil)
        assert(lemon:isInstanceOf(Lemon) and lemon:isInstanceOf(Fruit) and not Fruit():isInstanceOf(Lemon))
        assert(not lemon:isInstanceOf(5) and not Lemon:isInstanceOf(Lemon) and not Fruit.isInstanceOf("x", Fruit))
        assert(Lemon:isSubclassOf(Fruit) and not Fruit:isSubclassOf(Fruit) and not Fruit:isSubclassOf(Lemon))
        same(tostring(Lemon), "class Lemon")
        same(tostring(lemon), "instance of class Lemon")
        assert(Lemon:allocate().weight == nil)
    """)


def test_a_later_change_to_a_parent_reaches_subclasses_that_do_not_override_it(lua):
    lua("""
        local A = class("A")
        local B = class("B", A)
        local C = class("C", B)
        local c = C()
        function A:which() return "a" end
        same(c:which(), "a")
        function B:which() return "b" end
        function A:which() return "again" end
        same(c:which(), "b")
        B.which = nil
        same(c:which(), "again")
    """)


def test_statics_are_inherited_and_hidden_from_instances(lua):
    lua("""
        local A = class("A")
        local seen
        A.static.limit = 3
        function A.static:subclassed(child) seen = child end
        local B = class("B", A)
        assert(B.limit == 3 and B.static.limit == 3 and B().limit == nil and seen == B)
        B.static.limit = 4
        assert(A.limit == 3 and B.limit == 4)
    """)


def test_a_mixin_brings_methods_and_statics_and_is_told(lua):
    lua("""
        local Wings = { static = { count = 2 }, fly = function() return "flap" end }
        function Wings:included(owner) owner.static.winged = self == Wings end
        local Bee = class("Bee"):include(Wings, { buzz = print })
        assert(Bee():fly() == "flap" and Bee.count == 2 and Bee.winged and Bee.buzz and Bee.included == nil)
    """)


def test_metamethods_are_inherited_even_when_added_later(lua):
    lua("""
        local Vector = class("Vector")
        local Point = class("Point", Vector)
        function Vector:initialize(n) self.n = n end
        function Vector:__add(other) return self.class(self.n + other.n) end
        function Vector:__lt(other) return self.n < other.n end
        function Vector:__call() return self.n end
        function Vector:__index(key) return key .. "?" end
        function Vector:__newindex(key, value) rawset(self, key, value * 10) end
        local sum = Point(1) + Point(2)
        assert(sum() == 300 and sum.class == Point and Point(1) < Point(2) and sum.other == "other?")
    """)


def test_an_entity_class_may_have_an_index_of_its_own(lua):
    lua("""
        local Odd = class("Odd", Body)
        Odd.__index = { answer = 42 }
        local odd = Odd{ mass = 3 }
        assert(odd.answer == 42 and odd.mass == 3 and odd:GetMass() == 3)
    """)


def test_super_is_the_parent_of_the_defining_class(lua):
    assert lua("""
        local A = class("A", Entity)
        local B = class("B", A)
        local C = class("C", B)
        local D = class("D", C)
        function A:Say(word) return "a" .. word end
        function B:Say(word) assert(super == A and super.name == "A"); return "b" .. super.Say(self, word) end
        function C:Say(word) return "c" .. (function() return super:Say(self, word) end)() end
        function C:Think(dt) super.Think(self, dt); thought = true end
        function A.static:Make() return "made" end
        function B.static:Make() return super:Make() .. "!" end
        D():Spawn()
        Sim.Step(1)
        return D():Say("?"), thought, D:Make(), super == nil
    """) == ("cba?", True, "made!", True)


def test_a_mixins_super_follows_each_class_that_includes_it(lua):
    assert lua("""
        local calls = 0
        local Loud = { Say = function(self) calls = calls + 1; return super.Say(self):upper() end }
        local Cat, Dog = class("Cat"), class("Dog")
        function Cat:Say() return "meow" end
        function Dog:Say() return "woof" end
        local Lion, Wolf = class("Lion", Cat):include(Loud), class("Wolf", Dog):include(Loud)
        return Lion():Say(), Wolf():Say(), calls
    """) == ("MEOW", "WOOF", 2)


@pytest.mark.parametrize("names", list(itertools.permutations("ABC")))
def test_class_files_load_in_any_order_and_may_name_each_other(game, names):
    base, middle, leaf = names
    game.write(f"entities/{base}.lua", f'{base} = class("{base}", Entity)\n{base}.defaults = {{ child = {leaf} }}')
    game.write(f"entities/deep/er/{middle}.lua", f'{middle} = class("{middle}", {base})')
    game.write(f"entities/{leaf}.lua", f'{leaf} = class("{leaf}", {middle})')
    assert game.open().eval(f"{leaf}().child == {leaf} and {leaf}:isSubclassOf({base})")


def test_a_class_kept_in_a_local_still_gets_its_global(game):
    game.write("entities/Coin.lua", 'local Coin = class("Coin", Entity)\nreturn Coin')
    game.write("entities/Cent.lua", 'Cent = class("Cent", Coin)')
    assert game.open().eval('CreateEntity("Cent"):isInstanceOf(Coin) and require("entities.Coin") == Coin')


def test_a_projects_names_win_and_do_not_disturb_the_engine(game):
    game.write("entities/Body.lua", 'Body = class("Body", Body)\nBody.defaults = { mine = true }')
    game.write("entities/Arm.lua", 'Arm = class("Arm", Body)')
    game.scene("Entities, Worlds, string.format, table.insert, pairs = 1, 2, nil, nil, nil")
    box = game.open()
    assert box.eval("Arm().mine, Body.super == moonbox.Body, Physics_Circle().mine") == (True, True, None)
    assert box.eval("local e = Physics_Circle():Spawn(); Sim.Step(2); return tostring(e.world)") == "World 1"


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"A": 'A = class("A", Physics_Rectangel)'}, r"A.lua:1: .*Did you mean Physics_Rectangle\?"),
        ({"A": 'A = class("A", "Body")'}, "A.lua:1: .*without quotes"),
        ({"A": 'A = class("A", B)', "B": 'B = class("B", A)'}, "own ancestor"),
        ({"A": "", "more/A": ""}, "entities/A.lua and entities/more/A.lua"),
    ],
)
def test_a_class_file_that_cannot_load_says_why(game, files, says):
    for name, text in files.items():
        game.write(f"entities/{name}.lua", text)
    with pytest.raises(ScriptError, match=says):
        game.open()
