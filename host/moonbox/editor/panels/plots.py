"""The plots' curves over simulated time. lua/editor/plots.lua takes the samples."""

import zlib
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui, implot
from numpy.typing import NDArray

from moonbox.core.clock import TICK
from moonbox.core.layouts import LARGEST, MOST_CURVES
from moonbox.editor.context import Context
from moonbox.editor.panels import style
from moonbox.repl.screen import one_line

_FIRST_SPAN, _LONGEST_SPAN = 10.0, 3600.0  # seconds across
_ZOOM_STEP = 1.25  # for each notch of the wheel
_AHEAD = 0.05  # of the span, between the present and the edge
_MOST_POINTS = 1500  # of a curve, in one frame
_LONGEST_LABEL = 36

_PLOT = implot.Flags_.no_title | implot.Flags_.no_menus | implot.Flags_.no_mouse_text | implot.Flags_.no_frame
_FITTED = implot.AxisFlags_.auto_fit | implot.AxisFlags_.range_fit

Floats = NDArray[np.float64]


class Curve(NamedTuple):
    plot: str
    title: str
    ticks: Floats
    values: Floats


class Plots:
    """The view scrolls to keep the present tick in sight. While that stands still, the view is the user's to move."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._start, self._span = 0.0, _FIRST_SPAN
        self._tick = -1
        self._curves: style.Recent[list[Curve]] = style.Recent(0.25)

    def draw(self) -> None:
        status = self._context.status
        start = self._start_for(status.tick)
        if not implot.begin_plot("plots", ImVec2(-1, -1), _PLOT):
            return
        time = implot.ImAxis_.x1
        implot.setup_axes("", "", implot.AxisFlags_.no_label, _FITTED | implot.AxisFlags_.no_label)
        implot.setup_axis_format(time, "%g s")
        implot.setup_axis_limits_constraints(time, 0, LARGEST)
        implot.setup_axis_zoom_constraints(time, 4 * TICK, _LONGEST_SPAN)
        when = implot.Cond_.always if start != self._start else implot.Cond_.once
        implot.setup_axis_limits(time, start, start + self._span, when)
        implot.setup_legend(implot.Location_.north_west)
        limits = implot.get_plot_limits().x
        self._start, self._span = limits.min, limits.max - limits.min
        curves = self._curves.get((status.tick, self._start, self._span, *status.plots), self._read)
        colors = []
        for curve in curves:
            label = f"{curve.title} ##{zlib.crc32(curve.plot.encode())}"  # its colour goes by this
            implot.plot_line(label, *_thinned(curve.ticks * TICK, curve.values), implot.Spec(line_weight=1.5))
            colors.append(implot.get_last_item_color())
            if implot.begin_legend_popup(label):
                if imgui.menu_item_simple("End this plot"):
                    self._context.do("unplot", curve.plot)
                implot.end_legend_popup()
        _mark_time(status.tick * TICK, style.GOLD)
        if implot.is_plot_hovered():
            _draw_cursor(round(implot.get_plot_mouse_pos().x / TICK), curves, colors)
            if when == implot.Cond_.always:  # ImPlot locks an axis whose limits it is given
                self._span = min(self._span / _ZOOM_STEP ** imgui.get_io().mouse_wheel, _LONGEST_SPAN)
        implot.end_plot()

    def _start_for(self, tick: int) -> float:
        is_new, self._tick, now = tick != self._tick, tick, tick * TICK
        earliest, latest = now - self._span * (1 - _AHEAD), now - self._span * _AHEAD
        return max(min(self._start, latest), earliest, 0) if is_new else self._start

    def _read(self) -> list[Curve]:
        runtime, curves = self._context.session.simulation.runtime, []
        ticks = self._start / TICK - 1, (self._start + self._span) / TICK + 1
        for name in self._context.status.plots:
            width, packed = runtime.ask("editor.plots.rows", name, *ticks)
            rows = np.frombuffer(packed, np.float64).reshape(-1, 1 + MOST_CURVES)
            title = one_line(name[:_LONGEST_LABEL]).replace("##", "# #") + "..." * (len(name) > _LONGEST_LABEL)
            for index in range(1, width + 1):
                values = np.where(np.abs(rows[:, index]) < 1e100, rows[:, index], np.nan)
                curves.append(Curve(name, f"{title} [{index}]" if width > 1 else title, rows[:, 0], values))
        return curves


def _thinned(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The least and the most of each run, so that no spike is lost."""
    if len(times) <= _MOST_POINTS:
        return times, values
    starts = np.arange(0, len(times), 2 * len(times) // _MOST_POINTS + 1)
    extremes = np.column_stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)])
    return times[starts].repeat(2), extremes.ravel()


def _mark_time(seconds: float, color: imgui.ImVec4) -> None:
    implot.plot_inf_lines("##time", np.array([seconds]), implot.Spec(line_color=color, flags=implot.ItemFlags_.no_fit))


def _draw_cursor(tick: int, curves: list[Curve], colors: list[imgui.ImVec4]) -> None:
    _mark_time(tick * TICK, style.DIM)
    imgui.begin_tooltip()
    style.text(f"{tick * TICK:.2f} s, tick {tick:,}", style.DIM)
    for (_, title, ticks, values), color in zip(curves, colors, strict=True):
        for value in values[(ticks == tick) & ~np.isnan(values)]:
            style.text(f"{title} = {value:.6g}", color)
    imgui.end_tooltip()
