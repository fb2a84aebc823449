import pytest

from moonbox import Sandbox
from support.game import PRELUDE, ROOT


@pytest.fixture
def play():
    def run(scene, code):
        with Sandbox(ROOT / "scripts" / f"{scene}.lua") as box:
            box.eval(PRELUDE)
            box.eval(code)
            assert box.errors == []

    return run


def test_the_car_waits_and_then_drives_to_the_flag_with_the_camera(play):
    play(
        "car",
        """
        local car, flag = Entities.Named("car"), Entities.Named("flag")
        Sim.Step(120)
        close(x_of(car), 300, 10)
        Input.Press("right")
        while not flag.time do
          Sim.Step(10)
          close(Camera.GetPos(), x_of(car), 640)
          assert(Sim.Time() < 45, "it is stuck at " .. x_of(car))
        end
        Input.Release("right")
        Input.Press("space")
        Sim.Step(180)
        close(car:GetVelocity(), 0, 5)
        """,
    )


def test_the_ragdoll_tumbles_down_in_one_piece_and_can_be_picked_up(play):
    play(
        "ragdoll",
        """
        local doll = Entities.Named("first")
        Sim.Step(400)
        assert(x_of(doll) > 400 and y_of(doll) < 330 and y_of(doll) > 60)
        for _, limb in pairs(doll.limbs) do
          local hinge = limb:GetComponent(PivotJoint)
          close(hinge.anchor[1], hinge.other_anchor[1], 1)
          close(hinge.anchor[2], hinge.other_anchor[2], 1)
          local bend = limb:GetAngle() - hinge.other:GetAngle()
          assert(bend > hinge.limits[1] - 0.1 and bend < hinge.limits[2] + 0.1)
        end
        Input.MoveMouse(doll:GetPos())
        Input.Press("mouse1")
        Sim.Step(2)
        Input.MoveMouse(700, 600)
        Sim.Step(180)
        close(y_of(doll), 600, 100)
        """,
    )


def test_the_bridge_bears_crates_and_breaks_under_the_moon(play):
    play(
        "bridge",
        """
        local breaks = 0
        Events.ListenFor(function() breaks = breaks + 1 end, "JointBroken")
        Sim.Step(60)
        Input.Press("space")
        Sim.Step(230)
        same(breaks, 0)
        for _, crate in ipairs(Entities.OfType(Crate)) do assert(y_of(crate) > 280) end
        Sim.Step(300)
        assert(breaks > 0 and y_of(Entities.Named("moon")) < 150)
        """,
    )


def test_the_machine_lowers_its_load_into_the_river_and_comes_back_up(play):
    play(
        "machine",
        """
        local lift, lowest = Entities.Named("lift"), math.huge
        for _ = 1, 10 * 60 do
          Sim.Step()
          lowest = math.min(lowest, y_of(lift))
        end
        assert(lowest < 170, lowest)
        Sim.Step(3 * 60)
        close(y_of(lift), 440, 1)
        """,
    )
