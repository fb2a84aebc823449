"""Real SIGINTs, sent to a program that uses a Sandbox."""

import subprocess
import sys

import pytest

PILE = """
Ball = class("Ball", Physics_Circle)
function Ball:Think() self:ApplyForce(640 - self:GetPos(), 0) end
function Ball:OnCollisionBegin(_, contact) self.knocks = (self.knocks or 0) + contact.impulse end
Physics_Rectangle { pos = { 640, 0 }, size = { 2000, 20 }, body_type = "static" }:Spawn()
for i = 1, 30 do Ball { pos = { 400 + i * 15, 50 + i * 20 } }:Spawn() end
"""
PROGRAM = """
import signal, sys, threading
from moonbox import Sandbox

def press_during(call, argument, delay):
    timer = threading.Timer(delay, signal.raise_signal, [signal.SIGINT])
    try:
        timer.start()
        call(argument)
    except KeyboardInterrupt:
        return
    sys.exit("Ctrl-C was lost")

box = Sandbox(sys.argv[1])
"""


def run(game, lines):
    words = [sys.executable, "-c", PROGRAM + lines, game.root]
    return subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)


@pytest.mark.parametrize("call", ["box.step, 10**9", "box.eval, 'Sim.Step(1e9)'"])
def test_the_world_goes_on_as_if_it_had_not_been_stopped(game, call):
    game.scene(PILE)
    done = run(
        game,
        f"""
for press in range(30):
    press_during({call}, 0.002 + press / 3000)
unbroken = Sandbox(sys.argv[1])
unbroken.step(box.eval("Sim.Tick()"))
print(box.errors, box.state_hash() == unbroken.state_hash(), signal.getsignal(signal.SIGINT).__name__)
""",
    )
    assert (done.stdout, done.stderr) == ("[] True default_int_handler\n", "")


def test_a_hook_that_never_ends_is_stopped_and_its_tick_finished(game):
    game.scene("""
        Entity():Spawn().Think = function() print("stuck") while true do end end
        Events.ListenFor(function() finished = Sim.Tick() end, "AfterTick")
    """)
    done = run(game, "press_during(box.step, 100, 0.5)\nprint(box.eval('Sim.Tick(), finished'), box.errors[0].message)")
    assert done.stdout == "stuck\n(1, 1) Interrupted.\n"
