"""What is asked before a build is discarded."""

from imgui_bundle import ImVec2, imgui

from moonbox.editor import commands
from moonbox.editor.context import Context
from moonbox.editor.panels import style

_FLAGS = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.always_auto_resize | imgui.WindowFlags_.no_move


def draw(context: Context) -> None:
    if context.question and not imgui.is_popup_open("question"):
        imgui.open_popup("question")
    imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), 0, ImVec2(0.5, 0.5))
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(18, 16))
    if imgui.begin_popup_modal("question", None, _FLAGS)[0]:
        if question := context.question:
            style.text(question.text)
            imgui.dummy(ImVec2(1, 6))
            for label, hint, answer in commands.answers(context, question):
                if style.button(label, hint):
                    context.question = None
                    answer()
                imgui.same_line()
        if not context.question:
            imgui.close_current_popup()
        imgui.end_popup()
    imgui.pop_style_var()
