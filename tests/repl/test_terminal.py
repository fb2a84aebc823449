"""The real REPL on a pseudo-terminal. What a line prints is never in the line itself, which the terminal echoes."""

import re

import pexpect
import pytest

UP = "\x1b[A"


@pytest.fixture(autouse=True)
def scene(game):
    game.write("entities/Crate.lua", 'Crate = class("Crate", Physics_Rectangle)\nfunction Crate:Worth() return 77 end')
    game.scene("crate = Crate{ hitpoints = 1000 }:Spawn()")


def start(game, *words, **variables):
    terminal = game.terminal(*(words or ("repl", ".")), **variables)
    terminal.expect_exact("lua>")
    return terminal


def enter(terminal, keys, expected):
    terminal.send(keys + "\r")
    terminal.expect_exact(expected)
    terminal.expect_exact("lua>")


def leave(terminal, keys="\x04"):
    terminal.send(keys)
    terminal.expect(pexpect.EOF)
    assert "Traceback" not in terminal.before
    return terminal.wait()


def test_tab_completes_globals_locals_methods_fields_and_commands(game):
    terminal = start(game)
    enter(terminal, "Entiti\t.Cou\t(Cra\t) + 4000", "4001")
    enter(terminal, "local treasure = crate\rtreas\t:Wor\t() + crate.hitp\t", "1077")
    enter(terminal, "Entities.Get(1).hitp\t * 3", "3000")
    enter(terminal, "Query(Crate):Whe\t('hitp\t > 1'):Su\t('hitp\t * 2')", "2000")
    enter(terminal, ":clas\t", "entities/Crate.lua")
    terminal.send("crate:SetA\t")
    terminal.expect_exact("SetAngularVelocity")
    assert leave(terminal, "\x03:quit\r") == 0


def test_ctrl_c_stops_the_line_and_not_the_sandbox(game):
    terminal = start(game, "run", "--headless")
    enter(terminal, "local kept = 500\rkept + 1", "501")
    for endless in ("while true do end", "Sim.Step(1e9)"):
        terminal.send(f"print(kept + 2) {endless}\r")
        terminal.expect_exact("502")
        terminal.sendintr()
        enter(terminal, "kept + 3", "503")
    terminal.send(":step 1000000000\r")
    terminal.sendintr()
    terminal.expect_exact("Interrupted")
    terminal.expect_exact("lua>")
    enter(terminal, "half typed\x03kept + 4", "504")
    assert leave(terminal) == 0


def test_an_entry_of_several_lines_comes_back_whole_in_the_next_run(game, private_folders):
    first = start(game)
    enter(first, "for i = 1, 2 do\rprint(i * 111)\rend", "222")
    leave(first)
    assert (private_folders / "state/moonbox/history").stat().st_mode & 0o077 == 0
    second = start(game)
    second.send(UP)
    second.expect_exact("111")
    enter(second, "", "222")


def test_output_and_reload_reports_leave_a_half_typed_line_whole(game):
    terminal = start(game, "run", "--headless")
    enter(terminal, "timer = Timers.Every(0.1, function() print(('z'):rep(4)) end) return 6 * 7", "42")
    terminal.send("crate:Worth() + ")
    terminal.expect_exact("zzzz")
    game.edit("entities/Crate.lua", "77", "88")
    terminal.expect_exact("Worth changed")
    enter(terminal, "1000", "1088")


def test_a_watch_follows_the_running_world(game):
    terminal = start(game, "run", "--headless")
    enter(terminal, ":watch lit and 'on' or 0", "= 0")
    enter(terminal, "timer = Timers.After(0.5, function() lit = true end) return 6 * 7", "42")
    terminal.expect_exact('"on"')


@pytest.mark.parametrize("no_color", ["", "1"])
def test_code_and_results_have_color_unless_it_is_refused(game, no_color):
    terminal = start(game, NO_COLOR=no_color)
    terminal.send("return { 'a', 6 * 7 }\r")
    terminal.expect_exact("42")
    assert bool(re.search(r"\x1b\[(\d+;)*3[1-6][;m]", terminal.before)) == (not no_color)


def test_attach_lets_the_user_choose_and_ctrl_c_stops_only_its_line(game):
    sandboxes = []
    for name in ("first", "second"):
        sandboxes.append(game.start("run", "--headless", "--arg", f"name={name}"))
        assert sandboxes[-1].ask("1") == "1"
    terminal = game.terminal("attach")
    terminal.expect_exact("Which one")
    terminal.sendline("2")
    terminal.expect_exact("lua>")
    terminal.send("print(Sim.Args.na\t) while true do end\r")
    terminal.expect_exact("second")
    terminal.sendintr()
    enter(terminal, "6 * 7", "42")
    sandboxes[1].ask("print('from' .. 'afar')")
    terminal.expect_exact("fromafar")
    assert leave(terminal, ":quit\r") == 0
    assert sandboxes[1].ask("2") == "2"


def test_an_empty_repl_in_a_project_says_how_to_load_the_scene_on_a_terminal_only(game):
    terminal = start(game, "repl")
    assert terminal.before.count('Sim.LoadScene("scripts/main.lua")') == 1
    enter(terminal, 'Sim.LoadScene("scripts/main.lua")', "")
    enter(terminal, "crate.hitpoints + 1", "1001")
    assert "LoadScene" not in start(game).before
    assert game.run("repl").stderr == ""
