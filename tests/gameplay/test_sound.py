import struct

import pytest

from moonbox.project import sounds

RATE = 8000


def wav(samples, bits=16, encoding=1, channels=1, mask=None):
    form = struct.pack("<HHIIHH", encoding, channels, RATE, RATE * channels * bits // 8, channels * bits // 8, bits)
    if mask is not None:
        form = b"\xfe\xff" + form[2:] + struct.pack("<HHIH14x", 22, bits, mask, encoding)
    chunks = b"".join(
        name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
        for name, data in [(b"fmt ", form), (b"LIST", b"odd"), (b"data", samples)]
    )
    return b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks


@pytest.mark.parametrize(
    "content",
    [
        wav(bytes([192, 64]), 8),
        wav(struct.pack("<2h", 2**14, -(2**14))),
        wav(b"\0\0\x40\0\0\xc0", 24),
        wav(struct.pack("<2i", 2**30, -(2**30)), 32),
        wav(struct.pack("<2f", 0.5, -0.5), 32, encoding=3),
    ],
    ids=["8", "16", "24", "32", "float"],
)
def test_each_depth_of_wav_is_read(game, content):
    clip = sounds.load(game.write("a.wav", content), "a.wav")
    assert struct.unpack("<2h", clip.samples) == pytest.approx((2**14, -(2**14)), abs=1)


@pytest.mark.parametrize(
    ("frame", "mask", "heard"),
    [
        ([0, 0, 10000, 0, 0, 0], None, (7071, 7071)),
        ([1000, 2000, 0, 30000, 10000, 0], 0x3F, (8071, 2000)),
        ([0, 0, 10000, 0], None, (7071, 0)),
        ([0, 0, 10000, 0], 0x107, (7071, 7071)),
        ([30000, 0, 0, 0, 30000, 30000], 0x60F, (32767, 32767 * 0.7071 / 1.7071)),
    ],
    ids=["centre", "subwoofer and rear", "quad", "four by their mask", "too loud"],
)
def test_surround_sound_is_mixed_down_to_stereo(game, frame, mask, heard):
    content = wav(struct.pack(f"<{len(frame)}h", *frame), channels=len(frame), mask=mask)
    assert struct.unpack("<2h", sounds.load(game.write("a.wav", content), "a.wav").samples) == pytest.approx(
        heard, abs=2
    )


def test_headless_sound_is_silent_and_harmless(game, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # lists each import on stderr

    def run(scene):
        game.scene(f"Physics_Circle():Spawn() {scene}")
        return game.run("run", "--headless", "--ticks", 5, "--json")

    loud = run('for _ = 1, 500 do Sound.Play("coin.wav", { loop = true }) end Sound.Play("coin.wav"):Stop()')
    assert (loud.returncode, loud.stdout) == (0, run("").stdout)
    assert all(line.startswith("import time:") for line in loud.stderr.splitlines())
    assert "pymunk" in loud.stderr
    assert "pyglet" not in loud.stderr  # the only way to a sound device


@pytest.mark.parametrize(
    "content", [b"", b"OggS" * 20, wav(b""), wav(b"ab")[:25], wav(b"abcd", encoding=2), wav(b"ab", channels=0)], ids=len
)
def test_a_broken_file_is_an_error_that_says_what_to_do(game, lua, content):
    game.write("sounds/bad.wav", content)
    lua('raises(function() Sound.Play("bad.wav") end, "Sound.Play", "sounds/bad.wav", "16-bit WAV")')


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('Sound.Play("coim.wav")', "Did you mean coin.wav?"),
        ('Sound.Play("../../x.wav")', "nothing outside"),
        ('Sound.Play("coin.wav", { volume = 50 })', "from 0 to 1"),
        ('Sound.Play("coin.wav", { looping = true })', "loop"),
        ("Sound.Play()", "a string"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')


def test_a_window_with_no_sound_device_goes_on_quietly(game, xvfb, monkeypatch):
    monkeypatch.setenv("ALSOFT_DRIVERS", "none")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{game.root}/none")
    game.scene('Timers.Every(0.1, function() Sound.Play("coin.wav", { volume = 0 }) end)')
    done = game.run("run", ".", "--ticks", 40, display=xvfb)
    assert (done.returncode, done.stderr) == (0, "")
