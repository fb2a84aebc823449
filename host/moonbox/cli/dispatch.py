"""Runs the command that the words name, and reports what stops it."""

import importlib
from argparse import Namespace
from collections.abc import Sequence

from moonbox import render
from moonbox.cli import arguments
from moonbox.cli.status import FAILED, OK, WRONG_CALL
from moonbox.core.errors import Refusal, ScriptError, describe
from moonbox.project import examples
from moonbox.repl.screen import safe
from moonbox.sim.simulation import to_stderr

# A command is the function of its name, in the module of its name unless that is given here.
# It takes the options, and gives whether all went well.
_MODULES = {"repl": "run", "serve": "net", "join": "net"}


def dispatch(words: Sequence[str] | None, packed_scene: str | None = None) -> int:
    """Gives the exit status."""
    options = arguments.parse_packed(packed_scene, words) if packed_scene else arguments.parse(words)
    try:
        _locate_scene(options)
        command = options.command or "run"
        module = importlib.import_module(f"moonbox.cli.{_MODULES.get(command, command)}")
        return OK if getattr(module, command)(options) else FAILED
    except Refusal as refusal:
        to_stderr(safe(f"moonbox: {refusal}"))
        return WRONG_CALL
    except ScriptError as error:
        to_stderr(safe(describe(error)))
        return FAILED
    except render.RenderError as error:
        to_stderr(f"moonbox: {error}")
        return FAILED


def _locate_scene(options: Namespace) -> None:
    if options.command == "join":
        options.folder = examples.locate(options.folder)
    elif options.command == "test":
        options.path = examples.locate_project(options.path)
    elif getattr(options, "scene", None):
        options.scene = examples.locate(options.scene)
