"""`moonbox replay`."""

import contextlib
import os
import time
from argparse import Namespace
from pathlib import Path

from moonbox import render
from moonbox.cli.run import print_results
from moonbox.core.clock import Clock, Pace
from moonbox.core.device_events import Key
from moonbox.core.errors import Refusal
from moonbox.project.paths import Project
from moonbox.repl.profile import profiled
from moonbox.repl.screen import counted
from moonbox.replay.player import Player
from moonbox.replay.tape import Entry, Reader
from moonbox.sim.filming import filmed
from moonbox.sim.recording_hooks import folder_project
from moonbox.sim.session import SHORTEST_FRAME, TICKS_BUDGET, Session
from moonbox.sim.simulation import simulating, to_stderr

_SPEEDS = {"up": 2, "down": 0.5}
_KEYS = "space pauses, right steps, up and down change the speed"


def replay(options: Namespace) -> bool:
    """Gives whether it went as recorded, with no script error. Raises Refusal, ScriptError and RenderError."""
    try:
        recording = Reader(options.file)
    except Refusal as refusal:
        raise Refusal(f"cannot replay {options.file}: {refusal}.") from None
    with contextlib.ExitStack() as stack:
        stack.callback(recording.close)
        project = _project(recording.header, options)
        _default_to_recorded(recording.header, options)
        player = Player(recording, project, options.current, options.ticks)
        simulation = stack.enter_context(simulating(project, options, player, history=options.history))
        simulation.first_save = project.root / recording.header["load"] if recording.header["load"] else None
        if options.json or options.eval:
            simulation.on_print = to_stderr  # stdout is for the results alone
        player.session = Session(simulation)
        if player.is_of_another_build:
            to_stderr("moonbox: another build of moonbox recorded this, so only the entities are compared.")
        with profiled(simulation) if options.profile else contextlib.nullcontext():
            _play(player, options)
        to_stderr(f"moonbox: {_verdict(player, recording, options.file.name)}")
        print_results(simulation, options)
        return not (player.differences or simulation.errors.ever)


def _project(header: Entry, options: Namespace) -> Project:
    """The folder that was recorded if it is still there, or else this one."""
    then = options.file.resolve().parent / header["project"]
    folder = options.project or (then if os.path.isfile(then / (header["scene"] or "")) else Path())  # noqa: PTH113
    if not folder.is_dir():
        raise Refusal(f"there is no folder {folder}.")
    project = folder_project(folder)
    project.scene = header["scene"]
    if options.current and project.scene and not os.path.isfile(project.path(project.scene)):  # noqa: PTH113
        raise Refusal(f"{project.root} has no {project.scene}. Name the project's folder with --project.")
    return project


def _default_to_recorded(header: Entry, options: Namespace) -> None:
    for name in ("seed", "max_memory", "max_entities"):
        if getattr(options, name) is None:
            setattr(options, name, int(header[name]))
    if options.history is None:
        options.history = header["history"]
    options.arg = [*header["args"].items(), *options.arg]


def _play(player: Player, options: Namespace) -> None:
    simulation = player.session.simulation
    player.start()
    with filmed(simulation, options.film):
        if options.headless or not render.has_display():
            while not player.is_over:
                player.advance()
        else:
            title = f"moonbox - replay of {options.file.name} - {_KEYS}"
            with contextlib.closing(render.Window(title, vsync=not options.fast)) as window:
                _show(player, window, options.fast)
    player.finish()
    if options.screenshot:
        render.save_image(render.capture(simulation.frame()), options.screenshot)


def _show(player: Player, window: render.Window, fast: bool) -> None:
    """The viewer has a pace of their own, since scripts can read the recorded one."""
    simulation, viewer, pace = player.session.simulation, Pace(), Pace()
    clock = Clock(pace, time.perf_counter())
    while not (player.is_over or window.closed):
        start = time.perf_counter()
        steps = sum(_obey(event.name, viewer) for event in window.poll() if isinstance(event, Key) and event.down)
        pace.paused, pace.speed = viewer.paused, viewer.speed * simulation.pace.speed
        for _ in range(steps + (int(not pace.paused) if fast else clock.advance(start))):
            player.advance()
            if player.is_over or time.perf_counter() - start > TICKS_BUDGET:
                break
        window.play(simulation.devices.take_cues())
        simulation.sight = window.sight()
        if pace.paused or not simulation.awaits_first_tick():
            with simulation.profiler.drawing:
                window.draw(simulation.frame() if fast else player.session.frame(clock.blend))
        if pace.paused or not fast:
            time.sleep(max(start + SHORTEST_FRAME - time.perf_counter(), 0))


def _obey(key: str, viewer: Pace) -> bool:
    """Gives whether the key asks for one tick."""
    viewer.paused = key == "right" or viewer.paused != (key == "space")
    viewer.speed = min(max(viewer.speed * _SPEEDS.get(key, 1), 1 / 16), 64)
    return key == "right"


def _verdict(player: Player, recording: Reader, name: str) -> str:
    flaw = (
        f"{name} {recording.flaw}, and was played as far as it goes. " if recording.flaw and not recording.next else ""
    )
    first = next(iter(player.differences.values()), None)
    outcome = "as recorded" if first is None else f"the first that differs is tick {first}"
    return f"{flaw}{counted(player.ticks, 'tick')} replayed: {outcome}."
