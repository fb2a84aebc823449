"""`moonbox play`, and all of `moonbox pack` but PyInstaller's minute, which .ci/pack tries."""

import subprocess
import sys
from pathlib import Path

import lupa
import pymunk
import pytest

from moonbox.core.errors import Refusal
from moonbox.packing import contents, freezing, licences
from moonbox.packing.output import Output
from moonbox.project.paths import Project
from support.game import environment

BRIEFLY = ("--headless", "--ticks", 20)


@pytest.fixture(autouse=True)
def log(game, tmp_path, monkeypatch):
    monkeypatch.setenv("MOONBOX_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data" / game.root.name / "errors.log"


def test_play_comes_out_as_run_does(game, log):
    game.scene("Physics_Circle { pos = { math.random(99), 300 } }:Spawn()")
    played, ran = (game.call(command, *BRIEFLY, "--seed", 3, "--eval", "Sim.Hash()") for command in ("play", "run"))
    assert (played.returncode, played.stdout, played.stderr, log.exists()) == (0, ran.stdout, "", False)


@pytest.mark.parametrize("scene", ["oops()", "oops(", "Timers.Every(0.1, function() oops() end)"])
def test_a_player_gets_one_plain_line_and_the_author_a_log(game, log, scene):
    game.scene(scene)
    done = game.call("play", *BRIEFLY)
    assert (done.returncode, done.stderr.count("\n"), "main.lua" in done.stderr) == (1, 1, False)
    assert str(log) in done.stderr
    assert "scripts/main.lua:1" in log.read_text(encoding="utf-8")


def test_with_nowhere_for_a_log_the_error_is_printed(game, log):
    log.parents[1].write_text("in the way")
    game.scene("oops()")
    said = game.call("play", *BRIEFLY).stderr
    assert ("main.lua:1" in said, str(log) in said) == (True, False)


def test_a_window_plays_without_what_a_pack_leaves_out_and_takes_no_lines(game, xvfb, private_folders):
    game.scene('Physics_Circle { sprite = "crate.png" }:Spawn() Sound.Play("coin.wav"):Pause() Storage.Set("best", 7)')
    start = f"import sys; sys.modules.update(dict.fromkeys({freezing.LEFT_OUT})); import moonbox.__main__"
    command = [sys.executable, "-c", start, "play", game.root, "--ticks", "5", "--eval", "Typed"]
    done = subprocess.run(command, input=b"Typed = 1\n", env=environment(xvfb), capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"nil\n", b"")
    assert not (private_folders / "run").exists()
    game.scene("")
    assert game.call("run", *BRIEFLY, "--eval", 'Storage.Get("best")').stdout == "7\n"


def test_a_pack_takes_the_game_and_not_the_authors_leavings(game, tmp_path):
    game.open().save(game.root / "quicksave.json")
    save = (game.root / "quicksave.json").read_bytes()
    kept = {"scripts/main.lua": "", "levels/one.json": save, "data.json": "{}", "_art/tests/a.png": "", "LICENSE": ""}
    left = {"tests/a_test.lua": "", ".git/HEAD": "", "saves/one.json": save, "main.lua~": "", "env/pyvenv.cfg": ""}
    left |= {"run.jsonl": '{"format":"moonbox recording"}', f"dist/a-b/{contents.MARKER}": "", "dist/a-b/a-b": ""}
    for name, content in (kept | left | {"dist/a-b-linux-x86_64.tar.gz": ""}).items():
        game.write(name, content)
    (tmp_path / "private.txt").write_text("")
    for name, target in {"out": tmp_path, "out.txt": tmp_path / "private.txt", "levels/up": game.root}.items():
        (game.root / name).symlink_to(target)
    assert contents.game_files(Project(game.root)) == sorted(kept)


def test_a_pack_takes_the_engine_as_a_wheel_has_it():
    names = {f"{folder}/{path.name}" for path, folder in contents.engine_files()}
    assert {"moonbox/lua/init.lua", "moonbox/render/piece.vert", "moonbox/bundled/scripts/sounds/coin.wav"} < names
    assert [Path(name).suffix for name in names if "physics/kernel" in name] == [".so"]


def test_licences_are_those_of_what_is_carried():
    text = licences.text([Path(lupa.__file__), Path(pymunk.__file__)])
    assert all(words in text for words in ("PUC-Rio", "Blomqvist", "Lembcke", "Python Software", "moonbox authors"))
    assert "pyglet" not in text


def test_a_broken_project_is_refused_before_packing(game):
    game.scene('Timers.After(9, function() Sound.Play("gone.ogg") end)')
    done = game.call("pack")
    assert (done.returncode, "main.lua:1" in done.stdout, (game.root / "dist").exists()) == (1, True, False)


def test_a_missing_extra_says_how_to_install_it(game, monkeypatch):
    monkeypatch.setitem(sys.modules, "PyInstaller", None)
    assert "[pack]" in game.call("pack").stderr


@pytest.mark.parametrize("out", ["..", "scripts/main.lua"])
def test_the_project_is_never_packed_over(game, out):
    done = game.call("pack", "--out", out)
    assert (done.returncode, (game.root / "scripts/main.lua").is_file()) == (2, True)


def test_only_an_earlier_pack_is_replaced(game, tmp_path):
    output, other = Output(game.root, "g"), game.write("notes.txt", "mine")
    for version in ("one", "two"):
        new = game.write(f".{version}/new/{contents.MARKER}", "").parent
        (new / version).touch()
        output.check(tmp_path)
        output.compress(new, tmp_path / "archive")
        output.replace(new, tmp_path / "archive")
    assert ({path.name for path in output.folder.iterdir()}, other.read_text()) == ({contents.MARKER, "two"}, "mine")
    output.archive.write_text("mine")
    with pytest.raises(Refusal, match=r"tar\.gz is in the way"):
        output.check(tmp_path)
