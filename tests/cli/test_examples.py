import pytest

from moonbox.cli import main, run
from support.game import ROOT

BRIEFLY = ("--headless", "--ticks", "1", "--eval")


@pytest.mark.parametrize("name", ["demo", "bridge", "car", "cartpole", "football", "machine", "platformer", "ragdoll"])
def test_an_example_runs_by_name_as_its_file_does(game, capsys, monkeypatch, name):
    monkeypatch.chdir(game.root)
    hashes = []
    for scene in (name, str(ROOT / "scripts" / f"{name.replace('demo', 'main')}.lua")):
        assert main.main(["run", scene, *BRIEFLY, "Sim.Hash()"]) == 0
        hashes.append(capsys.readouterr().out)
    assert hashes[0] == hashes[1]


def test_wick_plays_by_name_and_its_own_tests_play_it_to_its_end(game):
    assert game.call("play", "wick", *BRIEFLY, "Entities.Count(Lighthouse)").stdout == "1\n"
    done = game.call("test", "wick")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "from its title to its end" in done.stdout


def test_the_classes_of_wick_are_in_no_other_project(game):
    assert game.call("run", "platformer", *BRIEFLY, "Wick or Level or Menu or 'none'").stdout == "none\n"


@pytest.mark.parametrize("own", ["car", "car.lua", "car/scripts/main.lua", "scripts/car.lua"])
def test_what_the_current_folder_has_of_that_name_wins(game, own):
    game.write(own, "whose = 'mine'")
    assert game.call("run", "car", *BRIEFLY, "whose").stdout == "mine\n"


@pytest.mark.parametrize(("typed", "meant"), [("platfromer", "platformer"), ("Level", "level1")])
def test_an_unknown_name_lists_the_examples_and_suggests_the_nearest(game, typed, meant):
    game.write("scripts/level1.lua", "")
    done = game.call("run", typed)
    assert done.returncode == 2
    assert f"Did you mean {meant}?" in done.stderr
    assert "demo, bridge, car" in done.stderr


def test_the_repl_takes_an_example_too(game):
    assert game.run("repl", "car", stdin="Entities.Count(Car)").stdout == "1\n"


def test_the_line_that_a_served_example_prints_joins_it_from_any_folder(game):
    server = game.start("serve", "football", "--headless", "--port", 0)
    words = server.stdout.readline().partition("moonbox ")[2].split()
    done = game.run(*words, *BRIEFLY, "Striker.name")
    assert (done.stdout, done.stderr) == ("Striker\n", "")


@pytest.mark.parametrize(
    ("is_installed", "words", "is_told"),
    [
        (True, [], True),
        (True, ["run", "car"], True),
        (True, ["run", "wick"], True),
        (True, ["run"], False),
        (False, [], False),
    ],
)
def test_only_scenes_that_cannot_be_edited_point_to_new(game, capsys, monkeypatch, is_installed, words, is_told):
    monkeypatch.chdir(game.root)
    monkeypatch.setattr(run, "IS_INSTALLED", is_installed)
    assert main.main([*words, *BRIEFLY, "1"]) == 0
    said = capsys.readouterr()
    assert (said.out, "moonbox new" in said.err) == ("1\n", is_told)
