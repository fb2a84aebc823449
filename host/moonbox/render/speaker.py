"""Plays sound on a thread of its own, since opening a device can take seconds. Any failure means silence."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from moonbox.core.device_events import Cue, Play, Stop

if TYPE_CHECKING:
    from pyglet.media import Player

_MOST_VOICES = 32  # past it, the one nearest its end stops
_TAIL = 0.5  # seconds for a device to play what it has been given
_TIDY_EVERY = 0.25  # seconds


class Speaker:
    """Touches no device until the first cue."""

    def __init__(self) -> None:
        self._cues: queue.Queue[Cue | None] = queue.Queue()
        self._thread = threading.Thread(target=self._run, name="moonbox sound", daemon=True)
        self._voices: dict[int, tuple[Player, float]] = {}  # with the time at which each is over

    def play(self, cues: Sequence[Cue]) -> None:
        if cues and self._thread.ident is None:
            self._thread.start()
        for cue in cues:
            self._cues.put(cue)

    def close(self) -> None:
        if self._thread.is_alive():
            self._cues.put(None)
            self._thread.join(timeout=1)

    def _run(self) -> None:
        from pyglet import clock

        while True:
            with contextlib.suppress(Exception):
                clock.tick()  # by which the Windows driver takes back its voices, and reopens a lost device
            with contextlib.suppress(Exception):  # no cue for a while, or any of the drivers' own errors
                self._stop([voice for voice, (_, over) in self._voices.items() if over < time.monotonic()])
                match self._cues.get(timeout=_TIDY_EVERY):
                    case Play() as cue:
                        self._start(cue)
                    case Stop(voice):
                        self._stop([playing for playing in self._voices if voice in (playing, None)])
                    case None:
                        break
        with contextlib.suppress(Exception):
            self._stop(list(self._voices))

    def _start(self, cue: Play) -> None:
        from moonbox.render.voice import start_player  # loads the sound drivers

        if len(self._voices) >= _MOST_VOICES:
            self._stop([min(self._voices, key=lambda voice: self._voices[voice][1])])
        player = start_player(cue)
        seconds = math.inf if cue.loop else cue.clip.seconds / cue.pitch + _TAIL
        self._voices[cue.voice] = player, time.monotonic() + seconds

    def _stop(self, voices: list[int]) -> None:
        for voice in voices:
            self._voices.pop(voice)[0].delete()
