"""What keys and buttons do. The help card is made from this list."""

from collections.abc import Callable
from typing import NamedTuple

from moonbox.editor.camera import EditorCamera
from moonbox.editor.context import JOINTS, OVERLAYS, SHAPES, Context, Question, Tool
from moonbox.editor.gestures import close_polygon
from moonbox.repl.scripts import unused_path

_SAVE = "quicksave.json"
_SLOW = 0.2
_PLAY_OR_STOP = "if Sim.IsStopped() then Sim.Play() else Sim.Stop() end"
_BESIDE = 40  # pixels from an original to a copy that a button makes


class Command(NamedTuple):
    key: str  # as scripts name it, perhaps after "ctrl+"
    does: str
    run: Callable[[Context], object]

    @property
    def shortcut(self) -> str:
        return self.key.title()


def _running(line: str) -> Callable[[Context], object]:
    return lambda context: context.run(line)


def duplicate_beside(context: Context) -> None:
    if original := context.ask("pose", context.status.selected)[0]:
        beside = _BESIDE * original["pixel"]
        context.do("duplicate", original["x"] + beside, original["y"] + beside)


def export(context: Context, what: str = "", then: Callable[[], object] = lambda: None) -> None:
    def finish() -> None:
        if not what:
            context.note_filed()
        then()

    context.run(f':export "{unused_path(context.session.simulation.project)}" {what}', then=finish)


def _stop_or_play(context: Context) -> None:
    context.ask_first("Stop", lambda: context.run(_PLAY_OR_STOP))


def _save(context: Context) -> None:
    context.run(f'Sim.Save("{_SAVE}")', f"Saved {_SAVE}.", context.note_filed)


def _load(context: Context) -> None:
    context.ask_first("Load", lambda: context.run(f'Sim.Load("{_SAVE}")', f"Loaded {_SAVE}.", context.note_filed))


def _rerun(context: Context) -> None:
    context.ask_first("Rerun", context.scrubber.rerun)


def _undo(context: Context) -> None:
    if context.corners:
        context.corners.pop()
    else:
        context.do("undo")


def _toggle_physics(context: Context) -> None:
    physics = set(OVERLAYS) - {"timing"}
    context.overlays = context.overlays - physics if context.overlays & physics else context.overlays | physics


def _toggle_timing(context: Context) -> None:
    context.overlays ^= {"timing"}


def _toggle_help(context: Context) -> None:
    context.shows_help = not context.shows_help


def _toggle_panels(context: Context) -> None:
    context.shows_panels = not context.shows_panels


def _reset_view(context: Context) -> None:
    context.camera = EditorCamera.fitting(*context.free) if context.camera == EditorCamera() else EditorCamera()


def _taking(tool: Tool) -> Callable[[Context], None]:
    def take(context: Context) -> None:
        context.tool, context.shows_help, context.question = tool, False, None

    return take


COMMANDS = {
    "help": Command("f1", "Show or hide the help card", _toggle_help),
    "panels": Command("f2", "Show or hide the panels", _toggle_panels),
    "physics": Command("f3", "Show what the physics sees", _toggle_physics),
    "timing": Command("f4", "Show where the time goes", _toggle_timing),
    "stop": Command("f5", "Stop and go back to the start, or play", _stop_or_play),
    "pause": Command("f6", "Pause or resume", _running("if Sim.IsPaused() then Sim.Resume() else Sim.Pause() end")),
    "step": Command("f7", "Run one tick", _running("Sim.Pause() Sim.Step()")),
    "slow": Command("f8", "Slow motion", _running(f"Sim.SetSpeed(Sim.GetSpeed() < 1 and 1 or {_SLOW})")),
    "save": Command("f9", f"Save to {_SAVE}", _save),
    "load": Command("f10", f"Load {_SAVE}", _load),
    "back": Command("ctrl+,", "A tick back in history; hold for more", lambda context: context.scrubber.hold(-1)),
    "forward": Command("ctrl+.", "A tick forward; hold for more", lambda context: context.scrubber.hold(1)),
    "present": Command("end", "From the past, go back to now", lambda context: context.scrubber.go_to_present()),
    "rerun": Command("ctrl+r", "From the past, play the same input with today's code", _rerun),
    "undo": Command("ctrl+z", "Undo", _undo),
    "export": Command("ctrl+e", "Export all that was built by hand, as Lua", export),
    "freeze": Command("ctrl+f", "Freeze or thaw the selection", lambda context: context.do("freeze")),
    "duplicate": Command(
        "ctrl+v", "Duplicate it at the pointer", lambda context: context.do("duplicate", *context.point)
    ),
    "delete": Command("delete", "Delete it", lambda context: context.do("delete")),
    "hand": Command("escape", "Take the hand, which selects and drags", _taking(Tool())),
    **{
        name: Command(f"ctrl+{number}", f"Join with a {name}", _taking(Tool("join", name)))
        for number, name in enumerate(JOINTS, 1)
    },
    **{
        name: Command(f"ctrl+{number}", f"Draw a {name}", _taking(Tool("draw", name)))
        for number, name in enumerate(SHAPES, len(JOINTS) + 1)
    },
    "close": Command("return", "Close the polygon", close_polygon),
    "view": Command("home", "The game's own view; again, fit it between the panels", _reset_view),
}

BY_KEY = {command.key: command for command in COMMANDS.values()}


def answers(context: Context, question: Question) -> list[tuple[str, str, Callable[[], object]]]:
    """Each button's label, its hint, and what it does."""
    keep = "Keep", "Stop here, and make the world as it is now the start", lambda: context.run("Sim.Play() Sim.Stop()")
    write = "Export", "Write it as Lua, and then go on", lambda: export(context, then=question.go_on)
    return [
        *([keep] if question.can_keep and question.verb == "Stop" else []),
        *([write] if question.can_keep else []),
        ("Discard", "Go on without it", question.go_on),
        ("Cancel", "Change nothing  (Escape)", lambda: None),
    ]


GESTURES = {
    "Drag": "Pull or throw a body; while paused, move anything",
    "Shift+drag": "Turn it, while paused",
    "Right drag": "Pan",
    "Wheel": "Zoom at the pointer",
}
