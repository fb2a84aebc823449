"""The menu of classes. Choosing one makes the left button place it."""

from imgui_bundle import imgui

from moonbox.editor.context import Context, Tool
from moonbox.editor.panels import style


class Spawner:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._search = ""
        self._classes: style.Recent[list[list[str]]] = style.Recent(0.5)

    def draw(self) -> None:
        imgui.separator_text("Spawn")
        self._search = style.search_box("Find a class", self._search)
        own, built_in = self._classes.get(self._search, lambda: self._context.ask("classes"))
        imgui.begin_child("classes")
        for index, name in enumerate(own + built_in):
            if self._search.lower() in name.lower():
                self._draw_class(index, name, "" if index < len(own) else "built in")
        imgui.end_child()

    def _draw_class(self, index: int, name: str, note: str) -> None:
        tool, width = Tool("spawn", name), imgui.get_content_region_avail().x
        is_chosen = self._context.tool == tool
        if imgui.selectable(f"##{index}", is_chosen)[0]:
            self._context.tool = Tool() if is_chosen else tool
        imgui.same_line(4)
        style.name(name, style.GOLD if is_chosen else style.TEXT)
        imgui.same_line(width - imgui.calc_text_size(note).x - 2)
        style.text(note, style.DIM)
