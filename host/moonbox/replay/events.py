"""Input events as a recording has them."""

import re

from moonbox.core.device_events import Axis, InputEvent, Key, Pad, Pointer, Slide, Text, Wheel
from moonbox.core.layouts import MOST_PADS, PAD_AXES

_FARTHEST = 1e15
_IS_A_LINE = re.compile(r"[^\n\ud800-\udfff]+")


def write_event(event: InputEvent) -> object:
    match event:
        case Key():
            return event
        case Pointer(x, y):
            return [float(x), float(y)]
        case Wheel(dx, dy):
            return {"wheel": [float(dx), float(dy)]}
    return {type(event).__name__.lower(): event}


def read_event(written: object) -> InputEvent | None:
    """None for a damaged one."""
    match written:
        case [str(name), bool(down)] if name.isprintable() and " " not in name:
            return Key(name, down)
        case [float(x), float(y)] if abs(x) + abs(y) < _FARTHEST:
            return Pointer(x, y)
        case {"wheel": [float(dx), float(dy)]} if abs(dx) + abs(dy) < _FARTHEST:
            return Wheel(dx, dy)
        case {"text": [str(text)]} if text.isprintable():
            return Text(text)
        case {"pad": [pad, str() | None as model]} if _is_pad(pad) and (model or "").isprintable():
            return Pad(pad, model)
        case {"axis": [pad, name, float(value)]} if _is_pad(pad) and name in PAD_AXES.split() and abs(value) <= 1:
            return Axis(pad, name, value)
        case {"slide": [str(name), float(value)]} if _IS_A_LINE.fullmatch(name) and abs(value) < _FARTHEST:
            return Slide(name, value)
    return None


def _is_pad(number: object) -> bool:
    return type(number) is int and 1 <= number <= MOST_PADS
