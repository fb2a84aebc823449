import codecs
from concurrent.futures import ThreadPoolExecutor

import pytest

import moonbox
from support.game import wait_until

LEVEL = """crates = {}
for index, each in ipairs(Files.ReadJson("data/level.json")) do
  crates[index] = Physics_Rectangle { pos = { each.x, 0 }, hp = each.hp }:Spawn()
end"""


@pytest.fixture(autouse=True)
def level(game):
    game.write("data/level.json", '[{"x": 0, "hp": 3},\n{"x": 100, "hp": 5}]')


def test_files_are_read_as_they_are_and_listed_in_order(game, lua):
    for name in ("data/b.bin", "data/.hidden", "data/b.bin~", "data/é/c.txt"):
        game.write(name, b"\0\xff\r\n")
    assert lua(r"""
        same(Files.Read("data/b.bin"), "\0\xff\r\n") same(Files.Read("data\\é/../b.bin"), "\0\xff\r\n")
        assert(Files.Exists("data") and Files.Exists("data/é/c.txt") and not Files.Exists("data/c.txt"))
        return Files.List("data"), Files.List()
    """) == (["b.bin", "level.json", "é"], ["data", "scripts"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_keeps_its_types(game, lua, encoding):
    text = '{"a": [1, 2.0, null, false], "b": null, "é": "\\u00e9", "big": 99999999999999999999}'
    game.write("a.json", codecs.encode(text, encoding))
    lua("""
        local value = Files.ReadJson("a.json")
        same(math.type(value.a[1]), "integer") same(math.type(value.a[2]), "float") same(value.big, 1e20)
        assert(value.a[3] == nil and value.a[4] == false and value.b == nil and value["é"] == "é")
    """)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{\n"a": 1\n"b": 2}', "a.json:3: expecting ',' delimiter"),
        ('{\n"a": [1,', "a.json:2: it ends too soon"),
        (b'\n"\xe9"', "a.json:2: this is not UTF-8"),
        ('"\\ud800"', "half a character"),
        pytest.param("[" * 200 + "]" * 200, "too deep", id="deep"),
        pytest.param("[" * 100_000, "too deep", id="endless"),
    ],
)
def test_bad_json_names_the_file_and_the_line(game, content, problem):
    game.write("a.json", content)
    game.scene('\nFiles.ReadJson("a.json")')
    with pytest.raises(moonbox.ScriptError, match=f"main.lua:2: Files.ReadJson: .*{problem}"):
        game.open()


def test_nothing_outside_the_project_is_read_or_listed(game, lua):
    outside = game.write("../outside.txt", "no")
    (game.root / "data/out.txt").symlink_to(outside)
    (game.root / "data/in.json").symlink_to("level.json")
    (game.root / "up").symlink_to("..")
    assert lua("""
        for _, path in ipairs { "../outside.txt", "data/out.txt", "up/outside.txt", "a\\0" } do
          raises(function() Files.Read(path) end, "Files.Read", "outside the project")
          same(Files.Exists(path), false)
        end
        raises(function() Files.List("up") end, "outside the project")
        return Files.List("data"), #Files.ReadJson("data/in.json")
    """) == (["in.json", "level.json"], 2)


def test_bad_paths_name_the_fix(game, lua):
    with game.write("huge.dat", "").open("wb") as file:
        file.truncate((16 << 20) + 1)
    lua("""
        raises(function() Files.Read("data/levle.json") end, "Did you mean level.json?")
        raises(function() Files.Read("data") end, "is a folder")
        raises(function() Files.Read("huge.dat") end, "at most 16 MiB")
        raises(function() Files.Read(("x"):rep(9999)) end, "Files.Read")
        raises(function() Files.List("data/level.json") end, "found no folder")
        raises(function() Files:Read("a") end, "Files.Read")
    """)


def test_an_edit_of_a_file_that_a_top_level_read_changes_only_what_was_edited(game):
    game.scene(LEVEL)
    box = game.open()
    box.eval("first, second = table.unpack(crates) first.hp = 1 Sim.Step(30) fallen = y_of(second)")
    game.edit("data/level.json", "5}", "5")
    assert "data/level.json:2" in str(box.reload())
    game.edit("data/level.json", "5]", '9}, {"x": 200, "hp": 7}]')
    assert box.reload().changed == ["data/level.json"]
    assert box.eval("first.hp, second.hp, crates[3].hp, y_of(second) == fallen") == (1, 9, 7, True)
    assert not box.reload().changed
    assert box.eval("Sim.Stop() return crates[1].hp, crates[2].hp, #crates") == (3, 9, 3)


def test_classes_and_modules_follow_their_data_and_hooks_read_the_disk(game):
    game.write("hp.txt", "3")
    game.write("entities/Bat.lua", 'Bat = class("Bat", Entity) Bat.defaults = { hp = tonumber(Files.Read("hp.txt")) }')
    game.write("lazy.lua", 'return { levels = #Files.List("data") }')
    game.scene("bat = Bat():Spawn()")
    box = game.open()
    box.eval('lazy = require "lazy"')
    game.write("hp.txt", "4")
    game.write("data/second.json", "[]")
    assert box.eval('Files.Read("hp.txt"), bat.hp') == ("4", 3)
    assert box.reload().ok
    assert box.eval("bat.hp, lazy.levels") == (4, 2)


def test_a_save_in_an_editor_reloads_and_a_replay_needs_no_file(game):
    game.scene(LEVEL)
    running = game.start("run", ".", "--headless", "--record", "a.rec")
    assert running.ask('crates[2].hp + #Files.List("data") + (Files.Exists("data") and 10 or 0)') == "16"
    game.edit("data/level.json", "5", "8")
    wait_until(lambda: running.ask("crates[2].hp") == "8")
    running.communicate('Entity { n = #Files.List("data"), was = Files.Exists("data") }\nSim.Quit()\n', timeout=60)
    (game.root / "data").rename(game.root / "gone")
    replayed = game.call("replay", "a.rec", "--headless", "--eval", "crates[2].hp")
    assert (replayed.returncode, replayed.stdout) == (0, "8\n")


def test_a_sweep_takes_data_files_along(game):
    game.write("_data/1.level", "a")
    game.write("words.lang", "b")
    (game.root / "empty").mkdir()
    (game.root / "_data/round").symlink_to(game.root)
    game.scene('word = Files.Read("_data/" .. 1 .. ".level") .. Files.Read("words.lang") Files.List("empty")')
    with ThreadPoolExecutor(1) as executor:
        rows = moonbox.sweep(game.root, ticks=1, measure={"word": "word"}, executor=executor)
    assert [(row["word"], row["error"]) for row in rows] == [("ab", None)]
