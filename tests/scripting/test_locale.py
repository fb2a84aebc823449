"""No result depends on the C library's locale."""

import locale
import re
import subprocess

import pytest

SCENE = """-- Zoë\N{RIGHT SINGLE QUOTATION MARK}s scene
prices = { apple = 1.5, Zebra = "5 € в день", list = { 0.25, 2 }, far = 1.5e300, ["1,5"] = [[\\u0082]] }
Entity{ x = 0.5 }:Spawn()
"""
PROBE = """return tostring(1.5), ("%.1f"):format(2.5), tonumber("1,5"), ("CAFÉ"):lower(), ("é"):find("%a"), "a" < "Z",
    pairs(prices)(), os.date("!%A", 0), Sim.Hash()"""


@pytest.fixture
def go_german(tmp_path, monkeypatch):
    """A function that sets the locale, as a host program might. It is built here, since few machines have it."""
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_ALL)
    yield lambda: locale.setlocale(locale.LC_ALL, "de")
    locale.setlocale(locale.LC_ALL, before)


def test_a_host_programs_locale_changes_nothing_and_is_left_as_it_was(game, go_german):
    game.scene(SCENE)
    box = game.open()
    expected = box.eval(PROBE)
    box.save(game.root / "plain.json")
    go_german()
    assert box.eval(PROBE) == game.open().eval(PROBE) == expected
    box.save(game.root / "german.json")
    assert (game.root / "german.json").read_bytes() == (game.root / "plain.json").read_bytes()
    assert locale.localeconv()["decimal_point"] == ","


@pytest.mark.parametrize(
    ("written", "instead"),
    [(rb"[\x80-\x9f]", lambda byte: b"\\u%04x" % byte[0][0]), (rb"(?<=\d)\.(?=\d)", b",")],
    ids=["escapes inside characters", "decimal commas"],
)
def test_a_save_that_a_locale_garbled_opens(game, written, instead):
    game.scene(SCENE)
    box, path = game.open(), game.root / "s.json"
    before = box.state_hash()
    box.save(path)
    world, sources = path.read_bytes().split(b'"sources"')
    garbled, count = re.subn(written, instead, world)
    path.write_bytes(garbled + b'"sources"' + sources)
    box.eval("prices = nil")
    box.load(path)
    assert (count >= 2, box.state_hash()) == (True, before)
