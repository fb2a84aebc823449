"""Reads the WAV, Ogg Vorbis, MP3 and FLAC files that scripts play. It needs no sound device."""

import contextlib
import functools
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moonbox.core.device_events import Clip
from moonbox.core.errors import Refusal

SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")
MOST_BYTES = 256 << 20
MOST_SECONDS = 3600

_BLOCK = 4096  # frames that are decoded at a time
_INTEGERS, _FLOATS, _EXTENSIBLE = 1, 3, 0xFFFE  # WAV's encodings
_WIDTHS = {_INTEGERS: (8, 16, 24, 32), _FLOATS: (32, 64)}  # bits
_RATES = range(1000, 768_001)
_FIX = "Export it again as Ogg Vorbis, MP3, FLAC or 16-bit WAV."
_DAMAGED = f"it is damaged or cut off. {_FIX}"
_MPEG_1_KILOBITS = 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320
_MPEG_2_KILOBITS = 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

# How much of each speaker goes to the left and the right, in the order of the bits of a WAV file's channel mask.
# As in ITU-R BS.775, all but the front pair are 3 dB down, and the subwoofer is left out.
_DOWN = 0.5**0.5
_LEFT, _CENTRE, _RIGHT = (_DOWN, 0), (_DOWN, _DOWN), (0, _DOWN)
_SPEAKERS = [(1, 0), (0, 1), _CENTRE, (0, 0), _LEFT, _RIGHT, _LEFT, _RIGHT, _CENTRE, _LEFT, _RIGHT]
_USUAL_MASKS = {3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3F, 7: 0x70F, 8: 0x63F}  # by the number of channels


def load(path: Path, name: str) -> Clip:
    """Decodes only the first block, so long music is quick. A file is read again only once it has changed."""
    try:
        facts = path.stat()
        return _read(path, facts.st_mtime_ns, facts.st_size)
    except OSError as error:
        raise Refusal(f'cannot read "{name}": {error.strerror}.') from None
    except ValueError as error:
        raise Refusal(f'cannot read "{name}": {error}') from None


def verify(path: Path, name: str) -> None:
    """Decodes it all, which finds damage that `load` does not."""
    clip = load(path, name)
    if sum(map(len, blocks(clip))) < clip.frames - _BLOCK or _is_cut_mp3(clip.data):
        raise Refusal(f'cannot read "{name}": {_DAMAGED}')


def blocks(clip: Clip) -> Iterator[NDArray[np.float32]]:
    """Rows of left and right, from -1 to 1, at the clip's own rate. They end early where the file is damaged."""
    import miniaudio

    gains, peak = _stereo_gains(clip), 1.0
    try:
        for block in miniaudio.stream_memory(clip.data, miniaudio.SampleFormat.FLOAT32, clip.channels, 0, _BLOCK):
            mixed = np.nan_to_num(np.frombuffer(block, np.float32)).clip(-1, 1).reshape(-1, clip.channels) @ gains
            peak = max(peak, float(np.abs(mixed).max()))  # a surround mix that would clip is turned down
            yield mixed / np.float32(peak)
    except miniaudio.MiniaudioError:
        return


@functools.lru_cache(maxsize=128)
def _read(path: Path, _changed: int, size: int) -> Clip:
    import miniaudio

    if size > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES >> 20} MiB, the most for a sound. Export it as Ogg Vorbis.")
    try:
        clip = _identify(path.read_bytes())
    except (miniaudio.MiniaudioError, struct.error, KeyError, ZeroDivisionError):
        raise ValueError(f"it is damaged, or of a kind that is not read. {_FIX}") from None
    if not clip.channels or clip.rate not in _RATES:
        raise ValueError(_DAMAGED)
    if clip.frames > MOST_SECONDS * clip.rate:
        raise ValueError(f"it lasts over {MOST_SECONDS // 60} minutes, the most for a sound. Cut it into parts.")
    if next(blocks(clip), None) is None:
        raise ValueError(f"it is damaged, or has no sound in it. {_FIX}")
    return clip


def _identify(data: bytes) -> Clip:
    """By the contents, since a recording's copy may not have the file's ending."""
    import miniaudio

    if data[8:12] == b"WAVE":
        return _wav(data)
    if data.startswith(b"OggS"):
        _check_pages(data)
        info = miniaudio.vorbis_get_info(data)
    else:
        try:
            info = miniaudio.flac_get_info(data)  # which, like an MP3, may begin with an ID3 tag
        except miniaudio.DecodeError:
            info = miniaudio.mp3_get_info(data)
    return Clip(data, info.nchannels, info.sample_rate, info.num_frames)


