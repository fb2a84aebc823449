import os
import subprocess
import sys

import pytest

from moonbox.replay.events import read_event
from support import game as games
from support.game import ROOT, environment, wait_until

LOG = """
    log = {}
    for type in ("KeyDown KeyUp TextInput MouseWheel PadConnected PadDisconnected"):gmatch("%a+") do
      Events.ListenFor(function(msg)
        log[#log + 1] = table.concat({ type, msg.key or msg.text or msg.name or msg.dy or "-", msg.pad }, " ")
      end, type)
    end
"""


def test_a_button_is_down_while_any_pad_holds_it(lua):
    assert lua(f"""{LOG}
        same(#Input.GetPads(), 0)
        Input.Press("pad_a") Sim.Step() Input.Press("pad3_a") Sim.Step()
        assert(Input.WasPressed("pad3_a") and Input.WasPressed("pad_a") and not Input.WasPressed("pad1_a"))
        Input.Release("pad1_a")
        assert(Input.IsDown("pad_a") and not Input.IsDown("pad1_a"))
        Input.Release("pad3_a") Sim.Step()
        return Input.IsDown("pad_a"), Input.GetPads(), table.concat(log, ", ")
    """) == (
        False,
        [1, 3],
        "PadConnected Pad 1, KeyDown pad_a 1, PadConnected Pad 3, KeyDown pad_a 3, KeyUp pad_a 1, KeyUp pad_a 3",
    )


def test_an_axis_of_no_pad_in_particular_is_the_one_pushed_furthest(lua):
    assert lua("""
        Input.SetAxis("leftx", 0.25) Input.SetAxis("leftx", -1, 2) Input.SetAxis("triggerleft", 0.5)
        return Input.Axis("leftx"), Input.Axis("leftx", 1), Input.Axis("leftx", 5), Input.Axis("lefttrigger")
    """) == (-1, 0.25, 0, 0.5)


def test_a_script_can_type_and_scroll(lua):
    heard = lua(f'{LOG} Input.Type("é 1") Input.Scroll(0, -2) Sim.Step() return log')
    assert heard == ["TextInput é", "TextInput  ", "TextInput 1", "MouseWheel -2.0"]


def test_bad_calls_name_the_fix(lua):
    lua("""
        raises(function() Input.Axis("left_x") end, "Input.Axis", "Did you mean", "leftx")
        raises(function() Input.Axis("leftx", 0) end, "pad", "from 1 to 8")
        raises(function() Input.SetAxis("lefttrigger", -1) end, "from 0 to 1")
        raises(function() Input.SetAxis("leftx", 0 / 0) end, "from -1 to 1")
        raises(function() Input.IsDown("pad_up") end, 'Did you mean "pad_dpup"?')
        raises(function() Input.Type("\\xff") end, "UTF-8")
    """)


@pytest.mark.parametrize(
    "written", [{"text": ["a\nup b"]}, {"pad": [9, "x"]}, {"pad": [True, None]}, {"axis": [1, "z", 0.5]}, {"wheel": 1}]
)
def test_a_damaged_event_of_a_recording_is_refused(written):
    assert read_event(written) is None


def test_a_pad_text_and_the_wheel_reach_a_window_and_its_recording(game, xvfb, tmp_path, monkeypatch):
    def xdotool(words):
        subprocess.run(["xdotool", *words.split()], env=environment(xvfb), check=True, timeout=30)

    def expect(*lines):
        heard.extend(lines)
        wait_until(lambda: int(running.ask("#log")) >= len(heard))

    heard = []
    for name in ("manager", "device"):
        os.mkfifo(tmp_path / name)
    game.scene(f"""{LOG} Tools.SetEnabled(false)
        function axes() print(Input.Axis("leftx"), Input.Axis("lefty"), Input.Axis("lefttrigger", 1)) end
        Entity {{ Think = function(self) self.pushed = Input.Axis("lefty") + Input.Axis("righttrigger") end }}:Spawn()
    """)
    with monkeypatch.context() as patch:
        patch.setattr(games, "MOONBOX", [sys.executable, ROOT / "tests/support/fake_pads.py", tmp_path])
        running = game.start("run", ".", "--record", "a.rec", display=xvfb)
    expect("PadConnected Fake Pad 1")

    (tmp_path / "device").write_text("2 5\n3 100\n4 50\n1 1\n5 -1\n5 0\n0 1\n")
    expect("KeyDown pad_dpup 1", "KeyUp pad_dpup 1", "KeyDown pad_a 1")
    assert running.ask("axes()").split() == ["0.0", "1.0", "0.5"]
    assert running.ask('Input.Axis("righttrigger") == 1') == "true"

    (tmp_path / "manager").write_text("disconnect\nconnect\n")
    expect("KeyUp pad_a 1", "PadDisconnected - 1", "PadConnected Fake Pad 1")
    assert running.ask("axes()").split() == ["0.0"] * 3

    xdotool("search --sync --onlyvisible --name moonbox windowfocus --sync mousemove --window %1 99 99 click 5")
    xdotool("keydown 50 key 38 keyup 50 key Return")  # Shift and A
    expect("MouseWheel -1.0", "KeyDown lshift", "KeyDown a", "TextInput A", "KeyUp a", "KeyUp lshift")
    expect("KeyDown return", "KeyUp return")
    assert running.ask("print(table.concat(log, ','))").split(",") == heard
    running.communicate("Sim.Quit()\n", timeout=60)

    replayed = game.call("replay", "a.rec", "--headless", "--eval", "print(table.concat(log, ','))")
    assert (replayed.returncode, replayed.stdout.strip().split(",")) == (0, heard)
