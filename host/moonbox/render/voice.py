"""Mixes the clips that are playing into stereo samples. It needs no device."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from moonbox.core.device_events import Change, Clip, Cue, MasterVolume, Play, Stop
from moonbox.project import sounds

RATE = 44100  # frames a second

_MOST_VOICES = 32  # past it, the one nearest its end stops
_SHORTEST_FADE = 0.01  # seconds; a quicker change of volume clicks
_SHORT_LOOP = 4096  # frames; one that is shorter is not worth decoding again each time round

Samples = NDArray[np.float32]


class _Gain:
    """A factor that moves to its target in a straight line."""

    def __init__(self, value: float) -> None:
        self.value = self._target = float(value)
        self._step = 0.0  # for each frame

    def fade(self, target: float, seconds: float = 0) -> None:
        self._target = float(target)
        self._step = (target - self.value) / (max(seconds, _SHORTEST_FADE) * RATE)

    @property
    def is_off(self) -> bool:
        return self.value == self._target == 0

    def advance(self, count: int) -> float | NDArray[np.float64]:
        """A column with its value in each of the next frames, or one number while it is steady."""
        if self.value == self._target:
            return self.value
        low, high = sorted((self.value, self._target))
        values: NDArray[np.float64] = np.clip(self.value + self._step * np.arange(1, count + 1), low, high)
        self.value = float(values[-1])
        return values[:, None]


class _Voice:
    def __init__(self, cue: Play) -> None:
        self._clip, self._pitch = cue.clip, cue.pitch
        self._blocks = _looped(cue.clip) if cue.loop else sounds.blocks(cue.clip)
        self._decoded: Samples = np.zeros((0, 2), np.float32)
        self._place = 0.0  # in what is decoded
        self._frames_left = math.inf if cue.loop else cue.clip.frames
        self._volume = _Gain(0 if cue.fade else cue.volume)
        self._volume.fade(cue.volume, cue.fade)
        self._unpaused, self._unstopped = _Gain(1), _Gain(1)
        self._has_begun = self._has_run_out = self._is_stopping = False

    @property
    def seconds_left(self) -> float:
        return 0 if self._is_stopping else self._frames_left / (self._clip.rate * self._pitch)

    @property
    def is_over(self) -> bool:
        return self._has_run_out or self._unstopped.is_off or (self._is_stopping and self._unpaused.is_off)

    def change(self, cue: Change) -> None:
        if cue.setting == "pitch":
            self._pitch = cue.value
        elif cue.setting == "volume":
            self._fade(self._volume, cue.value, cue.fade)
        else:
            self._fade(self._unpaused, 1 - cue.value, 0)

    def stop(self, fade: float) -> None:
        self._is_stopping = True
        self._fade(self._unstopped, 0, fade)

    def add_to(self, mixed: Samples) -> None:
        if self._unpaused.is_off:
            return
        self._has_begun, count = True, len(mixed)
        gain = self._volume.advance(count) * self._unpaused.advance(count) * self._unstopped.advance(count)
        mixed += self._resampled(count) * gain

    def _fade(self, gain: _Gain, target: float, seconds: float) -> None:
        if not (self._has_begun or seconds):  # nothing has been heard, so nothing can click
            gain.value = target
        gain.fade(target, seconds)

    def _resampled(self, count: int) -> Samples:
        step = self._pitch * self._clip.rate / RATE
        end = self._place + step * count
        decoded, needed = self._decoded, int(end) + 2
        if len(decoded) < needed:
            decoded = self._decode(needed)
        if step == 1 and self._place == 0:
            samples = decoded[:count]
        else:
            parts, places = np.modf(self._place + step * np.arange(count))
            before = places.astype(np.intp)
            first, second = decoded.take(before, axis=0), decoded[1:].take(before, axis=0)
            samples = first + (second - first) * parts[:, None]
        self._decoded, self._place = decoded[int(end) :], end % 1
        self._frames_left -= step * count
        return samples

    def _decode(self, needed: int) -> Samples:
        """Silence follows the clip's end."""
        blocks, length = [self._decoded], len(self._decoded)
        while length < needed:
            if (block := next(self._blocks, None)) is None:
                block, self._has_run_out = np.zeros((needed - length, 2), np.float32), True
            blocks.append(block)
            length += len(block)
        return np.concatenate(blocks)


def _looped(clip: Clip) -> Iterator[Samples]:
    if clip.frames < _SHORT_LOOP:
        whole = np.concatenate(list(sounds.blocks(clip)))
        yield from itertools.repeat(np.tile(whole, (_SHORT_LOOP // len(whole) + 1, 1)))
    while True:
        yield from sounds.blocks(clip)


class Mixer:
    def __init__(self) -> None:
        self._voices: dict[int, _Voice] = {}
        self._volume = _Gain(1)

    def apply(self, cue: Cue) -> None:
        """A cue for a voice that is over does nothing."""
        voices = self._voices
        match cue:
            case Play():
                if len(voices) >= _MOST_VOICES:
                    del voices[min(voices, key=lambda number: voices[number].seconds_left)]
                voices[cue.voice] = _Voice(cue)
            case Change() if cue.voice in voices:
                voices[cue.voice].change(cue)
            case Stop():
                for number, voice in voices.items():
                    if cue.voice in (number, None):
                        voice.stop(cue.fade)
            case MasterVolume(volume):
                if not voices:
                    self._volume.value = volume
                self._volume.fade(volume)

    def mix(self, count: int) -> Samples:
        """The next rows of left and right, from -1 to 1."""
        mixed = np.zeros((count, 2), np.float32)
        for number, voice in list(self._voices.items()):
            voice.add_to(mixed)
            if voice.is_over:
                del self._voices[number]
        mixed *= self._volume.advance(count)
        return mixed.clip(-1, 1)