def _wav(data: bytes) -> Clip:
    """miniaudio tells no channel mask. It also refuses some sloppy headers, so those are replaced."""
    import miniaudio

    chunks: dict[bytes, memoryview] = {}
    at = 12
    while at + 8 <= len(data) and len(chunks) < 2 and any(data[at : at + 4]):
        name, size = struct.unpack_from("<4sI", data, at)
        if name in (b"fmt ", b"data"):
            chunks.setdefault(name, memoryview(data)[at + 8 : at + 8 + size])
        at += 8 + size + size % 2
    form, samples, mask = chunks[b"fmt "], chunks[b"data"], 0
    encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", form)
    if encoding == _EXTENSIBLE:
        mask, encoding = struct.unpack_from("<IH", form, 20)
    with contextlib.suppress(miniaudio.DecodeError):
        return Clip(data, channels, rate, miniaudio.wav_get_info(data).num_frames, mask)
    if bits in _WIDTHS.get(encoding, ()):
        plain = struct.pack("<IHHIIHH", 16, encoding, channels, 8000, 0, channels * bits // 8, bits)
        sizes = (len(samples) + 36).to_bytes(4, "little"), len(samples).to_bytes(4, "little")
        data = b"".join([b"RIFF", sizes[0], b"WAVEfmt ", plain, b"data", sizes[1], samples])
    return Clip(data, channels, rate, miniaudio.wav_get_info(data).num_frames, mask)


def _check_pages(data: bytes) -> None:
    """The Vorbis decoder skips Ogg's checksums, and some damage crashes it."""
    at = 0
    while data.startswith(b"OggS", at):
        lengths = data[at + 27 : at + 27 + sum(data[at + 26 : at + 27])]
        page = data[at : at + 27 + len(lengths) + sum(lengths)]
        mirrored = page.translate(_REVERSED_BITS)  # Ogg's CRC is zlib's with the bits in the other order
        checksum = zlib.crc32(mirrored[:22] + bytes(4) + mirrored[26:], 0xFFFFFFFF) ^ 0xFFFFFFFF
        if checksum.to_bytes(4) != mirrored[22:26]:
            break
        if page[5] & 4:  # the last
            return
        at += len(page)
    raise ValueError(_DAMAGED)


def _is_cut_mp3(data: bytes) -> bool:
    """Whether it ends inside a frame, or has fewer than its Xing header states. Its decoder minds neither."""
    at = 0
    while data.startswith(b"ID3", at):
        at += 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(data[at + 6 : at + 10])))
    xing = re.search(rb"(?:Xing|Info)\0\0\0[\1\3\5\7\t\x0b\r\x0f](....)", data[at : at + 50], re.DOTALL)
    frames = 0
    while length := _mp3_frame_length(data[at : at + 4]):
        at, frames = at + length, frames + 1
    is_at_end = frames > 0 and at + 4 > len(data)  # else a tag follows, or something that the decoder skips
    return is_at_end and (at > len(data) or bool(xing and frames < int.from_bytes(xing[1])))


def _mp3_frame_length(header: bytes) -> int:
    """In bytes; 0 if this is no header of a Layer III frame."""
    bits = int.from_bytes(header)
    version, bit_rate, rate, padding = bits >> 19 & 3, bits >> 12 & 15, bits >> 10 & 3, bits >> 9 & 1
    if bits & 0xFFE60000 != 0xFFE20000 or version == 1 or bit_rate in (0, 15) or rate == 3:
        return 0
    samples, kilobits = (1152, _MPEG_1_KILOBITS) if version == 3 else (576, _MPEG_2_KILOBITS)
    return samples * 125 * kilobits[bit_rate - 1] // ((44100, 48000, 32000)[rate] >> min(3 - version, 2)) + padding


def _stereo_gains(clip: Clip) -> NDArray[np.float32]:
    """A row for each channel. One with no known speaker goes in the middle."""
    if clip.channels <= 2:
        return np.array([(1, 1)] if clip.channels == 1 else _SPEAKERS[:2], np.float32)
    mask = clip.speakers or _USUAL_MASKS.get(clip.channels, 0)
    gains = [gain for bit, gain in enumerate(_SPEAKERS) if mask >> bit & 1] + [_CENTRE] * clip.channels
    return np.array(gains[: clip.channels], np.float32)
