"""The command line's grammar."""

import argparse
import functools
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from moonbox.core.limits import HISTORY, Limits
from moonbox.project import examples
from moonbox.render import film

_SCENE = "a Lua file, a project folder or an example's name"
_HEADLESS = "no window; in real time until Sim.Quit() or a signal, unless --ticks"


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        import importlib.metadata  # which would add a tenth to every start

        print(f"moonbox {importlib.metadata.version('moonbox')}")
        parser.exit()


def parse(words: Sequence[str] | None = None) -> argparse.Namespace:
    """Exits with 2 on a wrong call."""
    words = list(sys.argv[1:] if words is None else words)
    parser = argparse.ArgumentParser(
        prog="moonbox",
        description="A 2D physics sandbox that you never restart. With no command, it runs the demo.",
        epilog=f"Examples, for moonbox run NAME: {', '.join(examples.scenes())}.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    command = functools.partial(commands.add_parser, allow_abbrev=False)

    run = command("run", help="run a scene; files reload when saved")
    run.add_argument("scene", nargs="?", default=".", help=f"{_SCENE} (default: this folder)")
    _add_run_flags(run)

    repl = command("repl", help="a REPL on a headless, paused world")
    repl.add_argument("scene", nargs="?", help=f"{_SCENE} (default: this folder's classes)")
    _add_start_flags(repl)

    _add_attach_flags(command("attach", help="the REPL of a sandbox that is already running"))
    _add_test_flags(command("test", help="run the project's tests/**/*_test.lua"))
    _add_replay_flags(command("replay", help="repeat a run that was made with --record"))

    _add_sweep_flags(command("sweep", help="run a scene for many args and seeds, and print a CSV row for each"))

    serve = command("serve", help="run a scene that others can join")
    serve.add_argument("scene", nargs="?", default=".", help=f"{_SCENE} (default: this folder)")
    serve.add_argument("--port", type=_count, default=7777, metavar="N", help="0 is any free one (default: 7777)")
    serve.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: 127.0.0.1)")
    _add_run_flags(serve)

    join = command("join", help="play in a scene that is being served")
    join.add_argument("url", help="the address that moonbox serve printed")
    join.add_argument("folder", nargs="?", default=".", help="your copy of the project, or an example (default: here)")
    _add_run_flags(join)

    new = command("new", help="make a small game to start from")
    new.add_argument("folder", nargs="?", help="where to make it; nothing is overwritten")
    new.add_argument("--editor", action="store_true", help="only write or refresh a project's editor hints")

    _add_check_flags(command("check", help="look for mistakes in a project, with no window"))

    play = command("play", help="run a game as a player gets it: no tools, REPL, history or reloading")
    play.add_argument("scene", nargs="?", default=".", metavar="folder", help=f"{_SCENE} (default: this folder)")
    _add_play_flags(play)

    _add_pack_flags(command("pack", help="make a program of a game, for people who have no Python"))

    if not words or words[0] not in commands.choices:
        _add_run_flags(parser)
        if words and (words[0].endswith(".lua") or words[0] in examples.scenes()):
            parser.error(f"to run a scene, write: moonbox run {' '.join(words)}")
    options = parser.parse_args(words)
    if options.command and words[0] != options.command:
        parser.error(f"flags go after the command: moonbox {options.command} ...")
    return options


def parse_packed(scene: str, words: Sequence[str] | None = None) -> argparse.Namespace:
    """A packed game's words are the flags of `moonbox play`."""
    parser = argparse.ArgumentParser(description="A game made with moonbox.", allow_abbrev=False)
    parser.set_defaults(command="play", scene=scene)
    _add_play_flags(parser)
    return parser.parse_args(words)


def _add_world_flags(parser: argparse.ArgumentParser, as_recorded: bool = False, sweeps: bool = False) -> None:
    def number(flag: str, kind: Callable[[str], int], default: int, about: str) -> None:
        about += f" (default: {'as recorded' if as_recorded else default})"
        parser.add_argument(flag, type=kind, default=None if as_recorded else default, metavar="N", help=about)

    number("--seed", int, 0, "for math.random")
    pair, form = (_choices, "K=V,...") if sweeps else (_pair, "K=V")
    parser.add_argument("--arg", type=pair, action="append", default=[], metavar=form, help="sets Sim.Args.K")
    number("--max-memory", _count, Limits.memory, "the most MiB of Lua that scripts may have")
    number("--max-entities", _count, Limits.entities, "the most entities that scripts may have")


def _add_start_flags(parser: argparse.ArgumentParser) -> None:
    _add_world_flags(parser)
    parser.add_argument("--load", type=Path, metavar="FILE", help="start from a save, in place of running the scene")
    parser.add_argument("--record", type=Path, metavar="FILE", help="write all input and files, for moonbox replay")
    _add_history_flag(parser, None, f"{HISTORY}; 0 with --headless --ticks")


def _add_history_flag(parser: argparse.ArgumentParser, default: int | None, shown: str) -> None:
    about = f"how much of the past to keep (default: {shown})"
    parser.add_argument("--history", type=_history, default=default, metavar="SECONDS", help=about)


def _add_run_flags(parser: argparse.ArgumentParser) -> None:
    _add_view_flags(parser, _HEADLESS)
    _add_start_flags(parser)


def _add_play_flags(parser: argparse.ArgumentParser) -> None:
    _add_result_flags(parser, _HEADLESS)
    _add_world_flags(parser)
    parser.set_defaults(load=None, record=None, history=0)


