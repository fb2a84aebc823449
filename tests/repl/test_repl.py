import csv
import json
import signal

import pytest


def test_a_pipe_is_read_to_its_end_with_lasting_locals_and_a_paused_world(game):
    typed = "local n = 1\nfunction bump()\n  n = n + 1\nend\nbump()\nnope()\nn, Sim.Tick(), rawget(_G, 'n')\n"
    done = game.run("repl", stdin=typed)
    assert (done.stdout.split(), done.returncode) == (["2", "0", "nil"], 1)
    assert "nope" in done.stderr


def test_entities_print_as_a_table(game):
    done = game.run("repl", stdin="a = Body{ x = 1234.5 }\nb = Entity{ name = 'b' }\nEntities.All()\n")
    header, first, second = done.stdout.splitlines()[:3]
    assert header.split()[:4] == ["id", "class", "name", "x"]
    assert first.index("1234.50") + 7 == header.index(" x") + 2
    assert second.split()[:3] == ["2", "Entity", "b"]


CRATE = """\
--- A box of wood.
Crate = class("Crate", Physics_Rectangle)

--- Takes some hit points.
---@param amount number at most ten
function Crate:Hurt(amount) end
"""


@pytest.fixture
def repl(game):
    game.write("entities/Crate.lua", CRATE)
    game.scene("for i = 1, 100 do Crate{ x = 100 * i, hp = i }:Spawn() end")
    return lambda *lines: game.call("repl", ".", stdin="\n".join(lines))


def test_the_last_result_and_a_constant_last(repl):
    assert repl("local k <const> = 6", "k * 7", "nil", "_ + 1").stdout.split() == ["42", "nil", "43"]


def test_a_long_table_is_cut_with_a_count_but_exported_whole_and_as_it_was(repl, game):
    done = repl("Query(Crate):Select('hp', 'y')", ":step 9", ":export all.json")
    lines = done.stdout.splitlines()
    assert (lines[0].split(), lines[40].split()) == (["hp", "y"], ["40", "0.00"])
    assert "60 more" in lines[41]
    assert json.loads((game.root / "all.json").read_text()) == [{"hp": hp, "y": 0} for hp in range(1, 101)]


def test_text_that_starts_like_a_formula_is_exported_as_text(repl, game):
    repl("Entity{ name = '=1+1', x = -3, note = 'é,\\n' }", "Query():Where('name'):Select('name', 'x', 'note'):Rows()",
         ":export my table.csv")  # fmt: skip
    with (game.root / "my table.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["name", "x", "note"], ["'=1+1", "-3.0", "é,\n"]]


def test_one_entity_shows_its_classes_pose_fields_components_and_contacts(repl):
    done = repl("local _ = Entities.Get(2):SetPos(130, 0):AddComponent(class('Fuse', Component){ left = 3 })",
                ":step", ":show 2")  # fmt: skip
    for part in ("Crate < Physics_Rectangle < Body < Entity", "angle = 0.00", "hp = 2", "Fuse {left = 3}", "Crate #1"):
        assert part in done.stdout


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("t = {} t.me = t return t", "cycle"),
        ("t = {} for i = 1, 1e6 do t[i] = i end return t", "999,880 more"),
        ("t = {} for i = 1, 1e5 do t['k' .. i] = t end return t", "more"),
        ("t = {} for _ = 1, 1e4 do t = { t, t } end return t", "{...}"),
        ("('x'):rep(1e7)", "more bytes"),
        ("'\\27[2J\\255é', { '\\0\\155\\u{202e}' }", r"\x1B[2J\xFFé" + "\t" + r'{"\x00\x9B\u{202E}"}'),
        ("{ Entity{ name = 'a\\nb\\27' } }", r"a\nb\x1B"),
        (
            "setmetatable({ 7 }, { __tostring = function() ::a:: pcall(function() ::b:: goto b end) goto a end })",
            "7",
        ),
        ("setmetatable({ 7 }, { __tostring = error })", "7"),
        ("setmetatable({}, { __pairs = function() return function(_, i) return i + 1, 8 end, nil, 0 end })", "8, ..."),
    ],
)
def test_any_value_prints_safely_and_briefly(repl, line, shown):
    done = repl(line)
    assert (done.stderr, done.returncode) == ("", 0)
    assert shown in done.stdout
    assert len(done.stdout) < 10_000
    assert "\x1b" not in done.stdout


