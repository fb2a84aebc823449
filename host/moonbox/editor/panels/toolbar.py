"""The row of buttons along the top."""

from imgui_bundle import imgui

from moonbox.editor.camera import EditorCamera
from moonbox.editor.commands import COMMANDS
from moonbox.editor.context import JOINTS, OVERLAYS, Context, Tool
from moonbox.editor.panels import style

_GAP = 18  # between groups


def command_button(
    context: Context, name: str, label: str = "", *, lit: bool = False, enabled: bool = True, width: float = 0
) -> None:
    command = COMMANDS[name]
    hint = f"{command.does}  ({command.shortcut})"
    if style.button(f"{label or name.title()}###{name}", hint, lit=lit, enabled=enabled, width=width):
        command.run(context)
    imgui.same_line()


def draw(context: Context) -> None:
    status, pace = context.status, context.pace
    command_button(context, "stop", "Play" if status.stopped else "Stop", lit=status.stopped, width=48)
    command_button(context, "pause", lit=pace.paused)
    command_button(context, "step")
    command_button(context, "slow", lit=pace.speed < 1)
    imgui.same_line(0, _GAP)
    command_button(context, "hand", lit=context.tool == Tool())
    for name in JOINTS:
        command_button(context, name, lit=context.tool == Tool("join", name))
    imgui.same_line(0, _GAP)
    command_button(context, "undo", enabled=status.undo is not None)
    command_button(context, "save")
    command_button(context, "load")
    imgui.same_line(0, _GAP)
    _overlays(context)
    command_button(context, "view", "Fit" if context.camera == EditorCamera() else "1:1", width=34)
    command_button(context, "panels", "Hide")
    command_button(context, "help", lit=context.shows_help)
    imgui.same_line(0, _GAP)
    style.name(_advice(context), style.DIM if context.tool == Tool() else style.GOLD)


def _overlays(context: Context) -> None:
    if style.button("Overlays", "What the physics sees (F3), and where the time goes (F4)", lit=bool(context.overlays)):
        imgui.open_popup("overlays")
    if imgui.begin_popup("overlays"):
        for name in OVERLAYS:
            if imgui.checkbox(name.title(), name in context.overlays)[0]:
                context.overlays ^= {name}
        imgui.end_popup()
    imgui.same_line()


def _advice(context: Context) -> str:
    if context.tool.kind == "spawn":
        return f"Click to place a {context.tool.name}. Escape ends."
    if context.tool.kind == "join":
        return "Drag from a body to another, or to empty space."
    return f"tick {context.status.tick:,}    {context.status.entities:,} entities    Drag something, or press F1"
