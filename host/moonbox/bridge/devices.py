"""What Lua may ask of the keyboard, the mouse, pads and the speakers. A front end connects them to real ones."""

import os
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from moonbox.bridge.values import text
from moonbox.core.device_events import (
    Axis,
    Change,
    Cue,
    InputEvent,
    Key,
    MasterVolume,
    Pad,
    Play,
    Pointer,
    Slide,
    Stop,
    Text,
    Wheel,
)
from moonbox.project import sounds
from moonbox.project.paths import Project

_MOST_CUES = 256  # with no window, nothing takes them


@dataclass
class Devices:
    _project: Project
    _muted: bool = False  # for a reload's trial runs
    _events: list[InputEvent] = field(default_factory=list)
    _pads: dict[int, Pad] = field(default_factory=dict)  # the latest news of each
    _cues: deque[Cue] = field(default_factory=lambda: deque(maxlen=_MOST_CUES))
    _voices: int = 0
    _volume: float = 1
    _taken_volume: float = 1
    _is_fullscreen: bool = False

    def __dir__(self) -> list[str]:
        """What the runtime offers to Lua."""
        sound = ["play_sound", "change_sound", "stop_sound", "stop_sounds", "volume", "set_volume"]
        return ["take_input", "slide", *sound, "is_fullscreen", "set_fullscreen"]

    # For Lua

    def take_input(self) -> bytes:
        """A line for each event since the last call."""
        if not self._events:
            return b""
        events, self._events = self._events, []
        return "".join(map(_line, events)).encode()

    def slide(self, name: bytes, value: float) -> None:
        self.feed([Slide(text(name), float(value))])

    def play_sound(self, path: bytes, volume: float, pitch: float, loop: bool, fade: float, caller: bytes) -> int:
        name = self._project.find_asset(text(path), "sounds", [os.fsdecode(caller)])
        clip = sounds.load(self._project.path(name), name)
        self._voices += 1
        self._cue(Play(self._voices, clip, volume, pitch, loop, fade))
        return self._voices

    def change_sound(self, voice: int, setting: bytes, value: float, fade: float) -> None:
        self._cue(Change(voice, text(setting), value, fade))

    def stop_sound(self, voice: int, fade: float) -> None:
        self._cue(Stop(voice, fade))

    def stop_sounds(self, fade: float = 0) -> None:
        self._cue(Stop(None, fade))

    def is_fullscreen(self) -> bool:
        return self._is_fullscreen

    def set_fullscreen(self, flag: bool) -> None:
        self._is_fullscreen = flag

    def volume(self) -> float:
        return self._volume

    def set_volume(self, volume: float) -> None:
        self._volume = volume

    # For front ends

    def feed(self, events: Iterable[InputEvent]) -> None:
        """Takes what Window.poll gave, for the next tick."""
        for event in events:
            if isinstance(event, Pointer) and self._events and isinstance(self._events[-1], Pointer):
                self._events.pop()
            elif isinstance(event, Axis):
                self._events = [each for each in self._events if not (isinstance(each, Axis) and each[:2] == event[:2])]
            elif isinstance(event, Slide):
                self._events = [each for each in self._events if not (isinstance(each, Slide) and each[0] == event[0])]
            elif isinstance(event, Pad):
                self._pads[event.number] = event
            self._events.append(event)

    def announce_pads(self) -> None:
        """For a new engine, which has not seen them come."""
        self._events[:0] = (pad for pad in self._pads.values() if pad.name)

    def waiting(self) -> list[InputEvent]:
        """What the next tick will take."""
        return list(self._events)

    def take_cues(self) -> list[Cue]:
        """What Window.play should do now."""
        cues: list[Cue] = [] if self._volume == self._taken_volume else [MasterVolume(self._volume)]
        cues += self._cues
        self._cues.clear()
        self._taken_volume = self._volume
        return cues

    def close(self) -> None:
        self._cues.clear()

    def _cue(self, cue: Cue) -> None:
        if not self._muted:
            self._cues.append(cue)


def _line(event: InputEvent) -> str:
    match event:
        case Key(name, down):
            return f"{'down' if down else 'up'} {name}\n"
        case Pointer(x, y):
            return f"move {float(x)} {float(y)}\n"
        case Wheel(dx, dy):
            return f"wheel {float(dx)} {float(dy)}\n"
        case Text(typed):
            return f"text  {typed}\n"
        case Pad(number, name):
            return f"connect {number} {name}\n" if name else f"disconnect {number}\n"
        case Slide(name, value):
            return f"slide {float(value)} {name}\n"
        case Axis(pad, name, value):
            return f"axis {pad} {name} {float(value)}\n"
