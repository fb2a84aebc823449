"""Fixtures for tests that draw. Each skips, saying what to install, on a machine that can't."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from moonbox import render
from moonbox.core.frame import PIECE, Camera, Frame

OPEN_A_WINDOW = """
from moonbox import render
try:
    render.Window("probe", vsync=False).close()
except render.RenderError as error:
    print(error)
"""


@pytest.fixture(scope="session")
def gl():
    """Offscreen rendering works in this process."""
    try:
        render.capture(Frame(np.zeros(0, PIECE), np.zeros((0, 3)), {}, Camera()))
    except render.RenderError as error:
        skip_if_gl_is_missing(str(error))


@pytest.fixture(scope="session")
def xvfb():
    """The DISPLAY of a private X server. Give it to subprocesses only: Xlib ends a process whose server stops."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Window tests need Xvfb and xdotool; on Debian or Ubuntu: sudo apt install xvfb xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2560x1440x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb is installed, but did not start"
            display = f":{number}"
            problem = subprocess.check_output(
                [sys.executable, "-c", OPEN_A_WINDOW], env={**os.environ, "DISPLAY": display}, text=True, timeout=60
            )
            if problem:
                skip_if_gl_is_missing(problem.strip())
            yield display
        finally:
            server.terminate()


def skip_if_gl_is_missing(message):
    assert "needs OpenGL" in message, message
    pytest.skip(message)
