"""Turns game pads' events into the simulation's. pyglet knows each model's layout, from SDL's list."""

import contextlib
import select
import sys
import warnings
from typing import Any

import pyglet.app
import pyglet.input

from moonbox.core.device_events import Axis, InputEvent, Key, Pad
from moonbox.core.layouts import MOST_PADS, PAD_AXES

_DEAD_ZONE = 0.1  # a stick at rest is never quite in the middle
_DIGITS = 3


class Pads:
    """The `on_` methods are pyglet's handlers. A pad takes the lowest free number, and keeps it until it goes."""

    def __init__(self) -> None:
        self._numbers: dict[Any, int] = {}  # by pyglet's Controller
        self._values: dict[tuple[int, str], float] = {}  # by pad and button or axis
        self._events: list[InputEvent] = []
        self._manager: Any = None
        warnings.filterwarnings("ignore", module=r"pyglet\.input")  # of layouts that it has to guess
        with contextlib.suppress(OSError):  # there is no /dev/input, as in a container
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            for controller in self._manager.get_controllers():
                self.on_connect(controller)

    def take(self) -> list[InputEvent]:
        if self._manager:
            self._dispatch_events()
        events, self._events = self._events, []
        return events

    def close(self) -> None:
        for controller in list(self._numbers):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        number = min({*range(1, MOST_PADS + 1)} - {*self._numbers.values()}, default=None)
        if not number or controller in self._numbers:
            return
        with contextlib.suppress(OSError, pyglet.input.DeviceException):  # the user may not open it
            controller.open()
            controller.push_handlers(self)
            self._numbers[controller] = number
            self._events.append(Pad(number, "".join(filter(str.isprintable, controller.name or "")) or "Pad"))

    def on_disconnect(self, controller: Any) -> None:
        if number := self._numbers.pop(controller, None):
            controller.remove_handlers(self)
            controller.close()
            self._values = {control: value for control, value in self._values.items() if control[0] != number}
            self._events.append(Pad(number, None))

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set(controller, button, 1)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set(controller, button, 0)

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        for button, value in ("dpleft", -vector.x), ("dpright", vector.x), ("dpup", vector.y), ("dpdown", -vector.y):
            self._set(controller, button, value > 0)

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        side = stick.removesuffix("stick")
        self._set(controller, f"{side}x", vector.x)
        self._set(controller, f"{side}y", -vector.y)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._set(controller, trigger, value)

    def _set(self, controller: Any, name: str, value: float) -> None:
        number = self._numbers[controller]
        value = 0.0 if abs(value) < _DEAD_ZONE else round(min(max(float(value), -1.0), 1.0), _DIGITS)
        if value != self._values.get((number, name), 0):
            self._values[number, name] = value
            is_axis = name in PAD_AXES.split()
            self._events.append(Axis(number, name, value) if is_axis else Key(f"pad{number}_{name}", bool(value)))

    def _dispatch_events(self) -> None:
        """The part of pyglet's own loop that is for pads. All of it would take the window's events too."""
        pyglet.app.platform_event_loop.dispatch_posted_events()
        if sys.platform != "linux":
            return
        for controller in list(self._numbers):
            while controller.device.is_open and _is_ready(controller.device):
                controller.device.select()
            if not controller.device.is_open:  # it closes when a read fails
                self.on_disconnect(controller)
        if _is_ready(self._manager):
            self._manager.select()


def _is_ready(source: Any) -> bool:
    return bool(select.select([source], (), (), 0)[0])
