"""Shows and edits the selection. lua/editor/inspection.lua makes its rows."""

from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui

from moonbox.core.errors import Refusal, ScriptError
from moonbox.core.frame import Notice
from moonbox.editor.commands import duplicate_beside
from moonbox.editor.context import Code, Context
from moonbox.editor.panels import style
from moonbox.editor.panels.toolbar import command_button
from moonbox.editor.panels.why import Why
from moonbox.editor.write_back import write_back

_LABEL_WIDTH, _WRITE_WIDTH, _INDENT = 126, 44, 8
_TYPING = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
_SWATCH = imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.alpha_bar

Row = dict[str, Any]


class Place(NamedTuple):
    """Where a setting or a field is; see lua/editor/parts.lua."""

    id: int
    part: str
    key: str

    @property
    def title(self) -> str:
        return f"#{self.id} {self.key}" if self.part == "entity" else f"#{self.id} {self.part} {self.key}"


class Inspector:
    def __init__(self, context: Context, why: Why) -> None:
        self._context, self._why = context, why
        self._search = ""
        self._sections: style.Recent[list[dict[str, Any]]] = style.Recent(0.1)
        self._tuned: set[Place] = set()  # edited here, and not written to a file since
        self._picked: tuple[Place, list[float]] | None = None  # a colour, until its picker is let go

    def draw(self) -> None:
        context, status = self._context, self._context.status
        imgui.separator_text("Inspector")
        style.name(status.title, style.GOLD)
        command_button(context, "freeze", "Thaw" if status.frozen else "Freeze", lit=status.frozen, width=60)
        if style.button("Duplicate", "Make a copy beside it, or with Ctrl+V at the pointer"):
            duplicate_beside(context)
        imgui.same_line()
        command_button(context, "delete")
        if style.button("Forces", "Arrows for its velocity, and for each force on it", lit=context.shows_arrows):
            context.shows_arrows = not context.shows_arrows
        self._search = style.search_box("Find a property", self._search)
        imgui.begin_child("sections")
        try:
            sections = self._sections.get((status.selected, context.changes), lambda: context.ask("sections")[0])
        except ScriptError as error:  # a script's own getter has failed
            style.text(str(error), style.RED, wrap=True)
            sections = []
        for section in sections:
            self._draw_section(section)
        imgui.end_child()

    def _draw_section(self, section: dict[str, Any]) -> None:
        rows = [row for row in section["rows"] if self._search.lower() in row["key"].lower()]
        if not rows:
            return
        imgui.push_id(f"{section['part']} {section['title']}")
        is_open = imgui.collapsing_header("##header", imgui.TreeNodeFlags_.default_open)
        imgui.same_line(26)
        style.name(section["title"])
        imgui.push_id(section["id"])
        for row in rows if is_open else ():
            imgui.push_id(row["key"])
            place = Place(section["id"], section["part"], row["key"])
            if row.get("rows"):
                self._draw_nested(place, row)
            else:
                self._draw_row(place, row)
            imgui.pop_id()
        imgui.pop_id()
        imgui.pop_id()

    def _draw_why(self, place: Place, *path: object) -> None:
        imgui.align_text_to_frame_padding()
        style.text("?", style.CYAN)
        style.tip("Why? List what has changed it.")
        if imgui.is_item_clicked():
            keys = (f".{key}" if isinstance(key, str) else f"[{key}]" for key in path)
            self._why.ask(place.title + "".join(keys), *place, *path)
        imgui.same_line()

    def _draw_nested(self, place: Place, row: Row, *path: object) -> None:
        """A field that is a table, or a value within one."""
        self._draw_why(place, *path)
        is_open = bool(row.get("rows")) and imgui.tree_node_ex("##inner", imgui.TreeNodeFlags_.no_tree_push_on_open)
        if row.get("rows"):
            imgui.same_line(0, 0)
        style.name(row["key"], style.DIM)
        imgui.same_line(_LABEL_WIDTH)
        style.name(row["text"])
        imgui.indent(_INDENT)
        for inner in row["rows"] if is_open else ():
            imgui.push_id(inner["key"])
            self._draw_nested(place, inner, *path, inner["index"])
            imgui.pop_id()
        imgui.unindent(_INDENT)

    def _draw_row(self, place: Place, row: Row) -> None:
        if not imgui.is_rect_visible(ImVec2(1, imgui.get_frame_height())):
            imgui.dummy(ImVec2(1, imgui.get_frame_height()))
            return
        self._draw_why(place)
        is_plotted = place.title in self._context.status.plots
        style.name(row["key"], style.GOLD if is_plotted else style.DIM)
        style.tip(row.get("doc", "") + "\nClick to plot it." * row["plots"])
        if row["plots"] and imgui.is_item_clicked():
            self._context.do(*(("unplot", place.title) if is_plotted else ("plot", place.title, *place)))
        if imgui.begin_popup_context_item("write"):
            if imgui.menu_item_simple("Write this value to its file"):
                self._write(place)
            imgui.end_popup()
        imgui.same_line(_LABEL_WIDTH)
        is_tuned = place in self._tuned
        imgui.set_next_item_width(-_WRITE_WIDTH - 5 if is_tuned else -1)
        if (value := self._edit(place, row)) is not None:
            self._context.do("set", *place, value, then=lambda: self._tuned.add(place))
        if is_tuned:
            imgui.same_line()
            if style.button("Write", "Write this value to the literal in the file that gave it", width=_WRITE_WIDTH):
                self._write(place)

    def _write(self, place: Place) -> None:
        try:
            self._context.tell(Notice(write_back(self._context.session.simulation, *place), "report"))
            self._tuned.discard(place)
        except Refusal as refusal:
            self._context.tell(Notice(str(refusal), "warning"))

    def _edit(self, place: Place, row: Row) -> object:
        """Draws a row's editor, and gives the value that it has just been given, if any."""
        shown = row["text"]
        match row["editor"]:
            case "flag":
                is_changed, is_on = imgui.checkbox("##value", shown == "true")
                return is_on if is_changed else None
            case "choice":
                is_changed, index = imgui.combo("##value", row["choices"].index(shown), row["choices"])
                return row["choices"][index] if is_changed else None
            case "color" if row["plots"]:
                return self._edit_color(place, shown)
            case "fixed":
                style.name(shown)
                return None
        is_entered, typed = imgui.input_text("##value", shown, _TYPING)
        if not is_entered:
            return None
        return typed if row["editor"] == "text" and typed else Code(typed.strip() or "nil")

    def _edit_color(self, place: Place, shown: str) -> Code | None:
        channels = [*(float(channel) / 255 for channel in shown.split(",")), 1.0, 1.0, 1.0][:4]
        picked = self._picked[1] if self._picked and self._picked[0] == place else None
        is_changed, channels = imgui.color_edit4("##value", picked or channels, _SWATCH)
        if is_changed:
            self._picked = place, list(channels)
        elif picked and not imgui.is_mouse_down(0):
            self._picked = None
            return Code(", ".join(str(round(channel * 255)) for channel in picked))
        return None
