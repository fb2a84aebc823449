"""An edit reaches all running code: closures from play, what the scene made with a class, and a renamed class."""

import pytest

from moonbox.bridge import Host

WARM = True
MAIN, FOE, HILL = "scripts/main.lua", "entities/Foe.lua", "entities/Hill.lua"

RINGER = """local PREFIX = "#"
Foe = class("Foe", Entity)
function Foe:Prefix() return PREFIX end
function Foe:OnSpawn()
  local rings, spare = 0, 7
  self.peek = function() return rings end
  self:Every(1, function()
    rings = rings + 1
    self.said = "old " .. rings
  end)
end
"""


def save(game, box, name, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        game.edit(name, old, new)
    report = box.reload()
    assert report.ok, str(report)
    return str(report)


@pytest.fixture(params=[FOE, MAIN, "foe.lua"])
def ringing(game, request):
    """A foe from play that has rung twice, and a function that edits whichever file has its class."""
    game.scene("require 'foe'" if request.param == "foe.lua" else "")
    game.write(request.param, RINGER)
    box = game.open()
    box.eval("foe = Foe():Spawn(); Sim.Step(130)")
    return box, lambda *edits: save(game, box, request.param, *edits)


def test_a_closure_from_play_takes_each_edit_and_shares_its_variables_as_before(ringing):
    box, edit = ringing
    assert "keeps" not in edit('"old "', '"new "')
    assert box.eval("Sim.Step(60); return foe.said, foe.peek()") == ("new 3", 3)
    edit('"new " .. rings', "PREFIX .. math.floor(rings)", "return rings", "return -rings")
    edit('"#"', '"no. "')
    assert box.eval("Sim.Step(60); return foe.said, foe.peek()") == ("no. 4", -4)


def test_a_closure_is_recognised_among_functions_that_are_put_around_it(ringing):
    box, edit = ringing
    before = "  self:Every(1, function()\n    self.blinked = true\n  end)\n  self:Every(1, f"
    edit("  self:Every(1, f", before, '"old "', '"new "', "Foe = ", "local function id(x) return x end\nFoe = ")
    assert box.eval("Sim.Step(60); return foe.said, foe.blinked") == ("new 3", None)


def test_a_closure_that_needs_a_variable_that_it_never_captured_is_reported_until_it_does_not(ringing):
    box, edit = ringing
    report = edit('"old " .. rings', '"new " .. rings + spare')
    assert ".lua:7 keeps its old code, since it now needs spare" in report
    assert box.eval("Sim.Step(60); return foe.said") == "old 3"
    assert "keeps" not in edit(" + spare", "")
    assert box.eval("Sim.Step(60); return foe.said") == "new 4"


def test_a_deleted_closure_is_reported_and_not_given_the_code_of_another(ringing):
    box, edit = ringing
    report = edit("self.peek = function() return rings end", "table.sort({}, function(a, b) return a < b end)")
    assert ".lua:6 keeps its old code, since the file no longer has it" in report
    assert box.eval("foe.peek()") == 2


def test_an_edited_closure_is_saved_and_stopped_like_any_other(game, ringing):
    box, edit = ringing
    box.eval("foe:SetName('foe')")
    box.save(game.root / "old.json")
    edit('"old "', '"new "')
    box.save(game.root / "new.json")
    for name in "old.json", "new.json":
        box.load(game.root / name)
        assert box.eval("Sim.Step(60); return Entities.Named('foe').peek()") == 3
    assert box.eval("Entities.Named('foe').said") == "new 3"


@pytest.mark.parametrize("make", ["coroutine.wrap", "coroutine.create"])
def test_a_coroutine_inside_an_edited_function_is_reported(game, make):
    body = f"self.plan = {make}(function() while true do coroutine.yield('a') end end)"
    game.write(FOE, f"Foe = class('Foe', Entity)\nfunction Foe:OnSpawn()\n{body}\nend\nFoe.size = 1")
    box = game.open()
    box.eval("Foe():Spawn(); local plan = Foe():Spawn().plan; if type(plan) == 'function' then plan() end")
    assert "coroutine" not in save(game, box, FOE, "size = 1", "size = 2")
    report = save(game, box, FOE, "'a'", "'b'")
    assert "A coroutine in entities/Foe.lua:3 goes on with its old code" in report
    assert "Sequence" in report
    assert "There are 2" in report


HILLS = """local HEIGHT = 10
local SPEED = 1
Hill = class("Hill", Entity)
Hill.static.COUNT = 2
local function peak(i) return i * HEIGHT end
function Hill.static.Row()
  for i = 1, Hill.COUNT do Hill{ name = "h" .. i, top = peak(i) }:Spawn() end
end
function Hill:initialize() self.age = 1 end
function Hill:Think() self.speed = SPEED end
"""
TOPS = "local t = {} for i, e in ipairs(Entities.All()) do t[i] = { e:GetID(), e.top, e.age } end return t"


@pytest.fixture
def hills(game):
    game.write(HILL, HILLS)
    game.scene("Hill.Row()")
    return game.open()


def test_functions_and_constants_of_a_class_reach_what_the_scene_made(game, hills):
    save(game, hills, HILL, "HEIGHT = 10", "HEIGHT = 20")
    assert hills.eval(TOPS) == [[1, 20, 1], [2, 40, 1]]
    save(game, hills, HILL, "i * HEIGHT", "i + HEIGHT")
    save(game, hills, HILL, "COUNT = 2", "COUNT = 3")
    assert hills.eval(TOPS) == [[1, 21, 1], [2, 22, 1], [3, 23, 1]]


@pytest.mark.parametrize(
    ("scene", "maker"),
    [
        ("Hill['Ro' .. 'w']()", "Hill.static.Row"),
        ("local hill = CreateEntity('Hi' .. 'll'); hill[('row'):gsub('r', 'R')](hill); hill:Remove()", "Hill:Row"),
        ("_G['Ro' .. 'w']()", "Row"),
    ],
)
def test_a_name_that_the_scene_puts_together_is_one_that_it_uses_after_a_load_too(game, scene, maker):
    game.write(HILL, HILLS.replace("Hill.static.Row", maker))
    game.scene(scene)
    box = game.open()
    save(game, box, HILL, "HEIGHT = 10", "HEIGHT = 20")
    assert box.eval("Entities.Named('h2').top") == 40
    box.restore(box.snapshot())
    save(game, box, HILL, "HEIGHT = 20", "HEIGHT = 30")
    assert box.eval("Entities.Named('h2').top") == 60


def test_an_initialize_that_is_saved_with_a_constant_still_leaves_live_entities_their_values(game, hills):
    save(
        game, hills, HILL, "COUNT = 2", "COUNT = 3", "age = 1", "age = AGE", "local SPEED", "local AGE = 5\nlocal SPEED"
    )
    assert hills.eval(TOPS) == [[1, 10, 1], [2, 20, 1], [3, 30, 5]]


def test_an_edit_that_the_scene_does_not_use_does_not_run_it(game, hills, monkeypatch):
    read, read_script = [], Host.read_script
    monkeypatch.setattr(Host, "read_script", lambda self, name: read.append(name) or read_script(self, name))
    save(game, hills, HILL, "SPEED = 1", "SPEED = 2", "age = 1", "age = 2", "self.speed", "self.pace")
    assert HILL.encode() in read
    assert MAIN.encode() not in read


@pytest.mark.parametrize("age", ["1", "2"])
def test_a_class_that_breaks_the_scene_changes_nothing_until_the_scene_is_edited_to_match(game, hills, age):
    game.write(HILL, HILLS.replace("static.Row", "static.Line").replace("age = 1", f"age = {age}"))
    assert f"{MAIN}:1" in str(hills.reload().errors[0])
    assert hills.eval("Hill.Line, type(Hill.Row)") == (None, "function")
    save(game, hills, MAIN, "Row", "Line")
    assert hills.eval(TOPS) == [[1, 10, 1], [2, 20, 1]]


def test_a_scene_that_lacks_a_deleted_class_does_not_hold_up_edits_of_the_others(game):
    game.write(HILL, HILLS)
    game.write(FOE, RINGER)
    game.scene("Hill.Row(); Foe()")
    box = game.open()
    (game.root / FOE).unlink()
    assert box.reload().ok
    assert f"{MAIN} made stays as it is" in save(game, box, HILL, "COUNT = 2", "COUNT = 3")
    assert box.eval("Sim.Stop(); return Hill.COUNT") == 3


def rename(game, old, new):
    for path in list(game.root.rglob("*.lua")):
        text = path.read_text()
        path.unlink()
        path.with_stem(path.stem.replace(old, new)).write_text(text.replace(old, new))


def test_a_class_and_a_component_that_are_renamed_with_their_files_keep_their_instances(game):
    game.write(FOE, RINGER)
    game.write("entities/Fuel.lua", 'Fuel = class("Fuel", Component)\nFuel.defaults = { left = 5 }')
    game.scene("placed = Foe{ hp = 9 }:Spawn()\nplaced:AddComponent(Fuel())")
    box = game.open()
    box.eval("foe = Foe():Spawn(); placed.hp = 1; placed:GetComponent(Fuel).left = 2; Sim.Step(130)")
    rename(game, "Foe", "Orc")
    rename(game, "Fuel", "Gas")
    report = save(game, box, "entities/Orc.lua", '"old "', '"new "')
    assert "Orc: renamed from Foe" in report
    assert "Gas: renamed from Fuel" in report
    assert box.eval("Foe, Fuel, foe:GetClassName(), #Entities.OfType('Orc')") == (None, None, "Orc", 2)
    assert box.eval("Sim.Step(60); return foe.said, placed.hp, placed:GetComponent(Gas).left") == ("new 3", 1, 2)
    box.eval("Sim.Stop()")
    assert box.eval("Entities.Count(), placed:GetID(), placed.class == Orc, Foe") == (1, 1, True, None)


def test_a_class_that_is_renamed_before_the_scene_is_edited_to_match_keeps_its_instances(game):
    game.write(FOE, RINGER)
    game.scene("placed = Foe{ hp = 9 }:Spawn()")
    box = game.open()
    box.eval("foe = Foe():Spawn(); placed.hp = 1; Sim.Step(130)")
    rename(game, "Foe", "Orc")
    game.edit(MAIN, "Orc", "Foe")
    assert "Orc: renamed from Foe" in save(game, box, "entities/Orc.lua", '"old "', '"new "')
    assert save(game, box, MAIN, "Foe{ hp = 9", "Orc{ hp = 9, rank = 2") == f"{MAIN}: rank unset → 2 on Orc #1"
    assert box.eval("Sim.Step(60); return Entities.Count(), placed.hp, placed.said") == (2, 1, "new 3")
    box.eval("Sim.Stop()")
    assert box.eval("Entities.Count(), placed.class == Orc, placed.hp, placed.rank") == (1, True, 9, 2)


def test_a_class_that_only_takes_the_place_of_another_is_not_that_one_renamed(game):
    game.write(FOE, RINGER)
    box = game.open()
    box.eval("foe = Foe()")
    (game.root / FOE).unlink()
    game.write(HILL, HILLS)
    assert "Foe: deleted" in str(box.reload())
    assert box.eval("foe:GetClassName()") == "Foe"


def test_a_class_reloads_with_those_that_depend_on_it_and_without_the_others(game, monkeypatch):
    game.write(HILL, 'Hill = class("Hill", Entity)\nHill.size = 1\nfunction Hill:Top() return 1 end')
    game.write("entities/Alp.lua", 'Alp = class("Alp", Hill)')
    game.write("entities/Map.lua", 'Map = class("Map")\nMap.size = Alp.size * 10')
    game.write("entities/Key.lua", 'Key = class("Key")\nfunction Key.Size() return Hill.size end')
    game.write("entities/Atlas.lua", "sizes = { Key.Size() }")
    game.write(FOE, RINGER)
    box = game.open()
    box.eval("Foe.Top = Hill.Top")
    read, read_script = [], Host.read_script
    monkeypatch.setattr(Host, "read_script", lambda self, name: read.append(name) or read_script(self, name))
    save(game, box, HILL, "size = 1", "size = 2", "return 1", "return 2")
    assert box.eval("Alp():Top(), Foe():Top(), Map.size, sizes[1]") == (2, 2, 20, 2)
    assert FOE.encode() not in read
    assert save(game, box, FOE, '"#"', '"no. "') == 'Foe: PREFIX "#" → "no. "'


TILES = """local MAP = { 1, 2, 3 }
for i, x in ipairs(MAP) do
  Physics_Rectangle{ x = x * 50, hp = i, body_type = "static" }:Spawn()
end
ball = Physics_Circle{ y = 99, mass = 1 }:Spawn()
"""
ROWS = "local t = {} for i, e in ipairs(Entities.All()) do t[i] = { e:GetID(), e:GetPos(), e.hp } end return t"


def test_tiles_that_one_edit_passes_by_follow_the_next_after_a_load_too(game):
    game.scene(TILES)
    box = game.open()
    assert save(game, box, MAIN, "mass = 1", "mass = 2") == f"{MAIN}: mass 1 → 2 on Physics_Circle #4"
    save(game, box, MAIN, "ball =", "\nball =", "local MAP", "\nlocal MAP")
    box.save(game.root / "a.json")
    box.load(game.root / "a.json")
    save(game, box, MAIN, "2, 3 }", "2, 5 }")
    assert box.eval(ROWS) == [[1, 50, 1], [2, 100, 2], [3, 250, 3], [4, 0]]


@pytest.mark.parametrize(
    ("old", "new", "question", "answer"),
    [
        ("ball =", "count = Entities.Count()\nball =", "count", 3),
        ("ball =", "count = Hill.Count()\nball =", "count", 3),
        ("ball =", "id = Entity():GetID()\nball =", "id", 5),
        ("for i", "table.remove(MAP)\nfor i", "Entities.Count()", 3),
        ("for i", "local same = MAP\nsame[4] = 4\nfor i", "Entities.Count()", 5),
        ("for i", "local Physics_Rectangle = Physics_Circle\nfor i", "#Entities.OfType(Physics_Circle)", 4),
    ],
)
def test_an_edit_that_bears_on_unedited_tiles_sees_them(game, old, new, question, answer):
    game.write(HILL, 'Hill = class("Hill")\nfunction Hill.Count() return Entities.Count() end')
    game.scene(TILES)
    box = game.open()
    save(game, box, MAIN, old, new)
    assert box.eval(question) == answer


def test_random_tiles_that_one_edit_passes_by_keep_their_numbers_until_the_seed_is_edited(game):
    scene = "local SEED = 1\nmath.randomseed(SEED)\n" + TILES.replace("hp = i", "hp = math.random(1000000)")
    game.scene(scene)
    box = game.open()
    first = box.eval(ROWS)
    save(game, box, MAIN, "ball =", "luck = math.random(1000000)\nball =")
    assert box.eval("luck") not in [row[-1] for row in first]
    save(game, box, MAIN, "x * 50", "x * 60")
    assert [row[-1] for row in box.eval(ROWS)] == [row[-1] for row in first]
    save(game, box, MAIN, "SEED = 1", "SEED = 2")
    assert box.eval(ROWS) == game.open().eval(ROWS)


def test_tiles_whose_class_counts_them_are_counted_with_a_new_one(game):
    game.write(HILL, 'Hill = class("Hill", Entity)\nmade = 0\nfunction Hill:initialize() made = made + 1 end')
    game.scene("for x = 1, 3 do Hill{ x = x } end\n-- more")
    box = game.open()
    save(game, box, MAIN, "-- more", "Hill{ y = 1 }")
    assert box.eval("made") == 4


@pytest.mark.parametrize("ending", ["Sim.Restart()", "Sim.Stop()"])
def test_the_report_says_nothing_of_functions_that_only_a_former_world_had(game, ending):
    maker = "function Make()\n%s\nend"
    game.scene(maker % "local Imp = class('Imp', Entity)\nfunction Imp:Grin() end\nImp().wink = function() end")
    box = game.open()
    box.eval(f"Make() {ending}")
    game.scene(maker % "")
    assert str(box.reload()) == "globals: Make changed"
