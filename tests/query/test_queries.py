import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moonbox import Sandbox, ScriptError

# Crates 1 to 5 are 32 wide, at x = 100 to 500. Entity 6 is a ball, and 7 has no body.
SCENE = """
Crate = class("Crate", Physics_Rectangle)
Worlds[1]:SetGravity(0, 0)
for i = 1, 5 do Crate{ x = 100 * i, mass = i, hp = 10 * i, team = i % 2 == 0 and "red" or "blue" }:Spawn() end
Physics_Circle{ pos = { 0, 500 }, name = "ball", velocity = { 3, 4 }, speed = 99 }:Spawn():AddTag("round")
Entity{ pos = { 0, -500 } }:Spawn()

function ids(query)
  local list = {}
  query:Each(function(entity) list[#list + 1] = entity:GetID() end)
  return list
end
"""


@pytest.fixture(autouse=True)
def scene(game):
    game.scene(SCENE)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Query()", [1, 2, 3, 4, 5, 6, 7]),
        ("Query('Body')", [1, 2, 3, 4, 5, 6]),
        ("Query():Where('hp < 40 and x > 150')", [2, 3]),
        ("Query():Where('not (hp < 40)')", [4, 5]),
        ("Query():Where('hp ~= 20 -- the others')", [1, 3, 4, 5]),
        ("Query():Where('20 ~= self.hp')", [1, 3, 4, 5]),
        ("Query():Where('hp == nil')", [6, 7]),
        ("Query():Where('hp ~= nil and math.abs(hp - 30) <= 1e1')", [2, 3, 4]),
        ("Query():Where('math.abs(hp) > 40')", [5]),
        ("Query():Where('name:find(\"^b\")')", [6]),
        ('Query():Where([[name ~= "ball" and class .. "\\"x" == \'Entity"x\']])', [7]),
        ("Query():Where('speed == 5 and self.speed == 99')", [6]),
        ("Query():Where('self:GetMass() == 5')", [5]),
        ("Query():Where('friction == 0.5 and id > 4')", [5, 6]),
        ("Query():Where(function(e) return e.hp > 30 end)", [4, 5]),
        ("Query():Where{ team = 'red', class = Crate }", [2, 4]),
        ("Query():Tagged('round')", [6]),
        ("Query():OrderBy('hp', 'desc')", [5, 4, 3, 2, 1, 6, 7]),
        ("Query(Crate):OrderBy('team'):OrderBy('hp', 'desc')", [5, 3, 1, 4, 2]),
        ("Query():Limit(2):OrderBy('x', 'desc')", [2, 1]),
        ("Query():Limit(1):Near(200, 0, 1)", []),
        ("Query():Near(150, 0, 35)", [1, 2]),
        ("Query():Near(150, 0, 33)", []),
        ("Query():InBox(285, 5, 115, -5):Near(0, 0, 250)", [1, 2]),
        ("Query():At(15, 515)", []),
        ("Query():At(10, 510)", [6]),
        ("Query():Near(3, -504, 5)", [7]),
        ("Query():InBox(-1, -501, 1, 501)", [6, 7]),
    ],
)
def test_a_query_finds(lua, query, expected):
    assert lua(f"ids({query})") == expected


def test_a_query_is_a_value_that_runs_anew_and_that_narrowing_leaves_alone(lua):
    assert lua("""
        local weak = Query(Crate):Where("hp < limit")
        limit = 25
        weak:Limit(1):OrderBy("hp"):Select("id")
        local before = weak:Count()
        limit = 35
        Crate{ hp = 1 }
        return before, weak:Count(), weak:Where("spawned"):Count()
    """) == (2, 4, 3)


def test_aggregates_skip_those_that_lack_the_value(lua):
    assert lua("local q = Query() return q:Sum('hp'), q:Avg('hp'), q:Min('team'), q:Max('hp / mass + id')") == (
        150,
        30,
        "blue",
        15,
    )
    assert lua("Query():CountBy('team')") == {"blue": 3, "red": 2}
    assert lua("local q = Query():Limit(0) return q:Sum('hp'), q:Avg('hp'), q:Max('hp'), q:First()") == (0, *[None] * 3)


