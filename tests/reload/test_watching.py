"""Saves reach a running moonbox, however editors make them."""

import os

import pytest

from support.game import wait_until

WORD = 'Word = class("Word", Entity)\nWord.static.text = "%s"\n'


@pytest.fixture(params=["events", "polling"])
def running(game, request, monkeypatch):
    if request.param == "polling":
        monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    game.write("entities/Word.lua", WORD % "one")
    process = game.start("repl", ".")
    assert process.ask("Word.text") == "one"
    return process


def test_saves_by_rename_in_bursts_half_written_and_in_new_folders_all_arrive(game, running):
    path = game.root / "entities/Word.lua"
    before = path.stat()
    spare = game.write("entities/.Word.lua.swp", WORD % "two")
    os.utime(spare, ns=(before.st_atime_ns, before.st_mtime_ns))
    spare.replace(path)
    wait_until(lambda: running.ask("Word.text") == "two")

    for count in range(30):
        game.write("entities/Word.lua", WORD % count)
    wait_until(lambda: running.ask("Word.text") == "29")

    game.write("entities/Word.lua", (WORD % "cut")[:-5])
    while "Nothing was reloaded" not in running.stderr.readline():
        assert running.poll() is None
    assert running.ask("Word.text") == "29"

    game.write("entities/Word.lua", WORD % "whole")
    game.write("entities/.#Word.lua", "an editor's lock (")
    game.write("entities/new/deep/Late.lua", 'Late = class("Late", Word)')
    wait_until(lambda: running.ask("Late and Late.text") == "whole")


def test_a_project_that_is_broken_at_the_start_starts_when_it_is_fixed(game):
    game.scene("Entity():Spawn()\nrequire 'lib.level'")
    running = game.start("repl", ".")
    assert "main.lua:2" in running.stderr.readline()
    assert running.ask("Entities.Count()") == "0"
    game.write("lib/level.lua", "Entity():Spawn()")
    wait_until(lambda: running.ask("Entities.Count()") == "2")
