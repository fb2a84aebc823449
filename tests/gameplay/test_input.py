import json
import subprocess

import pytest

from support.game import environment, wait_until

LOG = """
    log = {}
    for _, type in ipairs { "KeyDown", "KeyUp", "MouseDown", "MouseUp" } do
      Events.ListenFor(function(msg) log[#log + 1] = msg end, type)
    end
"""


def test_a_key_is_down_while_held_and_pressed_for_one_tick(lua):
    assert lua("""
        local seen = {}
        CreateEntity(Entity):Spawn().Think = function()
          seen[#seen + 1] = { Input.IsDown("space"), Input.WasPressed("space") }
        end
        Sim.Step() Input.Press("space") Sim.Step() Input.Press("space") Sim.Step() Input.Release("space") Sim.Step()
        return seen
    """) == [[False, False], [True, True], [True, False], [False, False]]


def test_a_tap_between_two_ticks_counts(lua):
    assert lua(f'{LOG} Input.Press("a") Input.Release("a") Sim.Step() return Input.WasPressed("a"), log') == (
        True,
        [{"type": "KeyDown", "key": "a"}, {"type": "KeyUp", "key": "a"}],
    )


def test_the_mouse_is_in_the_world_and_stays_in_the_window_when_the_camera_moves(lua):
    click, after = lua(f"""{LOG}
        Camera.SetPos(0, 0) Camera.SetZoom(2)
        Input.MoveMouse(10, -20) Input.Press("mouse2") Sim.Step()
        Camera.SetPos(100, 0)
        return log[1], {{ Input.MousePos() }}
    """)
    assert click.items() >= {"button": 2, "x": 10, "y": -20, "screen_x": 660, "screen_y": 320}.items()
    assert after == [110, -20]


@pytest.mark.parametrize(("typed", "meant"), [("spcae", "space"), ("enter", "return"), ("A", "a"), ("Left", "left")])
def test_an_unknown_key_suggests_the_nearest(lua, typed, meant):
    lua(f"""raises(function() Input.IsDown("{typed}") end, "Input.IsDown", 'Did you mean "{meant}"?')""")


@pytest.mark.parametrize("call", ["Input.Press(1)", "Input.WasPressed()", 'Input:IsDown("a")', "Input.MoveMouse(1)"])
def test_bad_calls_name_themselves(lua, call):
    lua(f'raises(function() {call} end, "Input.")')


def test_a_real_window_gives_keys_and_clicks_and_lets_go_when_it_loses_focus(game, xvfb):
    def xdotool(words):
        return subprocess.check_output(["xdotool", *words.split()], env=environment(xvfb), text=True, timeout=30)

    def heard(count):
        wait_until(lambda: int(running.ask("#log")) >= count)
        code = "for i, m in ipairs(log) do log[i] = ('%q'):format(m.type .. ' ' .. m.key) end"
        return json.loads(running.ask(f"{code} print('[' .. table.concat(log, ',') .. ']') log = {{}}"))

    game.scene(LOG + "Tools.SetEnabled(false)")  # a panel would take the click
    running = game.start("run", ".", display=xvfb)
    window = xdotool("search --sync --onlyvisible --name moonbox").split()[0]
    xdotool(f"windowfocus --sync {window} windowsize --sync {window} 640 400")

    names = {"a": "a", "Escape": "escape", "Return": "return", "Left": "left", "KP_Add": "kp+", "comma": ","}
    xdotool("key " + " ".join(names))
    assert heard(12) == [f"{type} {name}" for name in names.values() for type in ("KeyDown", "KeyUp")]

    xdotool(f"mousemove --window {window} 100 50 click 3")
    assert heard(2) == ["MouseDown mouse2", "MouseUp mouse2"]
    place = running.ask("print(Input.MousePos())").split()
    assert list(map(float, place)) == pytest.approx([200, 660], abs=2)

    xdotool("keydown 12 keydown Shift_L keyup 12 keyup Shift_L")  # 12 is the key code of 3
    assert heard(4) == ["KeyDown 3", "KeyDown lshift", "KeyUp 3", "KeyUp lshift"]

    xdotool("keydown d")
    assert heard(1) == ["KeyDown d"]
    xdotool(f"windowunmap --sync {window} keyup d")
    assert heard(1) == ["KeyUp d"]
    xdotool(f"windowmap --sync {window} windowfocus --sync {window} key d")
    assert heard(2) == ["KeyDown d", "KeyUp d"]
