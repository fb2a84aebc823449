"""The REPL, in a panel."""

import functools
import re
from collections import deque
from concurrent.futures import Future
from itertools import takewhile

from imgui_bundle import ImVec2, ImVec4, imgui

from moonbox.bridge.runtime import is_incomplete
from moonbox.editor.context import Context, patient_console
from moonbox.editor.panels import style
from moonbox.repl.commands import is_command
from moonbox.repl.link import WATCH_INTERVAL, Reply
from moonbox.repl.screen import Screen, safe

_FLAGS = (
    imgui.InputTextFlags_.enter_returns_true
    | imgui.InputTextFlags_.callback_history
    | imgui.InputTextFlags_.callback_completion
    | imgui.InputTextFlags_.callback_always
)
_DISCARDING = re.compile(r"\s*Sim\.(Stop|Restart|Load|LoadScene)\b")
_MOST_LINES = 500
_LONGEST_LINE = 2000
_ROWS = 20  # of a table


class Prompt:
    def __init__(self, context: Context) -> None:
        self.is_open = False
        self._context = context
        # What an entry prints belongs here, not in the terminal.
        echoing = functools.partial(context.session.simulation.redirected, on_print=self._log)
        self._console = patient_console(context.session, "repl", echoing)
        self._lines: deque[tuple[str, ImVec4]] = deque(maxlen=_MOST_LINES)
        self._has_news = False
        self._typed = ""
        self._is_spent = False  # an entered line is still in ImGui's own copy of the field
        self._unfinished = ""  # the earlier lines of an entry
        self._history: list[str] = []
        self._back = 0  # how far into the history the arrows have gone
        self._completing: tuple[str, Future[list[str]]] | None = None
        self._watches: style.Recent[Future[list[str]]] = style.Recent(WATCH_INTERVAL)
        self._watched: list[str] = []

    def draw(self) -> None:
        if self.is_open:
            self._draw_log()
        self._draw_line()

    def _draw_log(self) -> None:
        self._update_watches()
        below = imgui.get_frame_height_with_spacing() + len(self._watched) * imgui.get_text_line_height_with_spacing()
        imgui.begin_child("log", ImVec2(0, -below))
        for line, color in self._lines:
            style.text(line, color, wrap=True)
        if self._has_news:
            imgui.set_scroll_here_y(1)
            self._has_news = False
        imgui.end_child()
        for line in self._watched:
            style.name(line, style.CYAN)

    def _draw_line(self) -> None:
        if style.button("Console", "Show or hide what it has answered", lit=self.is_open):
            self.is_open = not self.is_open
        imgui.same_line()
        imgui.set_next_item_width(-1)
        example = "Lua, such as  selected:SetMass(5)  or  :help" if self.is_open else "Lua, or  :help"
        hint = "..." if self._unfinished else example
        io = imgui.get_io()
        io.config_input_text_enter_keep_active = True  # or the next line's first keys would go to the game
        is_entered, self._typed = imgui.input_text_with_hint("##line", hint, self._typed, _FLAGS, self._on_edit)
        io.config_input_text_enter_keep_active = False
        if is_entered:
            self._enter()

    def _enter(self) -> None:
        line, self._typed, self._back = self._typed, "", 0
        self._is_spent = True
        self._log(f"{'.' if self._unfinished else '>'} {line}", style.GOLD)
        self._history += [line] * bool(line.strip())
        entry, self._unfinished = self._unfinished + line, ""
        if line and not is_command(entry) and is_incomplete(entry):
            self._unfinished = entry + "\n"
        elif entry.strip():
            width = int(imgui.get_content_region_avail().x / imgui.calc_text_size("m").x) - 2
            run = functools.partial(self._run, entry, Screen(_ROWS, max(width, 20)))
            if discarding := _DISCARDING.match(entry):
                self._context.ask_first(discarding[1], run)
            else:
                run()

    def _run(self, entry: str, screen: Screen) -> None:
        self._console.run(entry, screen).add_done_callback(self._show)

    def _show(self, future: Future[Reply]) -> None:
        reply = future.result()
        self._context.changes += 1
        self._log(reply.result or "")
        self._log(reply.message or "", style.RED)
        if reply.leave:
            self._context.session.quit()

    def _log(self, words: str, color: ImVec4 = style.TEXT) -> None:
        self._lines.extend((safe(line[:_LONGEST_LINE]), color) for line in words.splitlines()[-_MOST_LINES:])
        self.is_open = self._has_news = True

    def _update_watches(self) -> None:
        if not self._console.watched:
            self._watched = []
        elif (asked := self._watches.get(None, self._console.watches)).done():
            self._watched = asked.result()

    def _on_edit(self, field: imgui.InputTextCallbackData) -> int:
        if field.event_flag == imgui.InputTextFlags_.callback_history:
            step = 1 if field.event_key == imgui.Key.up_arrow else -1
            self._back = min(max(self._back + step, 0), len(self._history))
            _replace(field, self._history[-self._back] if self._back else "")
        elif field.event_flag == imgui.InputTextFlags_.callback_completion:
            self._completing = self._typed, self._console.complete(self._typed)
        elif self._is_spent:
            if field.has_selection():  # Enter selects it all, so a quick key has replaced it already
                _replace(field, "")
            self._is_spent = False
        elif self._completing and self._completing[1].done():
            (typed, answer), self._completing = self._completing, None
            if typed == self._typed and (words := answer.result()):
                _replace(field, re.sub(r"\w*$", "", typed, count=1) + _shared_start(words))
                self._log("  ".join(words) if len(words) > 1 else "", style.DIM)
        return 0


def _shared_start(words: list[str]) -> str:
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(min(words), max(words), strict=False)))


def _replace(field: imgui.InputTextCallbackData, words: str) -> None:
    field.delete_chars(0, field.buf_text_len)
    field.insert_chars(0, words)
