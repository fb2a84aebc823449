"""The REPL's commands. Each gives the text to print, or None."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from moonbox.core.errors import Refusal, describe
from moonbox.repl import past
from moonbox.repl.formats import as_json, save_table
from moonbox.repl.profile import as_values, show_profile
from moonbox.repl.screen import Screen, counted, safe
from moonbox.repl.scripts import save_script
from moonbox.repl.tables import show_table
from moonbox.sim.filming import Filming
from moonbox.sim.session import Unfinished

if TYPE_CHECKING:
    from moonbox.repl.console import Console

Action = Callable[["Console", str, Screen], str | None]

_PROFILED_TICKS = 60
_LONGEST_FILM = 3600  # seconds
_FILE_AND_REST = re.compile(r"""(["']?)(?P<name>.*?\.(?:csv|json|lua))\1(?:\s+(?P<rest>.+))?""", re.I | re.S)
_INTRODUCTION = """\
Type Lua. Locals last from line to line, and _ is the last result. Tab completes, and Ctrl-C stops a line.
Ask the world: Query(Body):Where("y > 100"):OrderBy("speed", "desc"):Select("id", "class", "speed")
"""


@dataclass(frozen=True)
class Command:
    usage: str
    about: str
    action: Action
    has_values: bool  # it runs Lua and sets `_`
    has_json: bool  # it answers in JSON by itself


COMMANDS: dict[str, Command] = {}


def is_command(entry: str) -> bool:
    return re.match(r"\s*:(?!:)", entry) is not None


def has_values(entry: str) -> bool:
    """Whether it is Lua, or a command that runs Lua and sets `_`."""
    if not is_command(entry):
        return True
    command = COMMANDS.get(_split(entry)[0])
    return command is not None and command.has_values


def _split(entry: str) -> tuple[str, str]:
    name, text = (*entry.strip()[1:].split(maxsplit=1), "", "")[:2]
    return name, text


def run(console: Console, entry: str, screen: Screen) -> str | None:
    name, text = _split(entry)
    if name not in COMMANDS:
        nearest = [known for known in COMMANDS if name and known.startswith(name)]
        nearest += difflib.get_close_matches(name, COMMANDS)
        suggestion = f" Did you mean :{nearest[0]}?" if nearest else ""
        raise Refusal(f"There is no command :{name}.{suggestion} For the list, type :help.")
    command = COMMANDS[name]
    takes, needs = " " in command.usage, re.search(r" [A-Z]", command.usage)
    if (text and not takes) or (needs and not text):
        raise Refusal(f"Write {command.usage}{'' if takes else ' alone'}. {command.about}")
    result = command.action(console, text, screen)
    return as_json(result) if screen.json and not command.has_json else result


def _command(usage: str, about: str, has_values: bool = False, has_json: bool = False) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        COMMANDS[usage.split()[0][1:]] = Command(usage, about, action, has_values, has_values or has_json)
        return action

    return register


@_command(":help [name]", "Shows the signature and doc of a call, a class or a library.")
def _help(console: Console, name: str, screen: Screen) -> str:
    if not name:
        width = max(len(command.usage) for command in COMMANDS.values())
        return "\n".join([_INTRODUCTION, *(f"{each.usage:{width}}  {each.about}" for each in COMMANDS.values())])
    if command := COMMANDS.get(name.removeprefix(":")):
        return f"{command.usage}\n  {command.about}"
    from moonbox.repl.help import show_help  # loads the whole reference

    topics, scripts = console.ask("help", name.removeprefix(":"))
    return show_help(topics, scripts or {}, screen)


@_command(":ls [Class] [condition]", "Lists entities: :ls Crate hp < 10", has_values=True)
def _list(console: Console, text: str, screen: Screen) -> str | None:
    return console.show("list", screen, text)


@_command(":show ID", "Shows one entity, by its id or its name.", has_values=True)
def _show(console: Console, which: str, screen: Screen) -> str | None:
    return console.show("show", screen, which)


@_command(":classes", "Shows the tree of classes, and how many entities each has.")
def _classes(console: Console, _text: str, screen: Screen) -> str:
    classes = sorted(console.ask("classes"), key=lambda each: each["chain"][::-1])
    rows = [("  " * (len(each["chain"]) - 1) + each["chain"][0], each["count"], each["file"]) for each in classes]
    return show_table(("class", "entities", "file"), rows, Screen(width=1000, color=screen.color))


@_command(":forces [cancel n|all]", "Lists the forces from AddForce, or cancels one or all.", has_values=True)
def _forces(console: Console, text: str, screen: Screen) -> str | None:
    return console.show("forces", screen, text)


@_command(":watch [expression]", "Keeps a value in view as it changes.")
def _watch(console: Console, code: str, _screen: Screen) -> str:
    if not code:
        return "\n".join(map(console.watch_line, console.watched)) or "Nothing is watched. Try :watch Sim.Tick()"
    console.ask("check", code)
    console.watched[code] = None
    return console.watch_line(code)


@_command(":unwatch [expression]", "Ends one watch, or all.")
def _unwatch(console: Console, code: str, _screen: Screen) -> None:
    if code and code not in console.watched:
        raise Refusal(f"{code} is not watched. To end all watches, type :unwatch alone.")
    console.watched = {other: why for other, why in console.watched.items() if code and other != code}


@_command(":pause", "Stops time.")
def _pause(console: Console, _text: str, _screen: Screen) -> None:
    console.session.simulation.pace.paused = True


@_command(":resume", "Lets time run.")
def _resume(console: Console, _text: str, _screen: Screen) -> None:
    console.session.simulation.pace.paused = False


@_command(":step [n]", "Pauses, and runs one tick or n.")
def _step(console: Console, ticks: str, _screen: Screen) -> None:
    if not re.fullmatch(r"[0-9]{0,18}", ticks):
        raise Refusal(f":step needs a whole number of ticks that is not negative, got {ticks}.")
    console.session.simulation.pace.paused = True
    console.step(int(ticks or 1))


_command(":until EXPRESSION", "Runs on, and pauses once it is true.")(past.until)
_command(":back [n]", "Pauses, and goes back one tick or n; or some seconds, as in 2s.", has_values=True)(past.back)
_command(":seek TICK", "Pauses, and goes to a tick that history has kept.", has_values=True)(past.seek)
_command(":rerun", "From the past, plays the same input again with today's code.", has_values=True)(past.rerun)
_command(":why EXPR", "Lists what changed a value, newest first: :why c.hp", has_values=True)(past.why)


@_command(":profile [n]", "Times the next 60 ticks or n by phase, class and hook; steps if paused.", has_json=True)
def _profile(console: Console, text: str, screen: Screen) -> str:
    """In a session that is running, this answers later, so that frames are drawn and others are served meanwhile."""
    if not re.fullmatch(r"|0*[1-9][0-9]{0,17}", text):
        raise Refusal(f":profile needs a whole number of ticks from 1, got {text}.")
    session, simulation = console.session, console.session.simulation
    pace, profiler = simulation.pace, simulation.profiler
    steps, measured = pace.paused or not session.is_serving, profiler.start()

    def is_due() -> bool:
        console.check_interrupt()
        profiler.update()
        left = int(text or _PROFILED_TICKS) - measured.ticks
        if not (steps and (pace.paused or not session.is_serving)):
            return left <= 0 or pace.paused or pace.quit
        share = min(left, 1) if measured.frames else left  # a window gets a frame after each tick
        console.step(share)
        return share >= left or pace.quit

    def go_on() -> str:
        with contextlib.ExitStack() as ending:
            ending.callback(profiler.stop, measured)
            if not is_due():
                ending.pop_all()
                raise Unfinished(lambda: console.reply_of(go_on))
        if screen.json:
            return as_json(as_values(measured))
        note = "The world is paused, so these ticks were run as :step runs them.\n"
        return (note if steps and pace.paused else "") + show_profile(measured, screen)

    if session.is_serving:
        raise Unfinished(lambda: console.reply_of(go_on))
    return go_on()


@_command(":film FILE SECONDS", "Saves the next seconds as a .gif or a .webp; steps if paused.", has_json=True)
def _film(console: Console, text: str, screen: Screen) -> str:
    """As :profile, this answers later. Ctrl-C, a pause or a quit saves what there is so far."""
    words = re.fullmatch(r"""(["']?)(.+?)\1\s+([0-9]{0,4}\.?[0-9]{1,6})""", text)
    if not (words and 0 < float(words[3]) <= _LONGEST_FILM):
        raise Refusal(f":film needs a file and up to {_LONGEST_FILM} seconds, as in :film run.gif 5, got {text}.")
    session, pace = console.session, console.session.simulation.pace
    path = console.folder / os.path.expanduser(words[2])  # noqa: PTH111
    filming, steps = Filming(session.simulation, path, max(round(float(words[3]) * 60), 1)), pace.paused

    def go_on() -> str:
        with contextlib.ExitStack() as ending:
            ending.callback(filming.close)
            while not (filming.is_over or pace.quit or (pace.paused and not steps)):
                console.check_interrupt()
                if pace.paused or not session.is_serving:
                    console.step(1)
                if session.is_serving:
                    ending.pop_all()
                    raise Unfinished(lambda: console.reply_of(go_on))
        if not filming.ticks:
            raise Refusal("No tick ran, so there was nothing to film.")
        said = safe(f"Wrote {filming.ticks / 60:.4g} s to {words[2]}.")
        return as_json(said) if screen.json else said

    return go_on()


@_command(":reload", "Applies the files that have changed.")
def _reload(console: Console, _text: str, _screen: Screen) -> str:
    simulation = console.session.simulation
    said: list[str] = []
    with simulation.redirected(on_message=said.append):
        report = console.session.reload()
    for text in said:
        if text != str(report):  # which is the answer here, and no announcement
            simulation.on_message(text)
    if not report.ok:
        raise Refusal(str(report))
    return safe(str(report))


@_command(":errors", "Lists the errors in hooks since the last good reload.")
def _errors(console: Console, _text: str, _screen: Screen) -> str:
    return safe("\n".join(map(describe, console.session.simulation.errors.entries()))) or "No errors."


@_command(":plot [expression]", "Draws up to four numbers over time; alone, it lists the plots.")
def _plot(console: Console, code: str, _screen: Screen) -> str:
    names = console.ask("editor.commands.plot", code)[0]
    return safe(f"Plotting {code}" if code else "\n".join(names)) or "Nothing is plotted. Try :plot Entities.Count()"


@_command(":unplot [name]", "Ends one plot, or all.")
def _unplot(console: Console, name: str, _screen: Screen) -> None:
    console.ask("editor.commands.unplot", name)


@_command(":export FILE [what]", "Saves a table or a plot as .csv or .json, or what was built as .lua.")
def _export(console: Console, text: str, _screen: Screen) -> str:
    found = _FILE_AND_REST.fullmatch(text)
    name, what = (found["name"], found["rest"] or "") if found else (text, "")
    path = console.folder / os.path.expanduser(name)  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if path.suffix.lower() == ".lua":
        return safe(save_script(console.session.simulation.project, path, *console.ask("editor.commands.script", what)))
    table = console.ask("editor.commands.table", what)
    if not table:
        raise Refusal("No table has been shown yet. Type :ls, a query or a list of rows, or :plot, and then :export.")
    titles, rows = table
    save_table(path, list(dict.fromkeys(titles)), rows)
    return safe(f"Wrote {counted(len(rows), 'row')} to {name}.")


@_command(":quit", "Ends the sandbox. From `moonbox attach`, it only leaves.")
def _quit(console: Console, _text: str, _screen: Screen) -> None:
    console.leaving = True
