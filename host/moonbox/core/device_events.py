"""What passes between the simulation and the devices, as plain data: input one way, and sound the other."""

from typing import NamedTuple


class Key(NamedTuple):
    """A key or a mouse button went down or up. keys.lua has the names."""

    name: str
    down: bool


class Pointer(NamedTuple):
    """The mouse moved here, in the 1280×720 pixels that scripts know, from the bottom left."""

    x: float
    y: float


class Wheel(NamedTuple):
    """Notches to the right, and away from the user."""

    dx: float
    dy: float


class Text(NamedTuple):
    text: str  # printable


class Pad(NamedTuple):
    """A game pad was connected; or with no name, disconnected. Its buttons are keys."""

    number: int
    name: str | None


class Axis(NamedTuple):
    """A pad's stick or trigger moved. pads.lua has the names."""

    pad: int
    name: str
    value: float


class Slide(NamedTuple):
    """One of the project's sliders was moved."""

    name: str
    value: float


InputEvent = Key | Pointer | Wheel | Text | Pad | Axis | Slide


class Clip(NamedTuple):
    """A sound file, which is decoded as it plays."""

    data: bytes
    channels: int
    rate: int  # frames a second
    frames: int
    speakers: int = 0  # a WAV file's channel mask


class Play(NamedTuple):
    voice: int
    clip: Clip
    volume: float
    pitch: float
    loop: bool
    fade: float = 0  # seconds


class Change(NamedTuple):
    voice: int
    setting: str  # "volume", "pitch" or "paused"
    value: float
    fade: float = 0


class Stop(NamedTuple):
    voice: int | None  # None for all
    fade: float = 0


class MasterVolume(NamedTuple):
    volume: float


Cue = Play | Change | Stop | MasterVolume
