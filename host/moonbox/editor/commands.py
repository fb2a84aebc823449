"""What keys and buttons do. The help card is made from this list."""

from collections.abc import Callable
from typing import NamedTuple

from moonbox.editor.camera import Lens
from moonbox.editor.context import JOINTS, OVERLAYS, Desk, Tool

_SAVE = "quicksave.json"
_SLOW = 0.2
_BESIDE = 40  # pixels from an original to a copy that a button makes


class Command(NamedTuple):
    key: str  # as scripts name it, perhaps after "ctrl+"
    does: str
    run: Callable[[Desk], None]

    @property
    def shortcut(self) -> str:
        return self.key.title()


def _play_or_stop(desk: Desk) -> None:
    desk.run("if Sim.IsStopped() then Sim.Play() else Sim.Stop() end")


def _pause(desk: Desk) -> None:
    desk.run("if Sim.IsPaused() then Sim.Resume() else Sim.Pause() end")


def _slow(desk: Desk) -> None:
    desk.run(f"Sim.SetSpeed(Sim.GetSpeed() < 1 and 1 or {_SLOW})")


def duplicate_beside(desk: Desk) -> None:
    if original := desk.ask("pose", desk.status.selected)[0]:
        desk.do("duplicate", original["x"] + _BESIDE, original["y"] + _BESIDE)


def _toggle_physics(desk: Desk) -> None:
    physics = set(OVERLAYS) - {"timing"}
    desk.overlays = desk.overlays - physics if desk.overlays & physics else desk.overlays | physics


def _toggle_timing(desk: Desk) -> None:
    desk.overlays ^= {"timing"}


def _toggle_help(desk: Desk) -> None:
    desk.shows_help = not desk.shows_help


def _toggle_panels(desk: Desk) -> None:
    desk.shows_panels = not desk.shows_panels


def _reset_view(desk: Desk) -> None:
    desk.lens = Lens.fitting(*desk.free) if desk.lens == Lens() else Lens()


def _taking(tool: Tool) -> Callable[[Desk], None]:
    def take(desk: Desk) -> None:
        desk.tool, desk.shows_help = tool, False

    return take


COMMANDS = {
    "help": Command("f1", "Show or hide the help card", _toggle_help),
    "panels": Command("f2", "Show or hide the panels", _toggle_panels),
    "physics": Command("f3", "Show what the physics sees", _toggle_physics),
    "timing": Command("f4", "Show where the time goes", _toggle_timing),
    "stop": Command("f5", "Stop and go back to the start, or play", _play_or_stop),
    "pause": Command("f6", "Pause or resume", _pause),
    "step": Command("f7", "Run one tick", lambda desk: desk.run("Sim.Pause() Sim.Step()")),
    "slow": Command("f8", "Slow motion", _slow),
    "save": Command("f9", f"Save to {_SAVE}", lambda desk: desk.run(f'Sim.Save("{_SAVE}")', f"Saved {_SAVE}.")),
    "load": Command("f10", f"Load {_SAVE}", lambda desk: desk.run(f'Sim.Load("{_SAVE}")', f"Loaded {_SAVE}.")),
    "undo": Command("ctrl+z", "Undo", lambda desk: desk.do("undo")),
    "freeze": Command("ctrl+f", "Freeze or thaw the selection", lambda desk: desk.do("freeze")),
    "duplicate": Command("ctrl+v", "Duplicate it at the pointer", lambda desk: desk.do("duplicate", *desk.point)),
    "delete": Command("delete", "Delete it", lambda desk: desk.do("delete")),
    "hand": Command("escape", "Take the hand, which selects and drags", _taking(Tool())),
    **{
        name: Command(f"ctrl+{number}", f"Join with a {name}", _taking(Tool("join", name)))
        for number, name in enumerate(JOINTS, 1)
    },
    "view": Command("home", "The game's own view; again, fit it between the panels", _reset_view),
}

BY_KEY = {command.key: command for command in COMMANDS.values()}

GESTURES = {
    "Drag": "Pull or throw a body; while paused, move anything",
    "Shift+drag": "Turn it, while paused",
    "Right drag": "Pan",
    "Wheel": "Zoom at the pointer",
}
