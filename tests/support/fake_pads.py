"""Runs moonbox with one game pad, a real Controller over a fake Device: python fake_pads.py FOLDER ARGUMENTS.

Lines in FOLDER's pipe `manager` plug the pad in and out. Those in `device` are a control's number and its raw value.
"""

import os
import sys

import pyglet

pyglet.options.shadow_window = False

import pyglet.input  # noqa: E402
from pyglet.input import base, controller  # noqa: E402

from moonbox.cli.main import main  # noqa: E402

LAYOUT = "0,Fake Pad,a:b0,righttrigger:b1,leftx:a0,lefty:a1,lefttrigger:a2,dpup:h0.1,dpdown:h0.4"


class Pipe:
    def __init__(self, name):
        self._descriptor = os.open(f"{sys.argv[1]}/{name}", os.O_RDWR)

    def fileno(self):
        return self._descriptor

    def select(self):
        for line in os.read(self._descriptor, 4096).decode().splitlines():
            self.hear(line)


class Device(Pipe, base.Device):
    def __init__(self):
        Pipe.__init__(self, "device")
        base.Device.__init__(self, None, "fake")
        sticks = [base.AbsoluteAxis(name, -100, 100) for name in "xy"]
        hat = base.AbsoluteAxis("hat_y", -1, 1, inverted=True)
        self._controls = [base.Button("a"), base.Button("r2"), *sticks, base.AbsoluteAxis("z", 0, 100), hat]

    def get_controls(self):
        return self._controls

    def hear(self, line):
        number, value = map(int, line.split())
        self._controls[number].value = value


class Manager(Pipe, base.ControllerManager):
    def __init__(self):
        super().__init__("manager")
        self._pad = base.Controller(Device(), controller._parse_mapping(LAYOUT))

    def get_controllers(self):
        return [self._pad]

    def hear(self, line):
        self.dispatch_event(f"on_{line}", self._pad)


pyglet.input.ControllerManager = Manager
sys.exit(main(sys.argv[2:]))