def _add_pack_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("scene", nargs="?", default=".", metavar="folder", help="a project, or its scene (default: this folder)")
    flag("--out", type=Path, default=Path("dist"), metavar="DIR", help="where to put the pack (default: dist)")
    flag("--no-check", action="store_true", help="pack even if moonbox check finds problems")


def _add_result_flags(parser: argparse.ArgumentParser, headless: str) -> None:
    flag = parser.add_argument
    flag("--headless", action="store_true", help=headless)
    flag("--ticks", type=_count, metavar="N", help="stop after N ticks, then print the entity table")
    flag("--eval", action="append", default=[], metavar="CODE", help="print this in the table's place; may be repeated")
    flag("--json", action="store_true", help="print results as JSON")


def _add_view_flags(parser: argparse.ArgumentParser, headless: str) -> None:
    _add_result_flags(parser, headless)
    flag = parser.add_argument
    flag("--film", type=_film_path, metavar="FILE.gif", help="save the run as a .gif or a .webp")
    flag("--screenshot", type=_picture_path, metavar="FILE.png", help="save a picture at the end")
    flag("--fast", action="store_true", help="one frame a tick, with no waiting")
    flag("--profile", action="store_true", help="at the end, print the time taken by phase, class and hook")


def _add_replay_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("file", type=Path, help="a recording")
    flag("--current", action="store_true", help="play the same input against today's files")
    flag("--project", type=Path, metavar="FOLDER", help="where today's files are (default: where they were)")
    _add_view_flags(parser, "no window, and at full speed")
    _add_world_flags(parser, as_recorded=True)
    _add_history_flag(parser, None, "as recorded")


def _add_test_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("path", nargs="?", default=".", help="a project, a folder of its tests or one file (default: this folder)")
    flag("-k", default="", metavar="TEXT", help="only the tests with this in their name or their file's")
    flag("-v", "--verbose", action="store_true", help="show what passing tests print, too")
    flag("--watch", action="store_true", help="run again whenever a file is saved")
    flag("--junit", type=_xml_path, metavar="FILE.xml", help="write the results as JUnit XML")
    flag("--timeout", type=_seconds, default=60, metavar="SECONDS", help="for each test (default: 60)")
    _add_history_flag(parser, 0, "0")
    _add_world_flags(parser)


def _add_sweep_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("scene", nargs="?", default=".", help=f"{_SCENE} (default: this folder)")
    flag("--ticks", type=_count, required=True, metavar="N", help="for each run")
    flag("--measure", type=_measure, action="append", default=[], metavar="NAME=CODE", help="a column; may be repeated")
    flag("--seeds", type=_count, default=1, metavar="N", help="how many, counting from --seed (default: 1)")
    flag("--scheduler", metavar="ADDRESS", help="a Dask scheduler's (default: this machine's cores)")
    _add_world_flags(parser, sweeps=True)


def _add_check_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("scene", nargs="?", default=".", metavar="folder", help="a project, or its scene (default: this folder)")
    flag("--timeout", type=_seconds, default=5, metavar="SECONDS", help="for a scene to load (default: 5)")
    _add_world_flags(parser)


def _add_attach_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("scene", nargs="?", help="a Lua file or a folder of its project (default: this folder)")
    flag("--pid", type=_count, metavar="N", help="the sandbox's process, where several run")
    flag("--eval", action="append", default=[], metavar="CODE", help="print this and leave; may be repeated")
    flag("--json", action="store_true", help="print each --eval as JSON; with none, the entity table")


def _count(word: str) -> int:
    if not (word.isascii() and word.isdigit()):
        raise argparse.ArgumentTypeError(f"needs a whole number that is not negative, got {word}")
    return int(word)


def _seconds(word: str) -> float:
    if not (re.fullmatch(r"\d{0,6}\.?\d{1,6}", word, re.ASCII) and 0 < float(word) < 1e6):
        raise argparse.ArgumentTypeError(f"needs a number of seconds above 0, got {word}")
    return float(word)


def _history(word: str) -> float:
    return 0 if word == "0" else _seconds(word)


def _xml_path(word: str) -> Path:
    if not word.lower().endswith(".xml"):
        raise argparse.ArgumentTypeError(f"needs a file that ends in .xml, got {word}")
    return Path(word)


def _picture_path(word: str) -> Path:
    """Checked now, so that a long run does not end with nowhere to put its picture."""
    path = Path(word)
    if not (path.suffix and path.parent.is_dir()):
        raise argparse.ArgumentTypeError(f"needs a file such as shot.png in a folder that exists, got {word}")
    return path


def _film_path(word: str) -> Path:
    path = Path(word)
    if not (path.suffix.lower() in film.SUFFIXES and path.parent.is_dir()):
        raise argparse.ArgumentTypeError(f"needs a .gif or a .webp file in a folder that exists, got {word}")
    return path


def _measure(word: str) -> tuple[str, str]:
    """With no name, the code is its own."""
    named = re.fullmatch(r"(\w+)=(?!=)(.+)", word, re.DOTALL)
    return (named[1], named[2]) if named else (word, word)


def _choices(word: str) -> tuple[str, list[object]]:
    key, _ = _pair(word)
    return key, [_pair(f"{key}={value}")[1] for value in word.partition("=")[2].split(",")]


def _pair(word: str) -> tuple[str, object]:
    """A value that reads as a number or a boolean is one; with a leading zero, as in 007, it stays text."""
    key, equals, value = word.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"needs KEY=VALUE, got {word}")
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})", value, re.ASCII):
        return key, int(value)
    if re.fullmatch(r"-?((0|[1-9]\d*)?\.\d+(e-?\d+)?|[1-9]\d*e-?\d+)", value, re.ASCII):
        return key, float(value)
    return key, {"true": True, "false": False}.get(value, value)
