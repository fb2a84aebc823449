"""What floats over the world: the keys, and where the time goes."""

import time

from imgui_bundle import imgui

from moonbox.editor.commands import COMMANDS, GESTURES
from moonbox.editor.context import Desk
from moonbox.editor.panels import style

_PERIOD = 0.5  # seconds that each reading covers
_MOST_CLASSES = 6


def draw_help() -> None:
    for keys, does in (GESTURES | {command.shortcut: command.does for command in COMMANDS.values()}).items():
        style.text(keys, style.GOLD)
        imgui.same_line(100)
        style.text(does)


def _costliest(times: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(times.items(), key=lambda entry: -entry[1])


class Timing:
    """Make a new one each time that it is shown."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._rates = "Measuring..."
        self._tables: dict[str, list[tuple[str, float]]] = {}
        self._restart()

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
        seconds, ticks, frames = time.perf_counter() - self._since, self._desk.status.tick - self._tick, self._frames
        by_phase, by_class = self._restart()
        self._rates = f"{max(ticks, 0) / seconds:.0f} ticks/s    {frames / seconds:.0f} frames/s"
        if ticks > 0:
            tables = {"ms a tick, by phase": _costliest(by_phase), "by class": _costliest(by_class)[:_MOST_CLASSES]}
            self._tables = {
                title: [(name, 1000 * spent / ticks) for name, spent in rows] for title, rows in tables.items()
            }

    def _restart(self) -> list[dict[str, float]]:
        self._since, self._tick, self._frames = time.perf_counter(), self._desk.status.tick, 0
        return [dict(times) for times in self._desk.ask("times")]
