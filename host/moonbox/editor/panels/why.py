"""The changes of one of the inspector's values. lua/editor/why.lua makes the rows."""

from concurrent.futures import Future
from typing import Any

from imgui_bundle import imgui

from moonbox.core.errors import Interrupted
from moonbox.editor.context import Context
from moonbox.editor.panels import style

_MOST = 100  # changes
_HEADINGS, _ROW = 72, 19  # heights
_TITLES = ("tick", "old", "new", "where", "hook", "entity", "cause")
_TABLE = imgui.TableFlags_.scroll_x | imgui.TableFlags_.scroll_y | imgui.TableFlags_.sizing_fixed_fit
_TOO_LONG = "That takes too long for the window. Ask with :why in the terminal."


class Why:
    """The table stays as it is while its rows are visited."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.title = ""  # empty while it is shut
        self._question: tuple[object, ...] = ()
        self._answer: Future[list[Any]] | None = None

    def ask(self, title: str, *question: object) -> None:
        self.title, self._question, self._answer = title, question, None

    @property
    def height(self) -> float:
        """That it could use."""
        answer = self._answer
        rows = len(answer.result()[0]) if answer and answer.done() and not answer.exception() else 0
        return _HEADINGS + _ROW * max(rows, 1) if self.title else 0

    def draw(self) -> None:
        # Asked only now, so that the panel is on the screen while the window waits.
        self._answer = answer = self._answer or self._context.look("editor.why.changes", _MOST, *self._question)
        if style.button("Close"):
            self.title = ""
        imgui.same_line()
        style.name(f"Why {self.title}", style.GOLD)
        if not answer.done():
            style.text("Looking through the past...", style.DIM)
        elif error := answer.exception():
            style.text(_TOO_LONG if isinstance(error, Interrupted) else str(error), style.RED, wrap=True)
        else:
            self._draw_answer(*answer.result())

    def _draw_answer(self, rows: list[dict[str, Any]], first: int, last: int) -> None:
        if not rows:
            style.text(f"It did not change from tick {first:,} to {last:,}.", style.DIM, wrap=True)
            return
        imgui.same_line()
        style.text(f"{'the last changes' if len(rows) == _MOST else 'all changes'} up to tick {last:,}", style.DIM)
        if not imgui.begin_table("changes", len(_TITLES), _TABLE):
            return
        imgui.table_setup_scroll_freeze(1, 1)
        for title in _TITLES:
            imgui.table_setup_column(title)
        imgui.table_headers_row()
        for number, row in enumerate(rows):
            imgui.table_next_column()
            is_now = row["tick"] == self._context.status.tick
            if imgui.selectable(f"{row['tick']}##{number}", is_now, imgui.SelectableFlags_.span_all_columns)[0]:
                self._context.scrubber.seek(row["tick"])
            is_shown = imgui.is_item_visible()
            for title in _TITLES[1:]:
                if imgui.table_next_column() and is_shown:
                    style.name(row.get(title, ""))
        imgui.end_table()