def test_ls_takes_a_class_a_condition_or_both(repl):
    done = repl("Entity{ hp = 1 }:GetID()", ":ls Crate hp < 2", ":ls Entity id > 100", ":ls hp == 1")
    firsts = [line.split()[0] for line in done.stdout.splitlines()]
    assert firsts == ["101", "id", "1", "id", "101", "id", "1", "101"]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (":help", [":export FILE"]),
        (":help watch", [":watch [expression]"]),
        (":help Crate:Hurt", ["Crate:Hurt(amount)", "Takes some hit points.", "at most ten", "entities/Crate.lua:6"]),
        (":help Crate", ["A box of wood.", "Crate:Hurt(amount)"]),
        (":help SetMass", ["Body:SetMass(mass)", "a positive number"]),
        (":help Crate.ApplyForce", ["Body:ApplyForce(fx, fy, x, y)", "for this tick"]),
        (":help Crate:Think", ["Entity:Think(dt)", "each tick"]),
        (":help Query", ["Query:Near(x, y, radius)", "Query:Count()"]),
        (":help Entities.Named", ["Entities.Named(name)", "oldest"]),
        (":classes", ["100  entities/Crate.lua"]),
        (":errors", ["No errors"]),
        (":reload", ["No file has changed"]),
    ],
)
def test_a_command_tells(repl, line, shown):
    done = repl(line)
    assert [part for part in shown if part not in done.stdout] == []


def test_a_wrong_command_says_the_fix_and_the_repl_goes_on(repl):
    wrong = {
        ":stpe": "Did you mean :step?",
        ":step -1": "whole number",
        ":pause now": ":pause alone",
        ":show": ":show ID",
        ":show 999": "999",
        ":ls Crat": "Did you mean Crate?",
        ":ls hp <": '"hp <"',
        ":help Crate:Hrut": "Did you mean Hurt?",
        ":watch x = 1": "an expression",
        ":export a.csv": "No table",
        ":ls hpp > 1": "Did you mean hp?",
        ":export a.txt": ".csv or .json",
        ":export no/a.csv": "cannot write",
    }
    done = repl(*wrong)
    for said, fix in zip(done.stderr.splitlines(), wrong.values(), strict=True):
        assert fix in said
    assert done.returncode == 1


def test_a_watch_prints_when_it_changes_and_one_that_loops_harms_nothing(repl):
    done = repl(":watch Sim.Tick()", "'same'", ":step 3", ":unwatch", ":step", ":watch (function() ::a:: goto a end)()")
    assert done.stdout.splitlines()[:3] == ["Sim.Tick() = 0", "same", "Sim.Tick() = 3"]
    assert "too long" in done.stdout.splitlines()[3]


def test_time_obeys_and_errors_are_listed(repl):
    broken = "_ = Entity{ Think = function() error('ouch') end }:Spawn()"
    done = repl(broken, ":resume", "Sim.IsPaused()", ":pause", "Sim.IsPaused()", ":step", ":errors", ":quit", "'late'")
    assert done.stdout.splitlines()[:3] == ["false", "true", "repl:1: ouch"]
    assert "late" not in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_with_no_terminal_a_signal_stops_an_endless_line_and_quits(game, number):
    running = game.start("repl")
    assert running.ask("print('looping') while true do end") == "looping"
    running.send_signal(number)
    running.wait(20)
    assert "Traceback" not in running.stderr.read()
