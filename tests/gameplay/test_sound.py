import struct
from pathlib import Path

import numpy as np
import pytest

from moonbox.core.device_events import Play
from moonbox.core.errors import Refusal
from moonbox.project import sounds
from moonbox.render import voice

RATE = 8000
SOUNDS = Path(__file__).with_name("sounds")  # 400 Hz at half of full scale: `tone` for 2 s, `centre` in 5.1's centre


def wav(samples, bits=16, encoding=1, channels=1, mask=None):
    form = struct.pack("<HHIIHH", encoding, channels, RATE, RATE * channels * bits // 8, channels * bits // 8, bits)
    if mask is not None:
        form = b"\xfe\xff" + form[2:] + struct.pack("<HHIH14x", 22, bits, mask, encoding)
    chunks = b"".join(
        name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)
        for name, data in [(b"fmt ", form), (b"LIST", b"odd"), (b"data", samples)]
    )
    return b"RIFF" + struct.pack("<I", 4 + len(chunks)) + b"WAVE" + chunks


def decoded(path):
    return np.concatenate(list(sounds.blocks(sounds.load(path, path.name))))


def patched(content, at, new):
    return content[:at] + new + content[at + len(new) :]


def loudness(samples):
    """The height of a sine wave of the same power."""
    return float(np.sqrt(2 * np.mean(samples**2)))


