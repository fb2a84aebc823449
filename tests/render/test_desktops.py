"""macOS and Windows, with stand-ins for the parts of pyglet that only load there."""

import signal
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import pytest
from packaging.requirements import Requirement

from moonbox.core.device_events import Key
from moonbox.render import RenderError
from moonbox.render.desktop import cocoa, win32
from support.game import ROOT

pytestmark = pytest.mark.usefixtures("gl")  # which settles pyglet's options before its window module loads

KEY_DOWN, KEY_UP, FLAGS_CHANGED = 10, 11, 12  # NSEvent's types
WM_KEYDOWN, WM_KEYUP, WM_SYSKEYDOWN, WM_SYSKEYUP = 0x100, 0x101, 0x104, 0x105


def controls_of(desktop):
    from moonbox.render.controls import Controls

    return Controls(None, desktop)


def tap(*names):
    return [Key(name, down) for down in (True, False) for name in names]


@pytest.fixture
def mac(monkeypatch):
    import pyglet.app

    mac = SimpleNamespace(loop=mock.Mock(), window=mock.Mock(), methods={})
    delegate = SimpleNamespace(method=lambda types: lambda f: mac.methods.update({f.__name__: (types, f)}))
    module = SimpleNamespace(_AppDelegate_Implementation=SimpleNamespace(_AppDelegate=delegate))
    cocoapy = SimpleNamespace(NSUIntegerEncoding=b"L", cfstring_to_string=str)
    monkeypatch.setitem(sys.modules, "pyglet.libs.darwin", SimpleNamespace(cocoapy=cocoapy))
    monkeypatch.setattr(pyglet.app, "cocoa", module, raising=False)
    monkeypatch.setattr(pyglet.app, "platform_event_loop", mac.loop)
    monkeypatch.setattr(pyglet.app, "windows", [mac.window])
    cocoa._launch.cache_clear()
    mac.desktop = cocoa.Cocoa(mac.window)
    return mac


def test_on_macos_the_application_finishes_launching_once(mac):
    cocoa.Cocoa(mock.Mock())
    mac.loop.start.assert_called_once_with()


def test_on_macos_quitting_closes_the_window_and_not_the_process(mac):
    types, should_terminate = mac.methods["applicationShouldTerminate_"]
    assert (types, should_terminate(None, None)) == (b"L@", 0)  # NSTerminateCancel
    mac.window.dispatch_event.assert_called_once_with("on_close")


def test_on_macos_the_signals_stay_with_their_handlers(monkeypatch):
    numbers = (signal.SIGINT, signal.SIGTERM)
    before = list(map(signal.getsignal, numbers))
    loading = SimpleNamespace(import_module=lambda _: [signal.signal(number, print) for number in numbers])
    monkeypatch.setattr(cocoa, "importlib", loading)
    cocoa.load_application()
    assert list(map(signal.getsignal, numbers)) == before


def test_on_macos_another_thread_is_told_where_to_start_drawing():
    with ThreadPoolExecutor() as pool, pytest.raises(RenderError, match="main thread"):
        pool.submit(cocoa.load_application).result()


@pytest.mark.parametrize(
    ("code", "typed", "symbols", "names"),
    [
        (19, "é2", (None, ord("2")), ["é", "2", "scan:2"]),
        (13, "zZ", (ord("z"), ord("z")), ["z", "scan:w"]),
        (41, "öÖ", (None, None), ["ö", "scan:;"]),
        (49, "  ", (ord(" "), ord(" ")), ["space"]),
    ],
)
def test_on_macos_a_key_has_its_character_and_its_position(mac, code, typed, symbols, names):
    controls = controls_of(mac.desktop)
    event = mac.loop.NSApp.currentEvent()
    event.keyCode.return_value = code
    event.charactersByApplyingModifiers_ = {0: typed[0], 1 << 17: typed[1]}.get
    event.type.return_value = KEY_DOWN
    controls.on_key_press(symbols[0], 0)
    event.type.return_value = KEY_UP
    controls.on_key_release(symbols[1], 0)
    assert controls.take() == tap(*names)


def test_on_macos_a_modifier_is_not_asked_for_its_characters(mac):
    mac.loop.NSApp.currentEvent.return_value = SimpleNamespace(type=lambda: FLAGS_CHANGED)
    assert mac.desktop.current_key() is None


@pytest.mark.parametrize(
    ("virtual_key", "scancode", "typed", "symbol", "names"),
    [
        (ord("2"), 3, ord("é"), ord("2"), ["é", "2", "scan:2"]),
        (ord("Z"), 17, ord("Z"), ord("z"), ["z", "scan:w"]),
        (0xC0, 39, ord("ö"), 0xC0 << 32, ["ö", "scan:;"]),
        (0xDD, 26, 1 << 31 | ord("^"), 0xDD << 32, ["scan:["]),
        (0x6F, 0x100 | 53, ord("/"), 0xFFAF, ["kp/"]),
    ],
)
def test_on_windows_a_key_has_its_character_and_its_position(monkeypatch, virtual_key, scancode, typed, symbol, names):
    def handle(message, *_):
        (controls.on_key_press if message == WM_KEYDOWN else controls.on_key_release)(symbol, 0)

    user32 = SimpleNamespace(MapVirtualKeyW=lambda key, _: {virtual_key: typed}[key])
    monkeypatch.setitem(sys.modules, "pyglet.libs.win32", SimpleNamespace(_user32=user32))
    handlers = dict.fromkeys((WM_KEYDOWN, WM_KEYUP, WM_SYSKEYDOWN, WM_SYSKEYUP), handle)
    controls = controls_of(win32.Win32(SimpleNamespace(_event_handlers=handlers)))
    for message in (WM_KEYDOWN, WM_KEYUP):
        handlers[message](message, virtual_key, scancode << 16 | 1)
    assert controls.take() == tap(*names)


@pytest.mark.parametrize(
    ("system", "version", "machine", "wanted"),
    [
        ("darwin", "Darwin Kernel Version 19.6.0: Tue", "x86_64", []),
        ("darwin", "Darwin Kernel Version 22.6.0: Tue", "arm64", []),
        ("darwin", "Darwin Kernel Version 22.6.0: Tue", "x86_64", []),
        ("darwin", "Darwin Kernel Version 23.0.0: Fri", "arm64", ["<2,>=1.92.5"]),
        ("darwin", "Darwin Kernel Version 24.1.0: Thu", "x86_64", ["==1.92.5"]),
        ("linux", "#1 SMP Debian 6.1.0-1", "x86_64", ["<2,>=1.92.5"]),
        ("win32", "10.0.22631", "AMD64", ["<2,>=1.92.5"]),
    ],
)
def test_imgui_is_required_only_where_it_has_a_wheel(system, version, machine, wanted):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    there = {"sys_platform": system, "platform_version": version, "platform_machine": machine}
    imgui = [each for each in map(Requirement, project["dependencies"]) if each.name == "imgui-bundle"]
    assert [str(each.specifier) for each in imgui if each.marker.evaluate(there)] == wanted
