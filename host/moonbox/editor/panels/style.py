"""How the panels look, and the few widgets that they share."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from imgui_bundle import ImVec2, ImVec4, imgui, implot

from moonbox.repl.screen import one_line

T = TypeVar("T")


def _color(rgb: int, alpha: float = 1.0) -> ImVec4:
    return ImVec4((rgb >> 16) / 255, (rgb >> 8 & 255) / 255, (rgb & 255) / 255, alpha)


TEXT, DIM, GOLD, CYAN, RED = map(_color, (0xE4E6EE, 0x8C94AD, 0xFFD166, 0x4DE1FF, 0xFF8A80))
ACCENT, FUTURE, GREEN = map(_color, (0x4A63B8, 0x5C5134, 0x7DFFA0))
_LONGEST = 200  # characters of a name

_COLORS = {
    "text": TEXT,
    "text_disabled": DIM,
    "window_bg": _color(0x11141F, 0.94),
    "popup_bg": _color(0x1A1E2E),
    "slider_grab": ACCENT,
    "slider_grab_active": GOLD,
    "modal_window_dim_bg": _color(0, 0.4),
    "table_header_bg": _color(0x232839),
    "check_mark": GOLD,
    "scrollbar_bg": _color(0, 0),
    **dict.fromkeys(("frame_bg", "border", "separator"), _color(0x232839)),
    **dict.fromkeys(("button", "header"), _color(0x2B324A)),
    **dict.fromkeys(("frame_bg_hovered", "button_hovered", "header_hovered", "scrollbar_grab"), _color(0x3A4466)),
    **dict.fromkeys(("frame_bg_active", "button_active", "header_active"), ACCENT),
}


def apply() -> None:
    style = imgui.get_style()
    style.frame_rounding = style.popup_rounding = 4
    style.window_border_size, style.scrollbar_size = 0, 10
    style.frame_padding, style.item_spacing = ImVec2(7, 3), ImVec2(5, 4)
    for name, color in _COLORS.items():
        style.set_color_(getattr(imgui.Col_, name), color)
    plotting = implot.get_style()
    plotting.plot_padding, plotting.fit_padding, plotting.plot_min_size = ImVec2(2, 6), ImVec2(0, 0.15), ImVec2(1, 1)
    plotting.set_color_(implot.Col_.axis_text, DIM)


def text(words: str, color: ImVec4 = TEXT, *, wrap: bool = False) -> None:
    """Any words, as they are: ImGui would read a label's ## and a format's %."""
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.push_text_wrap_pos(0 if wrap else -1)
    imgui.text_unformatted(words)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def name(words: str, color: ImVec4 = TEXT) -> None:
    text(one_line(words[:_LONGEST]), color)


def tip(words: str) -> None:
    if words and imgui.begin_item_tooltip():
        text(words)
        imgui.end_tooltip()


def button(label: str, hint: str = "", *, lit: bool = False, enabled: bool = True, width: float = 0) -> bool:
    imgui.begin_disabled(not enabled)
    for state in ("button", "button_hovered"):
        imgui.push_style_color(getattr(imgui.Col_, state), ACCENT if lit else _COLORS[state])
    is_pressed = imgui.button(label, ImVec2(width, 0))
    imgui.pop_style_color(2)
    imgui.end_disabled()
    tip(hint)
    return is_pressed


def search_box(hint: str, words: str) -> str:
    imgui.set_next_item_width(-1)
    return imgui.input_text_with_hint("##search", hint, words)[1]


class Recent(Generic[T]):
    """An answer that is asked for again when it is old, or when the question is another."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._kept: tuple[Hashable, float, T] | None = None

    def get(self, question: Hashable, ask: Callable[[], T]) -> T:
        if not self._kept or self._kept[0] != question or time.monotonic() > self._kept[1]:
            start = time.monotonic()
            answer = ask()
            end = time.monotonic()
            self._kept = question, end + max(self._seconds, 20 * (end - start)), answer  # a twentieth of the time
        return self._kept[2]
