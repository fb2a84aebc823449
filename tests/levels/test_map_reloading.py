"""Saving in the map editor, for a map that the scene made and for one that play made."""

import json

import pytest

from moonbox.bridge import Host
from support.maps import ldtk, ldtk_level, thing, tmx

MAKE = 'map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()'
IMP = """Imp = class("Imp", Entity)
function Imp:OnSpawn() self:Every(1, function() self.beats = (self.beats or 0) + 1 end) end
function Imp:Think() self:SetPos(x_of(self) + 1, y_of(self)) end
"""
ANN, BOB, CAT = thing(1, "Imp", 0, name="ann", hp=1), thing(2, "Imp", 16, name="bob"), thing(3, "Imp", 32, name="cat")
NAMES = "local names = {} for at, imp in ipairs(Entities.OfType(Imp)) do names[at] = imp.name end return names"


@pytest.fixture(params=["scene", "play"])
def box(game, request):
    game.write("entities/Imp.lua", IMP)
    game.write("maps/a.tmx", tmx("####", objects=ANN + BOB + CAT))
    game.scene(MAKE if request.param != "play" else f"function Begin() {MAKE} end")
    box = game.open()
    box.eval('if Begin then Begin() end; Sim.Step(10); map:SetTile("Ground", 1, 1, nil):SetTile("Ground", 2, 1, 2)')
    if request.param == "load":
        box.eval('Sim.Save("one.json"); Sim.Load("one.json")')
    yield box
    assert box.errors == []


def saved(game, box, text):
    game.write("maps/a.tmx", text)
    report = box.reload()
    assert report.ok, str(report)
    return str(report)


def row(box):
    return box.eval('local t = {} for at = 1, 4 do t[at] = map:GetTile("Ground", at, 1) or 0 end return t')


@pytest.mark.parametrize("box", ["scene", "play", "load"], indirect=True)
def test_edited_tiles_and_objects_change_and_all_else_stays(game, box):
    box.eval('Entities.Named("bob"):Remove(); Entities.Named("ann").mood = "calm"')
    dan = thing(4, "Imp", 48, name="dan")
    report = saved(
        game, box, tmx("#-#.", objects=dan + ANN.replace('value="1"', 'value="9"') + BOB.replace("16", "20", 1))
    )
    assert "maps/a.tmx: 2 tiles changed in Ground (replacing 1 from play)" in report
    assert '"dan" added' in report and '"cat" removed' in report and "hp" in report
    assert (row(box), box.eval(NAMES)) == ([0, 4, 1, 0], ["ann", "dan"])
    box.eval("""
        local ann = Entities.Named("ann")
        same(x_of(ann), 18); same(ann.hp, 9); same(ann.mood, "calm"); same(map:GetEntity(4).name, "dan")
        same(Query(Tilemap):At(56, 8):Count(), 0); same(Query(Tilemap):At(40, 8):Count(), 1)
        Sim.Step(61)
    """)
    saved(game, box, tmx("#-#.", objects=thing(4, "Imp", 200, name="dan") + ANN))
    box.eval("same(x_of(map:GetEntity(4)), 208); same(map:GetEntity(4).beats, 1); same(x_of(map:GetEntity(1)), 79)")
    assert str(box.reload()) == "No file has changed."


@pytest.mark.parametrize("again", ["map:Rebuild()", 'map:SetFile("b.tmx"):SetFile("a.tmx")'])
def test_edits_reach_objects_that_were_made_again(game, box, again):
    game.write("maps/b.tmx", tmx("#"))
    box.eval(f"{again} Sim.Step(5) {again}")
    saved(game, box, tmx("####", objects=ANN.replace('value="1"', 'value="9"') + CAT))
    assert (box.eval(NAMES), box.eval('Entities.Named("ann").hp')) == (["ann", "cat"], 9)


@pytest.mark.parametrize("box", ["scene"], indirect=True)
def test_a_map_can_be_renamed_together_with_the_scene(game, box):
    (game.root / "maps/a.tmx").rename(game.root / "maps/cave.tmx")
    game.edit("scripts/main.lua", "a.tmx", "cave.tmx")
    assert box.reload().ok
    assert (box.eval("map:GetFile()"), box.eval(NAMES)) == ("maps/cave.tmx", ["ann", "bob", "cat"])
    assert box.eval('x_of(Entities.Named("ann"))') == 18  # where it has walked to
    game.write("maps/cave.tmx", tmx("####", objects=ANN.replace('value="1"', 'value="9"') + CAT))
    assert box.reload().ok
    assert (box.eval(NAMES), box.eval('Entities.Named("ann").hp')) == (["ann", "cat"], 9)


