"""Lays the panels out round the window's edges. This package is the only importer of Dear ImGui."""

from collections.abc import Callable

from imgui_bundle import ImVec2, imgui
from pyglet.window import BaseWindow

from moonbox.core.frame import Margins
from moonbox.editor.context import Context
from moonbox.editor.panels import cards, question, sliders, style, toolbar
from moonbox.editor.panels.gui import Gui
from moonbox.editor.panels.hierarchy import Hierarchy
from moonbox.editor.panels.inspector import Inspector
from moonbox.editor.panels.plots import Plots
from moonbox.editor.panels.prompt import Prompt
from moonbox.editor.panels.spawner import Spawner
from moonbox.editor.panels.timeline import Timeline
from moonbox.editor.panels.why import Why
from moonbox.render.desktop import Desktop

_TOP, _LEFT, _RIGHT, _TIMELINE = 37, 210, 260, 37
_CONSOLE_SHUT, _CONSOLE_OPEN = 340, 226  # a width and a height
_PLOTS, _SLIDERS = 180, 250  # a height and a width
_ROW, _PADDING = 25, 12
_HIERARCHY_SHARE = 0.56  # of the left side
_GAP = 12

_FIXED = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_focus_on_appearing
_CARD = _FIXED | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_inputs
_ANY_POPUP = imgui.PopupFlags_.any_popup


class Panels:
    def __init__(self, window: BaseWindow, desktop: Desktop, context: Context) -> None:
        self._context = context
        self._gui = Gui(window, desktop, self._covers)
        style.apply()
        self._hierarchy, self._spawner = Hierarchy(context), Spawner(context)
        self._timeline, self._why = Timeline(context), Why(context)
        self._inspector, self._prompt = Inspector(context, self._why), Prompt(context)
        self._plots = Plots(context)
        self._timing: cards.Timing | None = None
        self._has_popup = False

    def margins(self) -> Margins:
        if not self._context.shows_panels:
            return Margins()
        width = self._gui.size[0]
        bottom = _TIMELINE + sum(tall for _, tall, _ in self._along_the_bottom())
        right = min(_RIGHT, width / 3) if self._context.status.selected else 0
        return Margins(min(_LEFT, width / 4), bottom, right, _TOP)

    def draw(self) -> None:
        context = self._context
        if context.status.enabled and "timing" in context.overlays:
            self._timing = self._timing or cards.Timing(context)
        elif self._timing:
            self._timing.close()
            self._timing = None
        if not (context.status.enabled and (context.shows_panels or context.shows_help or self._timing)):
            self._gui.sleep()
            return
        with self._gui.frame():
            if context.shows_panels:
                self._draw_panels()
                question.draw(context)
            self._draw_cards()
            self._has_popup = imgui.is_popup_open("", _ANY_POPUP)

    def close(self) -> None:
        self._gui.close()

    def _draw_panels(self) -> None:
        (width, height), (left, bottom, right, top) = self._gui.size, self.margins()
        split = round((height - top) * _HIERARCHY_SHARE)
        _panel("toolbar", 0, 0, width, top, lambda: toolbar.draw(self._context))
        _panel("hierarchy", 0, top, left, split, self._hierarchy.draw)
        _panel("spawn", 0, top + split, left, height - top - split - _TIMELINE, self._spawner.draw)
        if right:
            _panel("inspector", width - right, top, right, height - top - _TIMELINE, self._inspector.draw)
        # A shut console shares the timeline's row, since a second row would hide the floor of most scenes.
        shut = 0 if self._prompt.is_open else min(_CONSOLE_SHUT, width / 3)
        above = self._along_the_bottom()
        _panel("timeline", 0, height - _TIMELINE, width - shut, _TIMELINE, self._timeline.draw)
        if shut:
            _panel("console", width - shut, height - _TIMELINE, shut, _TIMELINE, self._draw_console)
        y = height - bottom
        for name, tall, draw in above:
            _panel(name, left, y, width - left - right, tall, draw)
            y += tall

    def _along_the_bottom(self) -> list[tuple[str, float, Callable[[], None]]]:
        """Each panel's name, height and drawing, from the top down."""
        height, status = self._gui.size[1], self._context.status
        rows = len(status.sliders) * _ROW
        instruments = min(_PLOTS if status.plots else rows and rows + _PADDING, _PLOTS, height / 4)
        console = min(_CONSOLE_OPEN, height / 3) if self._prompt.is_open else 0
        panels = ("instruments", instruments, self._draw_instruments), ("console", console, self._draw_console)
        why = "why", min(self._why.height, height / 4), self._why.draw
        return [panel for panel in (why, *panels) if panel[1]]

    def _draw_instruments(self) -> None:
        status = self._context.status
        if status.sliders:
            imgui.begin_child("sliders", ImVec2(min(_SLIDERS, self._gui.size[0] / 5) if status.plots else 0, 0))
            sliders.draw(self._context)
            imgui.end_child()
        if status.sliders and status.plots:
            imgui.same_line()
        if status.plots:
            self._plots.draw()

    def _draw_console(self) -> None:
        imgui.push_font(self._gui.code_font, 0)
        self._prompt.draw()
        imgui.pop_font()

    def _draw_cards(self) -> None:
        (width, height), (_, bottom, right, _) = self._gui.size, self.margins()
        if self._timing and not self._context.shows_help:
            _card("timing", ImVec2(width - right - _GAP, height - bottom - _GAP), ImVec2(1, 1), self._timing.draw)
        if self._context.shows_help:
            _card("help", ImVec2(width / 2, height / 2), ImVec2(0.5, 0.5), cards.draw_help)

    def _covers(self, x: float, y: float) -> bool:
        (width, height), (left, bottom, right, top) = self._gui.size, self.margins()
        is_in_the_middle = left <= x <= width - right and top <= y <= height - bottom
        return self._has_popup or (self._context.shows_panels and not is_in_the_middle)


def _panel(name: str, x: float, y: float, width: float, height: float, draw: Callable[[], None]) -> None:
    imgui.set_next_window_pos(ImVec2(x, y))
    imgui.set_next_window_size(ImVec2(width, height))
    if imgui.begin(name, None, _FIXED | imgui.WindowFlags_.no_scroll_with_mouse)[0]:
        draw()
    imgui.end()


def _card(name: str, place: ImVec2, pivot: ImVec2, draw: Callable[[], None]) -> None:
    imgui.set_next_window_pos(place, 0, pivot)
    imgui.push_style_var(imgui.StyleVar_.window_rounding, 8)
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(14, 12))
    imgui.begin(name, None, _CARD)
    draw()
    imgui.end()
    imgui.pop_style_var(2)
