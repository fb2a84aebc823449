"""Plays the mix on a sound device, which is opened on a thread since that can take seconds. With none, it is silent."""

import contextlib
import ctypes
import threading
from collections import deque
from collections.abc import Generator, Sequence

from moonbox.core.device_events import Cue, MasterVolume, Play
from moonbox.render.voice import RATE, Mixer

_PERIOD = 25  # milliseconds that are mixed at a time. The device holds three
_MOST_CUES = 4096  # with no device, nothing takes them
_IGNORE = ctypes.CFUNCTYPE(None)(lambda: None)


class Speaker:
    """Touches no device until the first sound."""

    def __init__(self) -> None:
        self._cues: deque[Cue] = deque(maxlen=_MOST_CUES)
        self._is_needed, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="moonbox sound", daemon=True)
        self._thread.start()

    def play(self, cues: Sequence[Cue]) -> None:
        if any(isinstance(cue, Play) for cue in cues):
            self._is_needed.set()
        self._cues.extend(cue for cue in cues if self._is_needed.is_set() or isinstance(cue, MasterVolume))

    def close(self) -> None:
        self._closing.set()
        self._is_needed.set()
        self._thread.join(timeout=1)

    def _run(self) -> None:
        import miniaudio  # now, or the first sound would hold up its tick for it

        self._is_needed.wait()
        if self._closing.is_set():
            return
        with contextlib.suppress(OSError):  # ALSA prints a page of errors on a machine with no sound card
            ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(_IGNORE)
        periods = self._periods()
        next(periods)
        backends = [each for each in miniaudio.Backend if each.name not in ("JACK", "CUSTOM", "NULL")]  # JACK prints
        with (
            contextlib.suppress(miniaudio.MiniaudioError),
            miniaudio.PlaybackDevice(miniaudio.SampleFormat.FLOAT32, 2, RATE, _PERIOD, backends=backends) as device,
        ):
            device.start(periods)
            self._closing.wait()

    def _periods(self) -> Generator[bytes, int, None]:
        """The device's own thread sends this how many frames it wants."""
        mixer = Mixer()
        count = yield b""
        while True:
            for _ in range(len(self._cues)):
                mixer.apply(self._cues.popleft())
            count = yield mixer.mix(count).tobytes()
