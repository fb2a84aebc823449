"""Decodes the WAV files that scripts play. It needs no sound device."""

import functools
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moonbox.core.device_events import Clip
from moonbox.core.errors import Refusal

# The `wave` module reads neither of the last two, which editors often write.
_INTEGERS, _FLOATS, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_INTEGERS: (8, 16, 24, 32), _FLOATS: (32, 64)}  # bits
_RATES = range(1000, 768_001)

# How much of each speaker goes to the left and the right, in the order of the bits of a WAV file's channel mask.
# As in ITU-R BS.775, all but the front pair are 3 dB down, and the subwoofer is left out.
_DOWN = 0.5**0.5
_LEFT, _CENTRE, _RIGHT = (_DOWN, 0), (_DOWN, _DOWN), (0, _DOWN)
_SPEAKERS = [(1, 0), (0, 1), _CENTRE, (0, 0), _LEFT, _RIGHT, _LEFT, _RIGHT, _CENTRE, _LEFT, _RIGHT]
_USUAL_MASKS = {3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3F, 7: 0x70F, 8: 0x63F}  # by the number of channels


def load(path: Path, name: str) -> Clip:
    """A file is decoded again only once it has changed."""
    try:
        facts = path.stat()
        return _decoded(path, facts.st_mtime_ns, facts.st_size)
    except OSError as error:
        raise Refusal(f'cannot read "{name}": {error.strerror}.') from None
    except ValueError as error:
        raise Refusal(f'cannot read "{name}": {error}. Export it as 16-bit WAV.') from None


@functools.lru_cache(maxsize=128)
def _decoded(path: Path, _changed: int, _size: int) -> Clip:
    chunks = _chunks(path.read_bytes())
    form, data = chunks.get(b"fmt ", b""), chunks.get(b"data", b"")
    if len(form) < 16:
        raise ValueError("it is damaged")
    encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", form)
    mask = 0
    if encoding == _EXTENSIBLE:
        mask, encoding = int.from_bytes(form[20:24], "little"), int.from_bytes(form[24:26], "little")
    if bits not in _WIDTHS.get(encoding, ()) or not channels or rate not in _RATES:
        raise ValueError("it is compressed or damaged")
    frames = len(data) // (channels * bits // 8)
    if not frames:
        raise ValueError("it has no sound in it")
    raw = np.frombuffer(data, np.uint8, frames * channels * bits // 8).reshape(-1, bits // 8)
    samples = _as_16_bits(raw, encoding).reshape(frames, channels)
    if channels > 2:
        samples = _as_stereo(samples, mask or _USUAL_MASKS.get(channels, 0))
    return Clip(samples.tobytes(), samples.shape[1], rate)


def _chunks(data: bytes) -> dict[bytes, bytes]:
    if data[:4] != b"RIFF" or data[8:12] != b"WAVE":
        raise ValueError("it is not a WAV file")
    chunks: dict[bytes, bytes] = {}
    at = 12
    while at + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        chunks.setdefault(name, data[at + 8 : at + 8 + size])
        at += 8 + size + size % 2
    return chunks


def _as_16_bits(raw: NDArray[np.uint8], encoding: int) -> NDArray[np.int16]:
    """`raw` has the bytes of one sample in each row."""
    width = raw.shape[1]
    if encoding == _FLOATS:
        return np.asarray(np.nan_to_num(raw.view(f"<f{width}")).clip(-1, 1) * 0x7FFF, np.int16)
    if width == 1:
        return ((raw.astype(np.int16) - 128) * 256).astype(np.int16)
    return np.ascontiguousarray(raw[:, -2:]).view(np.int16)


def _as_stereo(samples: NDArray[np.int16], mask: int) -> NDArray[np.int16]:
    """A channel with no known speaker goes in the middle. A mix that would clip is turned down."""
    channels = samples.shape[1]
    gains = [gain for bit, gain in enumerate(_SPEAKERS) if mask >> bit & 1] + [_CENTRE] * channels
    mixed = samples @ np.array(gains[:channels], np.float32)
    return np.asarray(mixed * (0x7FFF / max(np.abs(mixed).max(), 0x7FFF)), np.int16)
