"""The row of buttons along the top."""

from imgui_bundle import imgui

from moonbox.editor.camera import EditorCamera
from moonbox.editor.commands import COMMANDS, export
from moonbox.editor.context import JOINTS, OVERLAYS, SHAPES, Context, Tool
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
    for name in SHAPES:
        command_button(context, name, lit=context.tool == Tool("draw", name))
    for name in JOINTS:
        command_button(context, name, lit=context.tool == Tool("join", name))
    imgui.same_line(0, _GAP)
    command_button(context, "undo", enabled=bool(status.undo or context.corners))
    command_button(context, "save")
    command_button(context, "load")
    _export(context)
    imgui.same_line(0, _GAP)
    _overlays(context)
    command_button(context, "view", "Fit" if context.camera == EditorCamera() else "1:1", width=34)
    command_button(context, "panels", "Hide")
    command_button(context, "help", lit=context.shows_help)
    imgui.same_line(0, _GAP)
    style.text(f"tick {status.tick:,}    {status.entities:,} entities", style.DIM)


def _overlays(context: Context) -> None:
    if style.button("Overlays", "What the physics sees (F3), and where the time goes (F4)", lit=bool(context.overlays)):
        imgui.open_popup("overlays")
    if imgui.begin_popup("overlays"):
        for name in OVERLAYS:
            if imgui.checkbox(name.title(), name in context.overlays)[0]:
                context.overlays ^= {name}
        imgui.end_popup()
    imgui.same_line()


def _export(context: Context) -> None:
    if style.button("Export", "Write entities and their joints as Lua, in a new file"):
        imgui.open_popup("export")
    if imgui.begin_popup("export"):
        if imgui.menu_item_simple("All that was built by hand", COMMANDS["export"].shortcut):
            export(context)
        if imgui.menu_item_simple("The selection, and what is joined to it", enabled=bool(context.status.selected)):
            export(context, "selected")
        imgui.end_popup()
    imgui.same_line()
