"""What floats over the world: the keys, and where the time goes."""

import time
from collections import defaultdict

from imgui_bundle import imgui

from moonbox.editor.commands import COMMANDS, GESTURES
from moonbox.editor.context import Context
from moonbox.editor.panels import style
from moonbox.repl.profile import costliest

_PERIOD = 0.5  # seconds that each reading covers
_MOST_CLASSES = 6


def draw_help() -> None:
    for keys, does in (GESTURES | {command.shortcut: command.does for command in COMMANDS.values()}).items():
        style.text(keys, style.GOLD)
        imgui.same_line(100)
        style.text(does)


class Timing:
    """Make a new one each time that it is shown, and close it afterwards."""

    def __init__(self, context: Context) -> None:
        self._profiler = context.session.simulation.profiler
        self._rates = "Measuring..."
        self._tables: dict[str, list[tuple[str, float]]] = {}
        self._since, self._frames, self._profile = time.perf_counter(), 0, self._profiler.start()

    def close(self) -> None:
        self._profiler.stop(self._profile)

    def draw(self) -> None:
        self._frames += 1
        if time.perf_counter() - self._since > _PERIOD:
            self._read()
        style.text(self._rates, style.GOLD)
        for title, rows in self._tables.items():
            imgui.separator_text(title)
            for name, milliseconds in rows:
                style.name(name)
                imgui.same_line(150)
                style.text(f"{milliseconds:.2f}", style.DIM)

    def _read(self) -> None:
        ended, seconds, frames = self._profile, time.perf_counter() - self._since, self._frames
        self._since, self._frames, self._profile = time.perf_counter(), 0, self._profiler.start()
        self._profiler.stop(ended)
        self._rates = f"{ended.ticks / seconds:.0f} ticks/s    {frames / seconds:.0f} frames/s"
        if ended.ticks:
            by_phase: dict[str, float] = defaultdict(float)
            by_class: dict[str, float] = defaultdict(float)
            for zone, spent in ended.seconds.items():
                by_phase[zone.phase] += 1000 * spent / ended.ticks
                if zone.owner:
                    by_class[zone.owner] += 1000 * spent / ended.ticks
            self._tables = {"ms a tick, by phase": costliest(by_phase), "by class": costliest(by_class)[:_MOST_CLASSES]}