def test_rows_have_the_selected_columns(lua):
    rows = lua("Query():Limit(1):Select('id', 'hp * 2', { half = function(e) return e.hp / 2 end }):Rows()")
    assert rows == [{"id": 1, "hp * 2": 20, "half": 5}]


def test_places_are_in_every_world_unless_one_is_named_and_never_hold_the_unspawned(lua):
    assert lua("""
        CreateWorld{}
        Entities.Get(2):SetWorld(2):SetPos(100, 0)
        Crate{ x = 100 }
        return ids(Query():At(100, 0)), ids(Query():At(100, 0):InWorld(2))
    """) == ([1, 2], [2])


def test_sleepers_still_touch(lua):
    assert lua("""
        Query():Remove()
        Worlds[1]:SetGravity(0, -980)
        local ground, low, high = floor(), Crate{ y = 16 }:Spawn(), Crate{ y = 48 }:Spawn()
        Sim.Step(300)
        same(Query():Where("sleeping"):Touching(ground):First(), low)
        same(Query():Touching(high):First(), low)
        return Query():Touching(Crate):Count(), Query():Limit(1):Touching("Crate"):Count()
    """) == (3, 1)


def test_bulk_edits_count_and_give_each_entity_its_own_table(lua):
    assert lua(
        "Query(Crate):Where('hp > 30'):Set{ y = 7, mass = 9, bag = {} }, Query():Sum('y * mass * #bag + y')"
    ) == (
        2,
        14,
    )
    lua("Query(Crate):Set{ bag = {} } assert(Entities.Get(1).bag ~= Entities.Get(2).bag)")
    assert lua("Query():Where{ team = 'red' }:Remove(), Entities.Count()") == (2, 5)


@pytest.mark.parametrize("bad", ["mass = -1", "x = 'far'", "sprite = 'nope.png'", "id = 9", "radius = 0", "1"])
def test_a_bulk_edit_with_a_bad_value_changes_nothing(lua, bad):
    assert lua(f"""
        raises(function() Query():Set{{ hp = 0, y = 1, {bad} }} end, "Query:Set")
        return Query():Sum("hp"), Query():Sum("y")
    """) == (150, 0)


def test_a_bulk_edit_that_a_class_refuses_halfway_is_undone(lua):
    assert lua("""
        function Crate:SetWidth(width)
          if self.hp == 0 and self:GetID() == 3 then error("not this one") end
          self:AddCircle{ radius = 500 }
          return super.SetWidth(self, width)
        end
        raises(function() Query():Set{ hp = 0, pos = { 0, 900 }, width = 2, fresh = true } end, "not this one")
        return Query():Sum("hp"), ids(Query():At(115, 0)), Entities.Get(1).fresh
    """) == (150, [1], None)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("Query():Where('hp <')", '"hp <": unexpected symbol'),
        ("Query():Where('hp = 1')", "write =="),
        ("Query():Where('hp != 1')", "~="),
        ("Query():Where('1) or (2')", "1) or (2"),
        ("Query():Where('hp < \"x\"'):All()", "Crate #1: attempt to compare number with string"),
        ("Query():Where('idz(hp)'):All()", "Did you mean ids?"),
        ("Query():Where(function() error('mine') end):All()", "mine"),
        ("Query():Where('sin(x) > 0'):All()", "sin is not defined. Did you mean math.sin?"),
        ("Query():Sum('math.sine(x)')", "math.sine is not defined. Did you mean sin?"),
        ("Query():Where('1 < Sim.Tim()'):All()", "Sim.Tim is not defined. Did you mean Time?"),
        ("Query():Sum(function(e) return math.sine(1) end)", "Did you mean sin?"),
        ("Query():ApplyForce(1, 0)", "Did you mean AddForce?"),
        ("Query():Where(true)", "a function or an expression"),
        ("Query('Crat')", "Did you mean Crate?"),
        ("Query(Crat)", "Did you mean Crate?"),
        ("Query().Count()", "with a colon"),
        ("Query():Remove('hp < 3')", "takes nothing"),
        ("Query():Near(0, 0, -1)", "radius"),
        ("Query():At(0 / 0, 0)", "NaN"),
        ("Query():OrderBy('hp', 'decs')", "Did you mean desc?"),
        ("Query():OrderBy('name or hp'):All()", "all numbers"),
        ("Query():Sum('team')", '"blue" for Crate #1'),
        ("Query():Limit(1.5)", "whole number"),
        ("Query():InWorld(4)", "a world"),
    ],
)
def test_bad_input_says_what_is_wrong(game, code, said):
    with pytest.raises(ScriptError) as caught:
        game.open().eval(code)
    assert said in str(caught.value)