def hertz(samples, rate=voice.RATE):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.fixture
def hear(game):
    """Runs Lua, and gives the left channel of the next seconds."""
    game.write("sounds/tone.flac", (SOUNDS / "tone.flac").read_bytes())
    game.write("sounds/level.wav", wav(struct.pack("<h", 2**14) * 50))
    box, mixer = game.open(), voice.Mixer()

    def run(code, seconds):
        box.eval(code)
        for cue in box._simulation.devices.take_cues():
            mixer.apply(cue)
        return np.concatenate([mixer.mix(voice.RATE // 50)[:, 0] for _ in range(round(seconds * 50))])

    return run


PLAIN = wav(struct.pack("<2h", 2**14, -(2**14)))


@pytest.mark.parametrize(
    "content",
    [
        wav(bytes([192, 64]), 8),
        wav(struct.pack("<2h", 2**14, -(2**14))),
        wav(b"\0\0\x40\0\0\xc0", 24),
        wav(struct.pack("<2i", 2**30, -(2**30)), 32),
        wav(struct.pack("<2f", 0.5, -0.5), 32, encoding=3),
        wav(struct.pack("<2d", 0.5, -0.5), 64, encoding=3),
        patched(PLAIN, 52, b"\xff" * 4),
        patched(PLAIN, 32, bytes(2)),
        patched(PLAIN, 24, struct.pack("<I", 768_000)),
        PLAIN[:12] + PLAIN[48:] + PLAIN[12:48],
    ],
    ids=["8", "16", "24", "32", "float", "double", "no length", "no block size", "768 kHz", "data first"],
)
def test_each_depth_of_wav_is_read(game, content):
    assert decoded(game.write("a.wav", content))[:, 0] == pytest.approx((0.5, -0.5), abs=0.01)


@pytest.mark.parametrize("name", ["tone.ogg", "tone.mp3", "tone.flac"])
def test_compressed_files_are_read(name):
    samples = decoded(SOUNDS / name)[:, 0]
    assert len(samples) == 2 * RATE
    assert (hertz(samples, RATE), loudness(samples)) == (pytest.approx(400, abs=1), pytest.approx(0.5, abs=0.05))
    sounds.verify(SOUNDS / name, name)


def test_a_cut_off_mp3_is_found_wherever_it_is_cut(game):
    whole = (SOUNDS / "tone.mp3").read_bytes()
    for length in range(len(whole) // 2, len(whole) // 2 + 300):
        assert sounds._is_cut_mp3(whole[:length])
    with pytest.raises(Refusal, match="cut off"):
        sounds.verify(game.write("cut.mp3", whole[:-1]), "cut.mp3")
    sounds.verify(game.write("tagged.mp3", whole + b"TAG" + bytes(125)), "tagged.mp3")


@pytest.mark.parametrize("name", ["centre.ogg", "centre.flac"])
def test_the_centre_of_compressed_surround_sound_is_heard_on_both_sides(name):
    assert list(map(loudness, decoded(SOUNDS / name).T)) == pytest.approx([0.5 * 0.7071] * 2, abs=0.02)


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
    assert decoded(game.write("a.wav", content))[0] * 2**15 == pytest.approx(heard, abs=2)


def test_a_sound_lasts_its_length_at_its_pitch(hear):
    assert hertz(hear('v = Sound.Play("tone.flac")', 1)) == 400
    higher = hear("v:SetPitch(2)", 0.5)
    assert (hertz(higher), loudness(higher)) == (800, pytest.approx(0.5, abs=0.01))
    assert not hear("v:SetVolume(1)", 0.1)[1:].any()


def test_a_loop_has_no_gap(hear):
    samples = hear('Sound.Play("tone.flac", { loop = true, pitch = 4 })', 1.2)
    assert samples == pytest.approx(0.5 * np.sin(2 * np.pi * 1600 * np.arange(len(samples)) / voice.RATE), abs=0.01)


def test_a_pause_keeps_the_place(hear):
    hear('v = Sound.Play("tone.flac")', 1)
    assert not hear("v:Pause()", 3)[500:].any()
    assert np.flatnonzero(hear("v:Resume()", 2))[-1] / voice.RATE == pytest.approx(1, abs=0.03)


def test_fades_are_straight_lines(hear):
    assert hear('v = Sound.Play("level.wav", { loop = true, fade = 1 })', 1)[::11025] == pytest.approx(
        [0, 0.125, 0.25, 0.375], abs=1e-3
    )
    assert hear("v:SetVolume(0.5, 0.5)", 1)[::11025] == pytest.approx([0.5, 0.375, 0.25, 0.25], abs=1e-3)
    assert hear("v:Stop(0.5)", 1)[::11025] == pytest.approx([0.25, 0.125, 0, 0], abs=1e-3)


def test_no_change_clicks(hear):
    calls = 'v = Sound.Play("level.wav", { loop = true })', "v:SetVolume(0.2)", "v:Pause()", "v:Resume()"
    parts = [hear(call, 0.04) for call in (*calls, "v:SetVolume(1)", "Sound.SetVolume(0.5)", "Sound.StopAll()")]
    assert [part[-1] for part in parts] == pytest.approx([0.5, 0.1, 0, 0.1, 0.5, 0.25, 0])
    assert np.abs(np.diff(np.concatenate(parts))).max() < 0.002


def test_a_flood_of_effects_spares_the_music(hear):
    hear('Sound.Play("level.wav", { loop = true })', 0.02)
    assert hear('for _ = 1, 99 do Sound.Play("tone.flac", { volume = 0 }) end', 0.02) == pytest.approx(0.5)


def test_the_volume_is_the_players(game):
    box = game.open()
    box.save(game.root / "loud.json")
    box.eval("Sound.SetVolume(0.25)")
    box.load(game.root / "loud.json")
    assert box.eval("Sound.GetVolume()") == 0.25
    box.reset()
    assert box.eval("Sound.GetVolume()") == 1


def test_headless_sound_is_silent_and_harmless(game, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # lists each import on stderr

    def run(scene):
        game.scene(f"Physics_Circle():Spawn() {scene}")
        return game.run("run", "--headless", "--ticks", 5, "--json")

    loud = run('for _ = 1, 500 do Sound.Play("coin.wav", { loop = true }) end Sound.Play("coin.wav"):Stop()')
    assert (loud.returncode, loud.stdout) == (0, run("").stdout)
    assert all(line.startswith("import time:") for line in loud.stderr.splitlines())
    assert "pymunk" in loud.stderr
    assert "pyglet" not in loud.stderr


@pytest.mark.parametrize(
    "content", [b"", b"OggS" * 20, wav(b""), wav(b"ab")[:25], wav(b"abcd", encoding=2), wav(b"ab", channels=0)], ids=len
)
def test_a_broken_file_is_an_error_that_says_what_to_do(game, lua, content):
    game.write("sounds/bad.wav", content)
    lua('raises(function() Sound.Play("bad.wav") end, "Sound.Play", "sounds/bad.wav", "16-bit WAV")')


@pytest.mark.parametrize("name", ["tone.ogg", "tone.flac"])
def test_a_file_that_is_cut_off_is_found(game, name):
    content = (SOUNDS / name).read_bytes()
    with pytest.raises(Refusal, match=f"{name}.*damaged"):
        sounds.verify(game.write(name, content[: len(content) // 2]), name)


def test_an_ogg_file_with_any_byte_wrong_is_refused(game):
    content = (SOUNDS / "tone.ogg").read_bytes()
    for at in range(0, len(content), 97):
        with pytest.raises(Refusal, match="damaged"):
            sounds.load(game.write(f"{at}.ogg", patched(content, at, bytes([content[at] ^ 255]))), "a.ogg")


def test_a_sound_past_a_limit_is_refused(game, lua):
    game.write("long.flac", patched((SOUNDS / "tone.flac").read_bytes(), 22, (3601 * RATE).to_bytes(4)))
    with game.write("large.wav", PLAIN).open("ab") as file:
        file.truncate(sounds.MOST_BYTES + 1)
    lua('raises(function() Sound.Play("long.flac") end, "long.flac", "60 minutes")')
    lua('raises(function() Sound.Play("large.wav") end, "large.wav", "256 MiB")')


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('Sound.Play("coim.wav")', "Did you mean coin.wav?"),
        ('Sound.Play("../../x.wav")', "nothing outside"),
        ('Sound.Play("coin.wav", { volume = 50 })', "from 0 to 1"),
        ('Sound.Play("coin.wav", { looping = true })', "loop"),
        ('Sound.Play("coin.wav"):SetVolume(2)', "from 0 to 1"),
        ('Sound.Play("coin.wav"):SetPitch(0)', "SetPitch"),
        ('Sound.Play("coin.wav"):Stop(-1)', "seconds"),
        ('Sound.Play("coin.wav").Pause()', "colon"),
        ("Sound.SetVolume(0 / 0)", "from 0 to 1"),
        ("Sound.Play()", "a string"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')


def test_a_window_with_no_sound_device_goes_on_quietly(game, xvfb, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", f"unix:{game.root}/none")
    game.scene('Timers.Every(0.1, function() Sound.Play("coin.wav", { volume = 0 }) end)')
    done = game.run("run", ".", "--ticks", 40, display=xvfb)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(("line", "volumes"), [("Sim.Stop()", [0.5]), ("Sim.Seek(20)", [0.25]), ("Sim.Seek(40)", [])])
def test_a_loop_starts_again_in_a_world_that_has_gone_back_to_when_it_played(game, line, volumes):
    game.scene("""music = Sound.Play("coin.wav", { loop = true, volume = 0.5 }) Sound.Play("jump.wav")
        Timers.Sequence{ 0.1, function() music:SetVolume(0.25) end, 0.4, function() music:Stop() end }""")
    box = game.open(history=60)
    box.eval(f"Sim.Step(60) {line}")
    box._simulation.devices.take_cues()
    box.step()
    assert [cue.volume for cue in box._simulation.devices.take_cues() if isinstance(cue, Play)] == volumes
