"""Times 5,000 spinning sprites in a window, in moonbox and in LÖVE, and counts them in the pixels on the screen."""

import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ImageGrab

from figures import BenchmarkError
from xvfb import Server, xvfb

HERE = Path(__file__).resolve().parent

# As in scenes/draw.lua.
SPRITES, COLUMNS = 5000, 100
LEFT, BOTTOM, ACROSS, UP = 46, 17, 12, 14
TURN = 2 / 60  # radians a tick
HALVES = ((255, 120, 40), (40, 200, 255))  # the colours of spinner.png's right and left
BACKGROUND = (30, 35, 48)

LONGEST_RUN = 300  # seconds
LONGEST_WAIT = 2  # seconds, for the last frame to reach the screen


def run_moonbox(frames: int) -> tuple[float, int]:
    """Milliseconds a frame, and how many sprites were found. Raises BenchmarkError."""
    scene = str(HERE / "scenes" / "draw.lua")
    return time_frames([sys.executable, "-m", "moonbox", "run", scene, "--fast", "--arg", f"frames={frames}"], frames)


def run_love(frames: int) -> tuple[float, int]:
    return time_frames(["love", str(HERE / "love_draw"), str(frames)], frames)


def time_frames(command: list[str], frames: int) -> tuple[float, int]:
    """The command says "start" as its second tick begins, and "end" `frames` ticks later. That tick is its last."""
    with (
        xvfb() as server,
        tempfile.TemporaryFile("w+") as said,
        subprocess.Popen(
            command, env=server.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=said, text=True
        ) as engine,
    ):
        alarm = threading.Timer(LONGEST_RUN, engine.kill)
        alarm.start()
        try:
            start, end = (time_at(word, engine, said) for word in ("start", "end"))
            return (end - start) * 1000 / frames, count_once_shown(server, frames + 2)
        finally:
            alarm.cancel()
            engine.terminate()


def time_at(word: str, engine: subprocess.Popen[str], said: IO[str]) -> float:
    assert engine.stdout
    if f"{word}\n" not in engine.stdout:
        said.seek(0)
        raise BenchmarkError(f"The engine exited with status {engine.wait()}.\n{said.read().strip()}")
    return time.perf_counter()


def count_once_shown(server: Server, ticks: int) -> int:
    deadline = time.monotonic() + LONGEST_WAIT
    while (found := count(np.asarray(ImageGrab.grab(xdisplay=server.display)), ticks)) < SPRITES:
        if time.monotonic() > deadline:
            break
        time.sleep(0.05)
    return found


def count(screen: NDArray[np.uint8], ticks: int) -> int:
    """How many sprites have both their halves, at their full size and turned as far as `ticks` ticks turn them."""
    index = np.arange(SPRITES)[:, None, None]
    dx, dy = np.meshgrid(np.arange(-6, 6), np.arange(-6, 6))
    cells = screen[::-1][BOTTOM + index // COLUMNS * UP + dy, LEFT + index % COLUMNS * ACROSS + dx, :3]
    # Each pixel is some of each half's colour over the background.
    shares = (cells - np.array(BACKGROUND)) @ np.linalg.pinv(np.subtract(HALVES, BACKGROUND))
    areas = shares.sum(axis=(1, 2))
    pointing = ((shares[..., 0] - shares[..., 1]) * (dx + 0.5 + (dy + 0.5) * 1j)).sum(axis=(1, 2))
    error = np.angle(pointing * np.exp(-1j * (index.ravel() + ticks * TURN)))
    return int(((np.abs(areas - 32) < 6).all(axis=1) & (np.abs(error) < 0.2)).sum())
