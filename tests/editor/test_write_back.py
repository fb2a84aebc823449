"""A value that was tuned in the inspector goes back to the literal that gave it."""

import codecs

import pytest

from moonbox.core.errors import Refusal
from moonbox.editor.write_back import write_back

CRATE = """\
Crate = class("Crate", Physics_Rectangle)
Crate.defaults = { loot = { mass = 7 }, mass = 2, hp = 3 } -- mass = 2
Heavy = class("Heavy", Crate)
function Heavy:initialize()
  self:SetFriction(0.1):SetDrag(4)
  self.armour = 1
end
"""


def tune(game, key, value, part="entity", entity=1):
    box = game.open()
    box.eval(f'Tools.Do("set", {entity}, "{part}", "{key}", {value})')
    return write_back(box._simulation, entity, part, key)


@pytest.fixture(autouse=True)
def crate(game):
    game.write("entities/Crate.lua", CRATE)


@pytest.mark.parametrize(
    ("scene", "key", "value", "old", "new"),
    [
        ("CreateEntity(Crate, {\n  hp = 5, -- hp = 5\n}):Spawn()\nCrate { hp = 5 }", "hp", "-1.5", "5,", "-1.5,"),
        ("Crate { pos = {0x10,  - 20 --[[y]]} }", "pos", "16, 30", "- 20", "30"),
        ("Crate:new { x = 1, y = 2 }", "pos", "3, 4", "1, y = 2", "3, y = 4"),
        ("Crate { name = 'a' }", "name", '"it\'s é"', "'a'", "'it\\'s é'"),
        ('Crate { color = "#ff0000" }', "color", "1, 2, 255, 255", "ff0000", "0102ff"),
        ("Crate { color = { 9, 9, 9 } }", "color", "9, 9, 8, 7", "9 }", "8, 7 }"),
        ("assert(Crate { sensor = false })", "sensor", "true", "false", "true"),
        ('CreateEntity("Crate", { mass = 1 })\n  :SetMass(5):Spawn()', "mass", "6", "(5)", "(6)"),
        ("local c = Crate()\nc:SetFriction(3)\nc:AddBox{}:SetFriction(2)", "friction", "1", "(3)", "(1)"),
        ("local function make(props)\n  return Crate(props):Spawn()\nend\nmake { hp = 8 }", "hp", "9", "8", "9"),
    ],
)
def test_only_the_literal_in_the_scene_changes(game, scene, key, value, old, new):
    path = game.scene(scene)
    report = tune(game, key, value)
    assert path.read_text(encoding="utf-8") == scene.replace(old, new, 1)
    assert report.startswith(f"Wrote {key} to scripts/main.lua:")


@pytest.mark.parametrize(
    ("part", "key", "old"),
    [("component 1", "rate", "rate = 1"), ("shape 2", "radius", "radius = 1"), ("shape 1", "width", "width = 1")],
)
def test_a_parts_value_goes_to_the_parts_literal(game, part, key, old):
    scene = "c = Crate { width = 1 }:Spawn() c:AddComponent(PivotJoint { rate = 1 }) c:AddCircle { radius = 1 }"
    path = game.scene(scene)
    tune(game, key, 9, part)
    assert path.read_text() == scene.replace(old, f"{key} = 9")


@pytest.mark.parametrize(
    ("key", "old", "new"), [("mass", "2, hp", "9, hp"), ("drag", "Drag(4)", "Drag(9)"), ("armour", "r = 1", "r = 9")]
)
def test_a_value_that_the_class_gave_goes_to_the_class(game, key, old, new):
    game.scene("Heavy { hp = 1 }:Spawn()")
    assert "for every" in tune(game, key, 9)
    assert (game.root / "entities/Crate.lua").read_text() == CRATE.replace(old, new)


@pytest.mark.parametrize(("encoding", "entity"), [("utf-8", 1), ("utf-8", 2), ("utf-16-le", 1), ("utf-16-be", 2)])
def test_no_other_byte_changes(game, encoding, entity):
    scene = "\ufeffCrate { note = 'é', hp = 1 } \r\n\r--\n\tCrate { note = 'é', hp = 2 }\r\n\x1a"
    path = game.scene(scene.encode(encoding))
    path.chmod(0o664)
    mode = path.stat().st_mode
    tune(game, "hp", 100, entity=entity)
    assert path.read_bytes() == scene.replace(f"= {entity}", "= 100").encode(encoding)
    assert path.stat().st_mode == mode


def test_bytes_that_are_not_utf_8_stay(game):
    path = game.scene(codecs.BOM_UTF8 + b"--[[\xe9]] Crate { hp = 1 }")
    tune(game, "hp", 2)
    assert path.read_bytes() == codecs.BOM_UTF8 + b"--[[\xe9]] Crate { hp = 2 }"


@pytest.mark.parametrize(
    ("scene", "key", "said"),
    [
        ("\nCrate { hp = 2 * 3 }", "hp", "scripts/main.lua:2 works hp out"),
        ("local HP = 4\nCrate { hp = HP }", "hp", "scripts/main.lua:2 works hp out"),
        ("Crate():SetMass(1 + 1)", "mass", "scripts/main.lua:1 works mass out"),
        ("Crate()", "drag", "No literal .* gives this Crate its drag. It is made at scripts/main.lua:1"),
        ("local p = { hp = 1 }\nCrate(p)", "hp", "No literal"),
        ("Crate { hp = 1 } Crate { hp = 1 }", "hp", "more than once"),
    ],
)
def test_where_no_one_literal_gave_it_nothing_is_written(game, scene, key, said):
    path = game.scene(scene)
    with pytest.raises(Refusal, match=said):
        tune(game, key, 9)
    assert (path.read_text(), (game.root / "entities/Crate.lua").read_text()) == (scene, CRATE)


def test_a_file_that_was_edited_meanwhile_is_left_alone_until_it_has_reloaded(game):
    game.scene("Crate { hp = 1 }")
    box = game.open()
    box.eval('Tools.Do("set", 1, "entity", "hp", 9)')
    path = game.scene("-- new\nCrate { hp = 1 }")
    with pytest.raises(Refusal, match="Once it has reloaded"):
        write_back(box._simulation, 1, "entity", "hp")
    box.reload()
    write_back(box._simulation, 1, "entity", "hp")
    assert path.read_text() == "-- new\nCrate { hp = 9 }"
    assert box.reload().ok
    assert "already" in write_back(box._simulation, 1, "entity", "hp")
