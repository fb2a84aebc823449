"""The command line's grammar."""

import argparse
import importlib.metadata
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from moonbox.limits import Limits


def parse(words: Sequence[str] | None = None) -> argparse.Namespace:
    """Exits with 2 on a wrong call."""
    words = list(sys.argv[1:] if words is None else words)
    parser = argparse.ArgumentParser(
        prog="moonbox",
        description="A 2D physics sandbox that you never restart. With no command, it runs the demo.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"moonbox {importlib.metadata.version('moonbox')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    run = commands.add_parser("run", help="run a scene; files reload when saved", allow_abbrev=False)
    run.add_argument("scene", nargs="?", default=".", help="a Lua file or a project folder (default: this folder)")
    _add_run_flags(run)

    repl = commands.add_parser("repl", help="a REPL on a headless, paused world", allow_abbrev=False)
    repl.add_argument("scene", nargs="?", help="a Lua file or a project folder (default: this folder's classes)")
    _add_world_flags(repl)

    attach = commands.add_parser("attach", help="the REPL of a sandbox that is already running", allow_abbrev=False)
    _add_attach_flags(attach)

    if not words or words[0] not in commands.choices:
        _add_run_flags(parser)
        if words and words[0].endswith(".lua"):
            parser.error(f"to run a scene, write: moonbox run {' '.join(words)}")
    options = parser.parse_args(words)
    if options.command and words[0] != options.command:
        parser.error(f"flags go after the command: moonbox {options.command} ...")
    return options


def _add_world_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for math.random (default: 0)")
    parser.add_argument("--arg", type=_pair, action="append", default=[], metavar="K=V", help="sets Sim.Args.K")
    parser.add_argument("--load", type=Path, metavar="FILE", help="start from a save, in place of running the scene")
    for flag, default, what in (("memory", Limits.memory, "MiB of Lua"), ("entities", Limits.entities, "entities")):
        about = f"the most {what} that scripts may have (default: {default})"
        parser.add_argument(f"--max-{flag}", type=_count, default=default, metavar="N", help=about)


def _add_run_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument
    flag("--headless", action="store_true", help="no window; in real time until Sim.Quit() or a signal, unless --ticks")
    flag("--ticks", type=_count, metavar="N", help="stop after N ticks, then print the entity table")
    flag("--eval", action="append", default=[], metavar="CODE", help="print this in the table's place; may be repeated")
    flag("--json", action="store_true", help="print results as JSON")
    flag("--screenshot", type=_picture_path, metavar="FILE.png", help="save a picture at the end")
    flag("--fast", action="store_true", help="one frame a tick, with no waiting")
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


def _picture_path(word: str) -> Path:
    """Checked now, so that a long run does not end with nowhere to put its picture."""
    path = Path(word)
    if not (path.suffix and path.parent.is_dir()):
        raise argparse.ArgumentTypeError(f"needs a file such as shot.png in a folder that exists, got {word}")
    return path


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
