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


def test_a_position_is_held_like_a_key_but_sends_no_message(lua):
    code = 'Input.Press("scan:w") Sim.Step() return Input.IsDown("scan:w"), Input.WasPressed("scan:w"), #log'
    assert lua(LOG + code) == (True, True, 0)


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


@pytest.mark.parametrize(
    ("layout", "code", "names", "position"),
    [
        ("fr", 10, ["&", "1"], "1"),
        ("fr", 11, ["é", "2"], "2"),
        ("fr", 25, ["z"], "w"),
        ("fr", 34, [], "["),  # a dead key
        ("de", 47, ["ö"], ";"),
        ("ru", 47, ["ж"], ";"),
    ],
)
def test_a_key_of_any_layout_has_its_character_and_its_position(game, xvfb, monkeypatch, layout, code, names, position):
    def run(command):
        subprocess.run(command.split(), env=environment(xvfb), check=True, timeout=30)

    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    game.scene(f"""{LOG} Tools.SetEnabled(false) presses = 0
        CreateEntity(Entity):Spawn().Think = function()
          if Input.WasPressed("scan:{position}") then presses = presses + 1 end
        end
    """)
    run(f"setxkbmap {layout}")
    try:
        running = game.start("run", ".", "--record", "keys.jsonl", display=xvfb)
        run("xdotool search --sync --onlyvisible --name moonbox windowfocus --sync")
        for count in (1, 2):  # let go under Shift, it must not stay down, nor be taken for a repeat
            run(f"xdotool keydown {code} keydown 50 keyup {code} keyup 50")
            wait_until(lambda: running.ask("#log") == str(count * (2 * len(names) + 2)))  # noqa: B023
        heard = running.ask(
            "local all = {} for i, m in ipairs(log) do all[i] = m.key end print(table.concat(all, ' '))"
        )
        assert heard.split() == [*names, "lshift"] * 4
        assert running.ask(f'presses == 2 and not Input.IsDown("scan:{position}")') == "true"
        running.communicate("Sim.Quit()\n", timeout=60)
    finally:
        run("setxkbmap us")
    assert game.run("replay", "keys.jsonl", "--headless", "--eval", "presses").stdout == "2\n"
