import errno
import functools
import json
from pathlib import Path

import pytest

from moonbox import Sandbox, apidoc
from moonbox.cli.main import main

LEFT_PANEL, BAR = 210, 37  # pixels; the toolbar and the console are each a bar
EDITOR_FILES = functools.cache(apidoc.files)  # they are slow to make, and the same for every project


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(apidoc, "files", EDITOR_FILES)


def contents(folder="."):
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def write(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def test_a_new_game_runs_passes_its_tests_and_is_clean(capsys):
    assert main(["new", "games/my game"]) == 0
    assert "cd 'games/my game'\n  moonbox run" in capsys.readouterr().out
    assert main(["test", "games/my game"]) == main(["check", "games/my game"]) == 0
    for name, text in apidoc.files().items():
        assert Path("games/my game", name).read_text(encoding="utf-8") == text


def test_the_game_can_be_won_and_started_again():
    main(["new", "game"])
    with Sandbox("game") as box:
        stars = box.query("Star", select=["x", "y"])
        for star in stars:
            box.eval(f"Entities.Named('rocket'):SetPos({star['x']}, {star['y']}) Sim.Step(2)")
        won = box.query("Rocket", select=["stars", "time"])
        box.step(10)
        assert box.query("Rocket", select=["stars", "time"]) == won
        assert won[0]["stars"] == len(stars) > 0
        box.eval("Input.Press('r') Sim.Step(1)")
        assert (box.eval("Entities.Count(Star)"), box.errors) == (len(stars), [])


def test_the_game_keeps_clear_of_the_panels(capsys):
    main(["new", "game"])
    assert "F2" in capsys.readouterr().out
    with Sandbox("game") as box:
        things = box.query("Body", where="body_type ~= 'static'", select=["x", "y"])
        box.eval("Entities.Named('rocket'):SetVelocity(-900, 0) Sim.Step(120)")
        for thing in things + box.query("Rocket", select=["x", "y"]):
            assert thing["x"] > LEFT_PANEL + 20
            assert BAR + 20 < thing["y"] < 720 - BAR - 20


def test_a_folders_other_files_and_editor_settings_stay(capsys):
    for name in ("notes.txt", "entities/Mine.lua", ".luarc.json"):
        write(name)
    before = contents()
    assert main(["new", "."]) == 0
    assert contents().items() > before.items()
    said = capsys.readouterr().out
    assert "cd " not in said
    assert apidoc.files()[".luarc.json"].strip() in said


@pytest.mark.parametrize("obstacle", ["a/game/scripts/main.lua", "a/game/tests", "a/game", "a"])
def test_a_file_in_the_way_is_named_and_nothing_is_written(capsys, obstacle):
    write(obstacle)
    before = contents()
    assert main(["new", "a/game"]) == 2
    assert f"overwrite {obstacle}.\n" in capsys.readouterr().err
    assert contents() == before


def test_a_link_to_nothing_is_not_written_through():
    Path("entities").mkdir()
    Path("entities/Rocket.lua").symlink_to("elsewhere.lua")
    assert main(["new", "."]) == 2
    assert not Path("entities/elsewhere.lua").exists()


def test_a_write_that_fails_halfway_leaves_nothing(capsys, monkeypatch):
    make_folder = Path.mkdir

    def refuse_tests(path):
        if path.name == "tests":
            raise PermissionError(errno.EACCES, "Permission denied")
        make_folder(path)

    monkeypatch.setattr(Path, "mkdir", refuse_tests)
    assert main(["new", "a/game"]) == 2
    assert "permission denied" in capsys.readouterr().err
    assert contents() == {}


@pytest.mark.parametrize("words", [[], [""], ["x" * 300], ["--editor", "nowhere"], ["--editor", "x" * 300]])
def test_a_wrong_call_writes_nothing(words):
    assert main(["new", *words]) == 2
    assert contents() == {}


def test_editor_files_are_refreshed_but_never_the_users_settings():
    write("scripts/main.lua")
    assert main(["new", "--editor"]) == 0
    assert json.loads(Path(".luarc.json").read_bytes())
    assert not Path("entities").exists()
    for name in apidoc.files():
        write(name, "edited")
    assert main(["new", "--editor", "."]) == 0
    found = {name: Path(name).read_text(encoding="utf-8") for name in apidoc.files()}
    assert found == apidoc.files() | {".luarc.json": "edited"}
