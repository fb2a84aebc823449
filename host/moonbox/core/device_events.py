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


InputEvent = Key | Pointer


class Clip(NamedTuple):
    samples: bytes  # 16-bit, the channels interleaved
    channels: int
    rate: int  # frames a second

    @property
    def seconds(self) -> float:
        return len(self.samples) / (2 * self.channels * self.rate)


class Play(NamedTuple):
    voice: int
    clip: Clip
    volume: float
    pitch: float
    loop: bool


class Stop(NamedTuple):
    voice: int | None  # None for all


Cue = Play | Stop
