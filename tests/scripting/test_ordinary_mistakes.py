"""Slips that are forgiven, or pointed out where they are made."""

import pytest


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("Sim.Load, 'missing.json'", "no such file"),
        ("Sim.Load, 'data.json'", "not a moonbox save"),
        ("Sim.Load, 'one.txt'", "needs a .json path"),
        ("Sim.Save, 'data.json'", "will not overwrite"),
        ("Sim.Save, '../one.json'", "needs a .json path"),
        ("Sim.LoadScene, 'missing'", "found no scene"),
    ],
)
def test_a_bad_path_in_a_hook_is_an_error_at_the_call(game, lua, call, words):
    game.write("data.json", "{}")
    assert words in lua(f"Timers.After(0, function() _, said = pcall({call}) end) Sim.Step(2) return said")


def test_a_hook_can_load_what_it_is_about_to_save(lua):
    lua("Timers.After(0, function() Sim.Save('new.json') Sim.Load('new.json') end) Sim.Step(1)")


def test_a_scene_that_found_no_save_still_takes_edits(game):
    game.scene("if not pcall(Sim.Load, 'slot.json') then\n hero = Entity{ hp = 1 }:Spawn()\n end")
    box = game.open()
    game.edit("scripts/main.lua", "hp = 1", "hp = 2")
    box.reload()
    assert box.eval("hero.hp") == 2


def test_alpha_is_clamped_and_so_is_a_colour_that_is_just_out(lua):
    lua("""
        local e = Entity{ alpha = 300 }
        assert(e:GetAlpha() == 255 and e:SetAlpha(-40):GetAlpha() == 0)
        same(table.concat({ e:SetColor(255.9, -0.9, 7, 1000):GetColor() }, " "), "255 0 7 255")
        for _, bad in ipairs{ 0 / 0, math.huge, "1" } do raises(function() e:SetAlpha(bad) end, "0 to 255") end
        for _, bad in ipairs{ 256, -1 } do raises(function() e:SetColor(bad, 0, 0) end, "0 to 255") end
    """)


def test_a_second_scale_is_warned_of(lua, capsys):
    assert lua("Entity():SetScale(2, 2)\nreturn Entity():SetScale(1.2, 0.8).scale") == 1.2
    assert "eval:2: warning: SetScale takes one number" in capsys.readouterr().err


def test_the_repl_names_the_getter_for_what_is_no_field(game):
    lines = ["local c = Body()", "c.y", "t = { c = c }", "print(t.c.speed)", "c.friction", "c.hp", "c.vx = 1", "c.vx"]
    done = game.call("repl", ".", stdin="\n".join(lines))
    hints = [line.split("Use ")[1] for line in done.stderr.splitlines() if "no field" in line]
    assert hints == ["c:GetPos().", "t.c:GetVelocity().", "c:GetFriction()."]
