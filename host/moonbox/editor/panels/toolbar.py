"""The row of buttons along the top."""

from imgui_bundle import imgui

from moonbox.editor.camera import Lens
from moonbox.editor.commands import COMMANDS
from moonbox.editor.context import JOINTS, OVERLAYS, Desk, Tool
from moonbox.editor.panels import style

_GAP = 18  # between groups


def command_button(
    desk: Desk, name: str, label: str = "", *, lit: bool = False, enabled: bool = True, width: float = 0
) -> None:
    command = COMMANDS[name]
    hint = f"{command.does}  ({command.shortcut})"
    if style.button(f"{label or name.title()}###{name}", hint, lit=lit, enabled=enabled, width=width):
        command.run(desk)
    imgui.same_line()


def draw(desk: Desk) -> None:
    status, pace = desk.status, desk.pace
    command_button(desk, "stop", "Play" if status.stopped else "Stop", lit=status.stopped, width=48)
    command_button(desk, "pause", lit=pace.paused)
    command_button(desk, "step")
    command_button(desk, "slow", lit=pace.speed < 1)
    imgui.same_line(0, _GAP)
    command_button(desk, "hand", lit=desk.tool == Tool())
    for name in JOINTS:
        command_button(desk, name, lit=desk.tool == Tool("join", name))
    imgui.same_line(0, _GAP)
    command_button(desk, "undo", enabled=status.undo is not None)
    command_button(desk, "save")
    command_button(desk, "load")
    imgui.same_line(0, _GAP)
    _overlays(desk)
    command_button(desk, "view", "Fit" if desk.lens == Lens() else "1:1", width=34)
    command_button(desk, "panels", "Hide")
    command_button(desk, "help", lit=desk.shows_help)
    imgui.same_line(0, _GAP)
    style.name(_advice(desk), style.DIM if desk.tool == Tool() else style.GOLD)


def _overlays(desk: Desk) -> None:
    if style.button("Overlays", "What the physics sees (F3), and where the time goes (F4)", lit=bool(desk.overlays)):
        imgui.open_popup("overlays")
    if imgui.begin_popup("overlays"):
        for name in OVERLAYS:
            if imgui.checkbox(name.title(), name in desk.overlays)[0]:
                desk.overlays ^= {name}
        imgui.end_popup()
    imgui.same_line()


def _advice(desk: Desk) -> str:
    if desk.tool.kind == "spawn":
        return f"Click to place a {desk.tool.name}. Escape ends."
    if desk.tool.kind == "join":
        return "Drag from a body to another, or to empty space."
    return f"tick {desk.status.tick:,}    {desk.status.entities:,} entities    Drag something, or press F1"
