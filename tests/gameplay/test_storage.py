import json
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

import moonbox
from moonbox.gym import SceneEnv
from moonbox.sim import savefile
from support.game import ROOT, wait_until

RELEASED = (ROOT / "tests/formats/storage-1.json").read_bytes()
VALUES = r"""{
  best = 120, odd = { [2] = 1.0, ["$big"] = (1 << 53) + 1, raw = "\xff\0" },
  options = { keys = { "é", "space" }, muted = false, volume = 0.8 },
}"""
COUNT = 'runs = Storage.Get("runs", 0) + 1\nStorage.Set("runs", runs)\n'


@pytest.fixture
def file(game, private_folders):
    path = private_folders / "data" / game.root.name / "storage.json"
    path.parent.mkdir(parents=True)
    return path


def values(file):
    return json.loads(file.read_bytes())["values"]


def run(game, *words):
    return game.call("run", ".", "--headless", "--ticks", 1, "--eval", "runs", *words)


def test_the_released_format_is_read_and_written(game, lua, file):
    with game.open() as box:
        box.eval(f"for key, value in pairs {VALUES} do Storage.Set(key, value) end")
    assert file.read_bytes() == RELEASED
    assert lua(r"""
        local odd = Storage.Get("odd")
        same(math.type(odd[2]), "float") same(odd["$big"], (1 << 53) + 1) same(odd.raw, "\xff\0")
        return Storage.Keys(), Storage.Get("options")
    """) == (["best", "odd", "options"], {"keys": ["é", "space"], "muted": False, "volume": 0.8})


def test_values_are_copies_and_nothing_winds_them_back(lua):
    lua("""
        local list = { 1 }
        Storage.Set("list", list) Storage.Set("off", false) Storage.Set("gone", 1) Storage.Set("gone", nil)
        list[1], Storage.Get("list")[1] = 2, 3
        Sim.Stop()
        same(Storage.Get("list")[1], 1) same(Storage.Get("off", true), false) same(Storage.Get("gone", 7), 7)
    """)


def test_what_cannot_be_kept_is_named_and_changes_nothing(lua):
    lua("""
        local function refused(value, ...) raises(function() Storage.Set("a", value) end, "Storage.Set", ...) end
        Storage.Set("a", 1) Storage.Set("b", ("x"):rep(3 << 20))
        local ring, wide = {}, { ("x"):rep(9999) }
        ring[1] = ring
        for _ = 1, 30 do wide = { wide, wide } end
        refused({ list = { print } }, "a.list.1 is a function")
        refused({ hero = Entity() }, "a.hero is Entity")
        refused({ [{}] = 1 }, "key")
        refused(ring, "holds itself")
        refused(wide, "at most 4 MiB")
        refused(("x"):rep(1 << 20), "at most 4 MiB")
        raises(function() Storage:Get("a") end, "Storage.Get")
        same(Storage.Get("a"), 1)
    """)


def test_a_set_in_every_tick_is_written_a_few_times_and_soon(game, file):
    game.scene('Timers.Every(0, function() Storage.Set("tick", Sim.Tick()) end)')
    box = game.open()
    with mock.patch.object(savefile, "write", wraps=savefile.write) as write:
        box.step(600)
        wait_until(lambda: file.exists() and values(file) == {"tick": 600})
    assert write.call_count < 30


def test_two_runs_keep_each_others_keys(game, file):
    first, second = game.open(), game.open()
    for box in (first, second):
        box.eval("Storage.Keys()")
    first.eval('Storage.Set("a", 1) Storage.Set("both", 1)')
    first.close()
    second.eval('Storage.Set("b", 2) Storage.Set("both", 2)')
    second.close()
    assert values(file) == {"a": 1, "b": 2, "both": 2}


def test_damaged_files_are_named_and_each_is_kept(game, file):
    game.scene(COUNT)
    for number, damaged in enumerate([RELEASED[:90], b"", b"\xff\0\xfe", b"[1]"], 1):
        file.write_bytes(damaged)
        done = run(game)
        aside = file.with_name(f"storage.damaged-{number}.json")
        assert (done.returncode, done.stdout, aside.read_bytes(), values(file)) == (0, "1\n", damaged, {"runs": 1})
        assert str(file) in done.stderr
        assert aside.name in done.stderr


def test_a_newer_file_is_left_alone(game, file):
    game.scene(COUNT)
    newer = RELEASED.replace(b'"version": 1', b'"version": 2')
    file.write_bytes(newer)
    assert "version 2" in run(game).stderr
    assert file.read_bytes() == newer


def test_a_write_that_fails_leaves_the_file_whole_and_is_tried_again(game, file, capsys):
    file.write_bytes(RELEASED)
    box = game.open()
    with mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        box.eval('Storage.Set("best", 121)')
        wait_until(lambda: "no space left" in capsys.readouterr().err)
    assert file.read_bytes() == RELEASED
    box.close()
    assert values(file)["best"] == 121


def test_only_live_play_writes(game, file):
    game.scene(f"""{COUNT} Gym = {{ actions = 1, Act = print, Observe = function() return {{ runs }} end,
        Reward = function() return 0 end, Done = function() return false end }}""")
    game.write("tests/a_test.lua", 'test("it counts", function() Storage.Set("runs", 9) end)')
    assert [run(game).stdout, run(game, "--record", "a.rec").stdout] == ["1\n", "2\n"]
    for flags in ((), ("--current",)):
        assert game.call("replay", "a.rec", "--headless", "--eval", "runs", *flags).stdout == "2\n"
    assert game.call("test").returncode == game.call("check").returncode == 0
    with ThreadPoolExecutor(1) as executor:
        rows = moonbox.sweep(game.root, seeds=range(3), ticks=1, measure={"runs": "runs"}, executor=executor)
    assert [row["runs"] for row in rows] == [3, 3, 3]
    with SceneEnv(game.root) as env:
        assert [env.reset()[0][0], env.reset()[0][0]] == [3, 3]
    assert values(file) == {"runs": 2}


@pytest.mark.parametrize("between", ["", 'Sim.Save("s.json") Sim.Load("s.json")'])
def test_a_reload_goes_by_what_the_scene_read_and_stores_nothing(game, between):
    game.scene(f"{COUNT} coins = {{}}\nfor i = 1, runs do coins[i] = Entity {{ worth = 1 }}:Spawn() end")
    box = game.open()
    box.eval(f'Storage.Set("runs", 5) {between}')
    game.edit("scripts/main.lua", "worth = 1", "worth = runs * 10")
    assert box.reload().ok
    assert box.eval('Storage.Get("runs"), #coins, coins[1].worth') == (5, 1, 10)
    assert box.eval('Sim.Restart() return Storage.Get("runs"), #coins') == (6, 6)


def test_history_stores_nothing_again(game, file):
    game.scene('Timers.Every(0, function() Storage.Set("ticks", Storage.Get("ticks", 0) + 1) end)')
    with game.open(history=10) as box:
        box.step(30)
        assert box.eval('Sim.Seek(10) Sim.Rerun() return Storage.Get("ticks")') == 30
        box.step()
    assert values(file) == {"ticks": 31}
