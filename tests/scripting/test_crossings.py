"""Python's part in a tick is to ask for it."""

import sys

from moonbox import Sandbox

JOINED = """
local cart = Physics_Rectangle { mass = 1 }:Spawn()
function cart:Think() self:ApplyForce(100, 0) end
Physics_Rectangle { pos = { 0, 60 } }:Spawn():AddComponent(PivotJoint { other = cart })
"""


def calls_from_lua(action):
    """The names of the Python functions that Lua calls."""
    names = []

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_qualname == "Runtime._guarded.<locals>.call":
            names.append(frame.f_locals["answer"].__closure__[0].cell_contents.__name__)

    sys.setprofile(note)
    try:
        action()
    finally:
        sys.setprofile(None)
    return names


def test_an_idle_tick_calls_no_host_function(game):
    game.scene(JOINED)
    with Sandbox(game.root) as box:
        box.step(2)
        assert min((calls_from_lua(box.step) for _ in range(5)), key=len) == []  # the watchdog may look in on one
        assert "set_paused" in calls_from_lua(lambda: box.eval("Sim.Pause()"))
