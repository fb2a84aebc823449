"""Worlds, classes, entities and components, narrowed by a query's condition."""

from typing import Any

from imgui_bundle import ImVec2, imgui

from moonbox.core.errors import ScriptError
from moonbox.editor.context import Context
from moonbox.editor.panels import style

_INDENT = 13


class Hierarchy:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._condition = ""
        self._flipped: frozenset[str] = frozenset()  # the rows that were opened or closed
        self._rebuilds = 0
        self._summary: style.Recent[tuple[int, int, str]] = style.Recent(0.25)
        self._rows: style.Recent[list[dict[str, Any]]] = style.Recent(0.25)

    def draw(self) -> None:
        imgui.separator_text("Hierarchy")
        self._condition = style.search_box("Filter, such as  speed > 100", self._condition)
        question = (self._condition, self._flipped, self._context.status.undo)
        length, matches, problem = self._summary.get(question, self._rebuild)
        self._context.shows_matches = bool(self._condition.strip())
        if problem:
            style.text(problem, style.RED, wrap=True)
        elif self._context.shows_matches:
            style.text(f"{matches:,} of {self._context.status.entities:,} match", style.CYAN)
        imgui.begin_child("rows")
        self._draw_rows(length)
        imgui.end_child()

    def _rebuild(self) -> tuple[int, int, str]:
        """Gives the counts of rows and of matches, and what is wrong with the condition."""
        self._rebuilds += 1
        hints: list[str] = []  # about a half-typed name, which belong under the box alone
        try:
            with self._context.session.simulation.redirected(on_message=hints.append, on_warning=hints.append):
                length, matches = self._context.ask("hierarchy", self._condition.strip(), sorted(self._flipped))
        except ScriptError as error:
            return 0, 0, error.message
        return length, matches, "\n".join(hints)

    def _draw_rows(self, length: int) -> None:
        pitch = imgui.get_text_line_height_with_spacing()
        first = int(imgui.get_scroll_y() / pitch)
        last = first + int(imgui.get_window_height() / pitch) + 2
        rows = self._rows.get((self._rebuilds, first, last), lambda: self._context.ask("rows", first + 1, last)[0])
        for index, row in enumerate(rows, first):
            imgui.set_cursor_pos_y(index * pitch)
            imgui.push_id(index)
            self._draw_row(row)
            imgui.pop_id()
        imgui.set_cursor_pos_y(0)
        imgui.dummy(ImVec2(0, length * pitch))

    def _draw_row(self, row: dict[str, Any]) -> None:
        left, width, corner = row["depth"] * _INDENT, imgui.get_content_region_avail().x, imgui.get_cursor_screen_pos()
        is_selected = row.get("id", 0) == self._context.status.selected
        if imgui.selectable("##row", is_selected)[0]:
            is_on_arrow = imgui.get_mouse_pos().x < corner.x + left + _INDENT
            if "key" in row and (is_on_arrow or "id" not in row):
                self._flipped ^= {row["key"]}
            else:
                self._context.do("select", row.get("id"))
        if "key" in row:
            _arrow(corner.x + left + 5, corner.y + imgui.get_text_line_height() / 2, row["open"])
        imgui.same_line(left + _INDENT + 1)
        style.name(row["text"], style.GOLD if is_selected else style.TEXT)
        if note := row.get("note"):
            imgui.same_line(max(width - imgui.calc_text_size(note).x - 2, imgui.get_item_rect_max().x - corner.x + 6))
            style.text(note, style.DIM)


def _arrow(x: float, y: float, is_open: bool) -> None:
    corners = ((-4, -2), (4, -2), (0, 3)) if is_open else ((-2, -4), (3, 0), (-2, 4))
    a, b, c = (ImVec2(x + dx, y + dy) for dx, dy in corners)
    imgui.get_window_draw_list().add_triangle_filled(a, b, c, imgui.get_color_u32(style.DIM))