def test_a_name_that_no_entity_has_gets_a_hint_but_only_once_from_a_script(game, capsys):
    box = game.open()
    assert box.eval("Query():Where('hpp < 20'):Count()") == 0
    assert "Did you mean hp?" in capsys.readouterr().err
    game.scene(SCENE + "Timers.Every(0.02, function() Query():Where('teem == 1 or stunned'):Count() end)")
    game.open().step(10)
    [warning] = capsys.readouterr().err.splitlines()
    assert "Did you mean team?" in warning


def test_python_gets_rows_that_all_have_the_same_keys(game):
    box = game.open()
    assert box.query(where="id > 5", select=["name", "hp"]) == [
        {"name": "ball", "hp": None},
        {"name": None, "hp": None},
    ]
    assert box.query("Crate", where={"team": "blue"}, select="id", order_by="hp", descending=True, limit=1) == [
        {"id": 5}
    ]
    assert box.query() == box.eval("Entities.All()") == box.eval("Query()")


@settings(max_examples=15)
@given(st.lists(st.none() | st.integers(0, 4), max_size=12), st.integers(0, 4), st.integers(0, 12))
def test_filtering_sorting_and_limiting_agree_with_python(values, least, limit):
    with Sandbox(args={"values": [False if value is None else value for value in values]}) as box:
        box.eval("for _, value in ipairs(Sim.Args.values) do Entity{ v = value or nil } end")
        rows = box.query(where=f"v >= {least}", order_by="v", descending=True, limit=limit, select="id")
    kept = [(-value, index) for index, value in enumerate(values, 1) if value is not None and value >= least]
    assert [row["id"] for row in rows] == [index for _, index in sorted(kept)[:limit]]


def test_a_query_in_a_local_follows_an_edit_and_finds_live_entities(game):
    game.write("entities/Barrel.lua", 'Barrel = class("Barrel", Entity)')
    finder = """
        Finder = class("Finder", Entity)
        local weak = Query(Barrel):Where("hp < 2"):OrderBy("hp"):Where(function(e) return e.hp > 0 end)
        function Finder:Find() return weak:Sum("hp") end
    """
    game.write("entities/Finder.lua", finder)
    box = game.open()
    assert box.eval("for hp = 0, 3 do Barrel{ hp = hp } end return Finder():Find()") == 1
    game.edit("entities/Finder.lua", '"hp < 2"):OrderBy("hp")', '"hp < 9"):OrderBy("hp", "desc"):Limit(2)')
    assert box.reload().ok
    assert box.eval("Finder():Find()") == 5


def test_an_entity_with_a_rigid_body_has_a_bodys_settings(lua):
    assert lua("""
        Entities.Get(7):AddComponent(RigidBody2DComponent{})
        Query():Where("id == 7"):Set{ mass = 4, friction = 0.25 }
        return Entities.Get(7):GetMass(), ids(Query():Where("friction < 0.5"))
    """) == (4, [7])


def test_the_class_column_may_be_compared_with_a_class(lua):
    assert lua("""
        Body(); Body(); Entity()
        return #Query():Where("class == Body"), #Query() - #Query():Where("class ~= moonbox.Body"),
          #Query():Where("class == 'Body'")
    """) == (2, 2, 2)
