"""One playing of a clip, through pyglet."""

import numpy as np
from pyglet.media import Player
from pyglet.media.codecs.base import AudioData, AudioFormat, StreamingSource

from moonbox.core.device_events import Play


class _Stream(StreamingSource):
    """It never ends, since pyglet leaves an ending, and so a loop, to an event loop that moonbox doesn't run.

    It makes its own pitch, which only some of pyglet's drivers can.
    """

    def __init__(self, cue: Play) -> None:
        self.audio_format = AudioFormat(cue.clip.channels, 16, cue.clip.rate)  # type: ignore[assignment]
        self._cue = cue
        self._frames = np.frombuffer(cue.clip.samples, np.int16).reshape(-1, cue.clip.channels)
        self._given = 0  # frames

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> AudioData:
        count = max(1, int(num_bytes) // self._frames[0].nbytes)
        places, parts = np.divmod(np.arange(self._given, self._given + count) * float(self._cue.pitch), 1)
        self._given += count
        before, after = (self._frames.take(places.astype(np.intp) + step, axis=0, mode="wrap") for step in (0, 1))
        mixed = before * (1 - parts[:, None]) + after * parts[:, None]
        if not self._cue.loop:
            mixed[places >= len(self._frames)] = 0
        samples = mixed.astype(np.int16).tobytes()
        return AudioData(samples, len(samples))


def start_player(cue: Play) -> Player:
    player = Player()
    player.volume = cue.volume
    player.queue(_Stream(cue))
    player.play()
    return player