def test_a_bad_save_changes_nothing(game, box):
    before = box.eval("Sim.Hash()")
    good = tmx("....", objects=ANN)
    for text in good[:-20], good.replace("Ground", "Floor"), tmx("....", objects=thing(1, "Imp", 0, scale=-1)):
        game.write("maps/a.tmx", text)
        report = box.reload()
        assert not report.ok and "maps/a.tmx" in str(report)
        assert box.eval("Sim.Hash()") == before
    saved(game, box, good)
    assert (row(box), box.eval(NAMES)) == ([0] * 4, ["ann"])


def test_a_saved_tileset_template_or_class_reaches_the_map(game, box):
    saved(game, box, tmx("####", objects='<object id="9" template="kit/coin.tx" x="0" y="0"/>'))
    game.write("entities/Coin.lua", 'Coin = class("Coin", Entity)')
    assert '"gold" added' in str(box.reload())
    game.edit("maps/kit/coin.tx", '"true"', '"false"')
    game.edit("maps/kit/ground.tsx", "16,-8", "16,-16")
    assert box.reload().changed == ["maps/kit/coin.tx", "maps/kit/ground.tsx"]
    box.eval(
        """
        same(Entities.Count(Coin), 1); same(map:GetEntity(9).shiny, false)
        close(select(2, Worlds[1]:Raycast(24, 40, 24, 0)).y, 8)
    """
    )


def test_stop_and_load_bring_the_maps_edits_along(game):
    game.write("entities/Imp.lua", IMP)
    game.write("maps/a.tmx", tmx("####", objects=ANN + BOB))
    game.scene(MAKE)
    box = game.open()
    box.eval('Sim.Step(5); map:SetTile("Ground", 1, 1, nil); Sim.Save("one.json")')
    saved(game, box, tmx("###.", objects=ANN + CAT))
    box.eval("Sim.Stop()")
    assert (row(box), box.eval(NAMES)) == ([1, 1, 1, 0], ["ann", "cat"])
    box.eval('Sim.Load("one.json"); same(x_of(map:GetEntity(1)), 13)')
    assert (row(box), box.eval(NAMES)) == ([0, 1, 1, 0], ["ann", "cat"])
    saved(game, box, tmx("##..", objects=ANN))
    assert (row(box), box.eval(NAMES)) == ([0, 1, 0, 0], ["ann"])
    box.eval("Sim.Stop()")
    assert (row(box), box.eval(NAMES)) == ([0, 1, 0, 0], ["ann"])


def test_what_the_scene_made_from_a_map_follows_it_and_its_own_edits_spare_play(game):
    game.write("entities/Imp.lua", IMP)
    game.write("maps/a.tmx", tmx("####", objects=thing(1, "Start", 0) + BOB))
    game.scene(MAKE + '\nflag = Entity{ x = map:GetObjects()[1].x }:Spawn()\nmap:SetTile("Ground", 3, 1, 2)')
    box = game.open()
    box.eval('Sim.Step(3); map:SetTile("Ground", 1, 1, nil)')
    saved(game, box, tmx("####", objects=thing(1, "Start", 40) + BOB))
    game.edit("scripts/main.lua", "3, 1, 2)", '4, 1, 2)\nCamera.Follow(Entities.Named("bob"))')
    assert box.reload().ok
    assert (box.eval("x_of(flag), x_of(map:GetEntity(2))"), row(box), box.eval(NAMES)) == (
        (48, 27),
        [0, 1, 1, 2],
        ["bob"],
    )
    game.write("maps/b.tmx", tmx("-...", objects=thing(2, "Imp", 0, name="eve")))
    game.scene(MAKE.replace("a.tmx", "b.tmx"))
    assert box.reload().ok
    assert (row(box), box.eval(NAMES)) == ([4, 0, 0, 0], ["eve"])


@pytest.mark.parametrize("leave", ['map:Remove(); map = Tilemap{ file = "b.tmx" }:Spawn()', 'map:SetFile("b.tmx")'])
def test_an_edit_of_a_level_that_play_has_left_changes_nothing(game, leave):
    game.write("entities/Imp.lua", IMP)
    game.write("maps/a.tmx", tmx("####", objects=ANN))
    game.write("maps/b.tmx", tmx("#...", objects=BOB))
    game.scene(MAKE)
    box = game.open()
    box.eval(leave)
    saved(game, box, tmx("##.#", objects=ANN + CAT))
    box.eval("Sim.Step(70)")
    assert (row(box), box.eval(NAMES), box.errors) == ([1, 0, 0, 0], ["bob"], [])
    box.eval("Sim.Stop()")
    assert (row(box), box.eval(NAMES)) == ([1, 1, 0, 1], ["ann", "cat"])


