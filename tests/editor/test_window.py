"""A real window, worked with a real pointer and keys, and the world as the REPL then sees it."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageGrab

from support.game import environment, wait_until

SCENE = """
Worlds[1]:SetGravity(0, 0)
box = CreateEntity(Physics_Rectangle, { name = "%s##%n", pos = { 500, 400 }, width = 64, height = 64 }):Spawn()
ball = CreateEntity(Physics_Circle, { pos = { 800, 400 }, radius = 32 }):Spawn()
heard = {}
for _, type in ipairs { "KeyDown", "MouseDown" } do
  Events.ListenFor(function(msg) heard[#heard + 1] = msg.key end, type)
end
CreateEntity(Entity, { Draw = function() if frames then frames = frames + 1 end end }):Spawn()
"""

WORKSHOP = """
CreateEntity(Physics_Rectangle, { pos = { 640, 260 }, width = 1280, height = 20, body_type = "static" }):Spawn()
CreateEntity(Entity, { Draw = function() if frames then frames = frames + 1 end end }):Spawn()
Tools.Slider("wind", 0, 5, 1)
Tools.Plot("bodies", "Entities.Count()")
"""
RUNNER = """
Runner = class("Runner", Physics_Circle)
Runner.defaults = { radius = 20, gravity_scale = 0, laps = 0 }
function Runner:Think()
  self:SetVelocity(60, 0)
  if Sim.Tick() % 100 == 0 then self.laps = self.laps + 1 end
end
function Runner:Draw() if frames then frames = frames + 1 end end
"""
RACE = """
runner = Runner { pos = { 400, 400 } }:Spawn()
Timers.After(2.5, function() error("oops") end)
Tools.SetEnabled(false)
Sim.Pause()
"""
POSES = '("%a %a %a"):format(Entities.Get(3):GetAngle(), Entities.Get(3):GetPos())'

OTHER_PROGRAM = """
import select, sys
from moonbox.render.desktop import desktop_of
from moonbox.render.native import native_window
sys.stdout.reconfigure(encoding="utf-8")
desktop = desktop_of(native_window((1, 1), "other", visible=False, vsync=False))
desktop.set_clipboard('word = "déjà"')
print("copied", flush=True)
while not select.select([0], [], [], 0.01)[0]:
    desktop.dispatch_events()
desktop.dispatch_events()
assert desktop._window._clipboard_str is None, "it still owns the clipboard"
print(desktop.get_clipboard())
"""

CLOSE_BUTTON = """
import sys
from pyglet.libs.x11 import xlib
display, event = xlib.XOpenDisplay(None), xlib.XEvent()
message = event.xclient
message.type, message.window, message.format = xlib.ClientMessage, int(sys.argv[1]), 32
message.message_type = xlib.XInternAtom(display, b"WM_PROTOCOLS", False)
message.data.l[0] = xlib.XInternAtom(display, b"WM_DELETE_WINDOW", False)
xlib.XSendEvent(display, message.window, False, 0, event)
xlib.XSync(display, False)
"""

# Pixels of the window, from the bottom left. In the middle, they are world points too.
FILTER, FIRST_MATCH = (100, 640), (100, 561)
FIND_CLASS, FIRST_CLASS = (100, 258), (100, 236)
FIND_PROPERTY, FIRST_PROPERTY = (1150, 595), (1220, 545)
CONSOLE, OPEN_CONSOLE, PAUSE, NOWHERE = (1150, 18), (600, 55), (85, 702), (640, 600)
SLIDER_END, WRITE = (465, 198), (1250, 545)
TRACK, RERUN, FIRST_NOTICE = (164, 745), (128, 18), (260, 655)
EXPORT_AND_GO_ON = (545, 345)
FIRST_WHY, FIRST_CHANGE = (1031, 545), (400, 66)

RED, CYAN = (255, 85, 85), (77, 225, 255)


class User:
    def __init__(self, game, display, *flags):
        self.display = display
        self.repl = game.start("run", ".", *flags, display=display)
        self.run("frames = 0")  # typed, so no part of the world
        self.until("frames > 1")
        self.xdotool("search", "--name", "moonbox - ", "windowfocus", "--sync")

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=environment(self.display), check=True, timeout=30)
        self.wait_frames(5)

    def wait_frames(self, count):
        self.until(f"frames >= {self.repl.ask('frames')} + {count}")

    def until(self, condition):
        wait_until(lambda: self.repl.ask(f"not not ({condition})") == "true")

    def until_at(self, entity, x, y):
        self.until(f"math.abs({entity}:GetPos() - {x}) + math.abs(select(2, {entity}:GetPos()) - {y}) < 4")

    def until_shown(self, color, area=(220, 50, 1010, 640)):
        wait_until(lambda: (np.asarray(ImageGrab.grab(area, xdisplay=self.display)) == color).all(2).any())

    def run(self, statements):
        assert self.repl.ask(f"{statements} return 1") == "1"

    def move(self, x, y, *then):
        self.xdotool("mousemove", x, 719 - y, *then)

    def click(self, point):
        self.move(*point, "click", 1)

    def drag(self, start, end, button=1):
        self.move(*start, "mousedown", button)
        self.move(*end, "mouseup", button)

    def press(self, *keys):
        for key in keys:
            self.xdotool("key", key)

    def type(self, point, text):
        self.click(point)
        self.xdotool("type", "--", text.replace("\n", "\r"))

    def quit(self):
        errors = self.repl.communicate("Sim.Quit()\n", timeout=60)[1]
        assert "Traceback" not in errors
        return errors


@pytest.fixture
def user(game, xvfb):
    game.scene(SCENE)
    made = User(game, xvfb)
    yield made
    made.quit()
    assert not list(game.root.rglob("*.ini"))


def test_a_body_is_dragged_and_the_drag_undone(user):
    user.move(500, 400, "mousedown", 1)
    user.move(600, 250)
    user.until_at("box", 600, 250)
    user.xdotool("mouseup", 1)
    user.until("selected == box")
    user.press("ctrl+z")
    user.until_at("box", 500, 400)


def test_while_paused_anything_is_moved_and_turned_and_a_key_steps(user):
    user.run('box:SetBodyType("static")')
    user.click(PAUSE)
    user.until("Sim.IsPaused()")
    user.drag((510, 400), (610, 300))
    user.until_at("box", 600, 300)
    user.xdotool("keydown", "shift")
    user.drag((620, 300), (600, 400))
    user.xdotool("keyup", "shift")
    user.until("math.abs(box:GetAngle() - math.pi / 2) < 0.01")
    tick = user.repl.ask("Sim.Tick()")
    user.press("F7")
    user.until(f"Sim.Tick() == {tick} + 1")


def test_a_class_that_was_just_written_is_spawned_from_the_menu(game, user):
    game.write("entities/Barrel.lua", 'Barrel = class("Barrel", Physics_Circle)')
    user.until("Barrel")
    user.type(FIND_CLASS, "barr")
    user.click(FIRST_CLASS)
    user.click(NOWHERE)
    user.until("Entities.Count(Barrel) == 1")
    user.until_at("selected", *NOWHERE)
    user.press("ctrl+z")
    user.until("Entities.Count(Barrel) == 0")


def test_a_mass_is_edited_and_undone_and_the_game_hears_none_of_it(user):
    user.run("selected = box")
    user.wait_frames(5)
    user.type(FIND_PROPERTY, "mass")
    user.type(FIRST_PROPERTY, "5 * 5\n")
    user.until("box:GetMass() == 25")
    user.type(FIRST_PROPERTY, "-1\n")
    user.until("#heard == 0")
    user.press("ctrl+z")
    user.until("box:GetMass() == 4")


def test_the_selection_is_frozen_duplicated_and_deleted_by_keys(user):
    user.click((500, 400))
    user.press("ctrl+f")
    user.until('box:GetBodyType() == "static"')
    user.move(*NOWHERE, "key", "ctrl+v")
    user.until_at("selected", *NOWHERE)
    user.press("Delete")
    user.until("Entities.Count() == 3 and box:IsValid()")


def test_two_bodies_are_roped_together(user):
    user.press("ctrl+3")
    user.drag((500, 400), (800, 400))
    user.until("box:GetComponent(RopeJoint) and box:GetComponent(RopeJoint).other == ball")
    user.until("box:GetComponent(RopeJoint).length == 300")


def test_a_machine_is_built_with_the_pointer_and_its_export_runs_to_the_same_result(game, xvfb):
    game.scene(WORKSHOP)
    user = User(game, xvfb)
    user.press("F5", "ctrl+5")
    user.drag((300, 300), (460, 330))
    user.press("ctrl+6")
    for x in (320, 440):
        user.drag((x, 305), (x, 275))
    user.press("ctrl+1")
    for x in (320, 440):
        user.click((x + 2, 306))
    user.run('Tools.Do("set", 5, "component 1", "rate", -6)')
    user.press("ctrl+7")
    for corner in (520, 271), (700, 271), (900, 500):
        user.click(corner)
    user.press("ctrl+z")
    for corner in (700, 310), (521, 272):
        user.click(corner)
    user.press("ctrl+f", "ctrl+e")
    script = game.root / "scripts" / "build.lua"
    wait_until(script.exists)
    built = user.repl.ask(f"Sim.Step(120) return {POSES}")

    user.press("Escape")
    user.click(SLIDER_END)
    user.run("Sim.Step() selected = Entities.Get(1)")
    assert user.repl.ask('Tools.Slider("wind", 0, 5, 1)') == "5.0"
    user.wait_frames(5)
    user.type(FIND_PROPERTY, "width")
    user.type(FIRST_PROPERTY, "1300\n")
    user.click(WRITE)
    wait_until(lambda: (game.root / "scripts" / "main.lua").read_text() == WORKSHOP.replace("1280", "1300"))

    user.run('Tools.Do("draw", "circle", 900, 500, 9)')
    user.press("F5")
    user.until("not Sim.IsStopped() and Entities.Count() == 7")
    user.press("F5")
    user.until("Sim.IsStopped() and Entities.Count() == 6")
    user.press("F9")
    user.run('Tools.Do("draw", "circle", 900, 500, 9)')
    user.type(CONSOLE, "Sim.Restart()\n")
    user.press("Escape", "F10")
    assert user.repl.ask("Entities.Count()") == "7"
    user.press("F10")
    user.until("Entities.Count() == 6")
    user.run('Tools.Do("draw", "circle", 900, 500, 9)')
    window = subprocess.check_output(["xdotool", "getwindowfocus"], env=environment(xvfb), text=True)
    subprocess.run([sys.executable, "-c", CLOSE_BUTTON, window], env=environment(xvfb), check=True)
    user.wait_frames(5)
    user.move(*EXPORT_AND_GO_ON)
    subprocess.run(["xdotool", "click", "1"], env=environment(xvfb), check=True)
    assert user.repl.wait(30) == 0
    assert "radius = 9" in script.with_name("build2.lua").read_text()

    game.scene(WORKSHOP + 'require "scripts.build"')
    again = game.open()
    again.step(120)
    assert again.eval(POSES) == built
    assert "circle:AddComponent(PivotJoint { other = box })" in script.read_text()
    assert again.eval("Entities.Get(3):GetPos()")[0] > 500


def test_the_hierarchy_lights_up_matches_and_the_console_knows_the_selection(user):
    user.type(FILTER, "x > 700")
    user.until_shown(CYAN)
    user.wait_frames(30)  # the half-typed filter matches the box too
    user.click(FIRST_MATCH)
    user.until("selected == ball")
    user.type(CONSOLE, "local heavy = 7\n")
    for line in ("if selected then", "selected:SetMass(heavy) end"):
        user.type(OPEN_CONSOLE, line + "\n")
    user.until("ball:GetMass() == 7")


def test_the_game_finds_the_pointer_after_a_pan_and_a_zoom_and_keeps_its_camera(user):
    user.run("Camera.Follow(ball)")
    user.drag((640, 500), (740, 500), button=3)
    user.move(740, 360, "click", 4, "click", 4)
    user.move(872, 360)
    user.until("math.abs(Input.MousePos() - (800 + 132 / 1.15 ^ 2)) < 0.01")
    user.until("Camera.GetPos() == 800 and Camera.GetZoom() == 1")


def test_an_entity_whose_hook_failed_is_outlined_also_while_timed(user):
    user.press("F1", "F3", "F4", "F1")
    user.run('function box:Think() error("oops") end')
    user.until_shown(RED)
    user.click((500, 400))


def test_hidden_panels_take_no_click_and_a_game_can_turn_the_tools_off(user):
    user.press("F2")
    user.click(FILTER)
    user.until('heard[#heard] == "mouse1"')
    user.run("Tools.SetEnabled(false)")
    user.wait_frames(2)
    user.drag((500, 400), (600, 250))
    user.press("F6", "w")
    user.until('heard[#heard] == "w" and box:GetPos() == 500 and not selected')


def test_what_the_mouse_and_keys_did_is_replayed_without_a_window(game, xvfb):
    game.scene(SCENE)
    user = User(game, xvfb, "--record", "session.rec")
    user.drag((500, 400), (760, 400))
    user.press("F3", "ctrl+v", "Delete", "ctrl+z", "F6")
    user.until("Sim.IsPaused() and Entities.Count() == 4")
    place = user.repl.ask('("%a %a"):format(ball:GetPos())')
    user.quit()
    replay = game.run("replay", "session.rec", "--headless", "--eval", '("%a %a"):format(ball:GetPos())')
    assert (replay.returncode, replay.stdout.strip()) == (0, place)


def on_track(tick, last=240):
    return round(TRACK[0] + (TRACK[1] - TRACK[0]) * tick / last), 18


def test_the_timeline_is_scrubbed_an_edit_is_rerun_and_all_that_is_replayed(game, xvfb):
    game.write("entities/Runner.lua", RUNNER)
    game.scene(RACE)
    user = User(game, xvfb, "--record", "session.rec")
    present = user.repl.ask("Sim.Step(240) Tools.SetEnabled(true) return Sim.Hash()")
    user.wait_frames(5)
    user.move(*on_track(200), "mousedown", 1)
    for tick in 200, 120, 30, 60:  # with the tools off in all of them
        user.move(*on_track(tick))
        user.until(f"Sim.Tick() == {tick}")
    user.xdotool("mouseup", 1)
    user.press("ctrl+comma", "ctrl+comma", "ctrl+period")
    user.until("Sim.Tick() == 59")
    user.xdotool("keydown", "ctrl+comma")
    user.until("Sim.Tick() < 50")
    user.xdotool("keyup", "ctrl+comma")
    for error in on_track(150), FIRST_NOTICE:
        user.press("End")
        user.until(f'Sim.Hash() == "{present}"')
        user.click(error)
        user.until("Sim.Tick() == 149")

    user.click((549, 400))
    user.until("selected == runner")
    user.type(FIND_PROPERTY, "laps\n")
    user.click(FIRST_WHY)
    user.click(FIRST_CHANGE)
    user.until("Sim.Tick() == 100 and select(2, History.Range()) == 240")
    game.edit("entities/Runner.lua", "(60, 0)", "(60, 30)")
    user.until_shown(CYAN, (560, 200, 700, 310))
    user.click(RERUN)
    user.until_at("runner", 640, 400 + 140 / 2)
    user.run("Tools.SetEnabled(true)")
    user.wait_frames(5)
    user.press("ctrl+period")
    user.until("Sim.Tick() == 241")
    ending = user.repl.ask("Sim.Hash()")
    user.quit()
    assert game.call("replay", "session.rec", "--headless", "--eval", "Sim.Hash()").stdout.strip() == ending


def test_rerun_asks_before_it_drops_what_was_built_later(user):
    user.run("Sim.Pause() Sim.Step(5) before = Sim.Tick() - 2")
    user.run('Tools.Do("draw", "circle", 900, 500, 9) Sim.Step(5) last = Sim.Tick()')
    user.run("Sim.Seek(before)")
    user.wait_frames(5)
    user.press("ctrl+r", "Escape", "End")
    user.until("Sim.Tick() == last and Entities.Count() == 4")
    user.run("Sim.Seek(before)")
    user.wait_frames(5)
    user.press("ctrl+r", "ctrl+r")
    user.until("Sim.Tick() == last and Entities.Count() == 3")


@pytest.fixture
def other(xvfb):
    """A program that has copied some text, and that prints the clipboard when it is sent a line."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", OTHER_PROGRAM], env=environment(xvfb), **pipes) as process:
        assert process.stdout.readline() == "copied\n"
        yield process
        process.kill()


def test_text_boxes_share_the_clipboard_with_other_programs(user, other):
    user.click(CONSOLE)
    user.press("ctrl+v", "ctrl+a", "ctrl+c", "Return")
    user.until('word == "déjà"')
    assert other.communicate("paste\n", timeout=30)[0] == 'word = "déjà"\n'


def test_pasting_from_a_frozen_program_does_not_freeze_the_window(user, other):
    other.send_signal(signal.SIGSTOP)
    user.click(CONSOLE)
    user.press("ctrl+v")
    user.xdotool("type", "word = 1\r")
    user.until("word == 1")


def test_without_imgui_the_window_says_so_and_keeps_its_tools(game, xvfb, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['imgui_bundle'] = None", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    game.scene(SCENE)
    user = User(game, xvfb)
    user.press("F6")
    user.until("Sim.IsPaused()")
    assert user.quit().count("no panels, since imgui-bundle") == 1