def test_a_layer_can_be_renamed_together_with_the_scene(game):
    game.write("maps/a.tmx", tmx("#"))
    game.scene(MAKE)
    box = game.open()
    game.edit("maps/a.tmx", "Ground", "Floor")
    game.edit("scripts/main.lua", "Ground", "Floor")
    assert "layer Floor added, layer Ground deleted" in str(box.reload())
    assert box.eval("Query():At(8, 8):Count()") == 1


def test_mending_a_map_resumes_the_hook_that_could_not_load_it(game):
    game.write("maps/a.tmx", tmx("#")[:-9])
    game.scene(f"Timers.Every(0.1, function() if not map then {MAKE} end end)")
    box = game.open()
    box.step(10)
    assert box.errors[0].file == "maps/a.tmx"
    saved(game, box, tmx("#"))
    assert box.eval("Sim.Step(10) return map:IsSpawned()")


def test_a_saved_level_file_reloads(game):
    game.write("maps/w.ldtk", ldtk({"identifier": "One", "externalRelPath": "w/One.ldtkl"}))
    game.write("maps/w/One.ldtkl", json.dumps(ldtk_level("One", [1] * 8)))
    game.scene('map = Tilemap{ file = "w.ldtk", level = "One" }:Spawn()')
    box = game.open()
    game.edit("maps/w/One.ldtkl", "[1, 1", "[2, 1")
    assert str(box.reload()) == "maps/w.ldtk One: 1 tile changed in Walls"
    assert box.eval('map:GetTile("Walls", 1, 2)') == 2


def test_a_recording_holds_a_map_and_its_edits(game):
    game.write("maps/a.tmx", tmx("####"))
    game.scene(MAKE + "; Physics_Circle{ pos = { 8, 30 }, radius = 4 }:Spawn()")
    running = game.start("repl", ".", "--record", "a.rec")
    running.ask("Sim.Step(30); return 1")
    game.write("maps/a.tmx", tmx(".###"))
    running.communicate(":reload\nSim.Step(30)\nassert(select(2, Entities.Get(2):GetPos()) < 0)\n", timeout=30)
    (game.root / "maps/a.tmx").unlink()
    (game.root / "maps/kit/ground.tsx").unlink()
    assert (running.returncode, game.call("replay", "a.rec").returncode) == (0, 0)


def test_a_class_that_is_misspelt_in_the_editor_gets_a_warning(game, box, capsys):
    saved(game, box, tmx("####", objects=ANN + thing(4, "Impp", 0) + thing(5, "Waypoint", 0)))
    said = capsys.readouterr().err
    assert 'object 4 of maps/a.tmx: its class "Impp" looks like a typo for Imp.' in said
    assert "Waypoint" not in said


def test_check_finds_a_misspelt_class_unless_a_script_reads_the_objects(game):
    game.write("entities/Imp.lua", IMP)
    game.write("maps/a.tmx", tmx("####", objects=thing(1, "imp", 0)))
    game.scene(MAKE)
    assert "a typo for Imp" in game.call("check").stdout
    game.scene(f"{MAKE} places = map:GetObjects()")
    assert game.call("check").returncode == 0


@pytest.mark.parametrize(
    ("reader", "after"),
    [("nil", None), ('map:GetTile("Ground", 1, 1) ~= nil', False), ("Worlds[1]:Raycast(8, 99, 8, -99) ~= nil", False)],
)
def test_an_edit_of_tiles_alone_runs_the_scene_only_if_that_read_any(game, monkeypatch, reader, after):
    game.write("maps/a.tmx", tmx("####"))
    game.scene(f"{MAKE}\nHasFloor = {reader}\nSpeed = 1")
    box = game.open()
    box.eval('Sim.Step(2); map:GetTile("Ground", 1, 1); Sim.Save("one.json"); Sim.Load("one.json")')
    read, read_script = [], Host.read_script
    monkeypatch.setattr(Host, "read_script", lambda self, name: read.append(name) or read_script(self, name))
    assert "1 tile changed" in saved(game, box, tmx(".###"))
    assert (box.eval("HasFloor"), row(box)[0], bool(read)) == (after, 0, after is not None)
    game.edit("scripts/main.lua", "Speed = 1", "Speed = 2")
    assert str(box.reload()) == "globals: Speed 1 → 2"
    box.eval("Sim.Stop()")
    assert row(box)[0] == 0
