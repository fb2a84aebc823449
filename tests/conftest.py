import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin at the start of every process
pytest.register_assert_rewrite("support")

from support.display import gl, xvfb  # noqa: E402, F401
from support.game import Game  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch):
    """Keeps the REPL's history, attach's files and Storage from the user's own. tmp_path would be too long."""
    with tempfile.TemporaryDirectory(prefix="moonbox-test-") as folder:
        monkeypatch.setenv("XDG_STATE_HOME", f"{folder}/state")
        monkeypatch.setenv("MOONBOX_RUN_DIR", f"{folder}/run")
        monkeypatch.setenv("MOONBOX_DATA_DIR", f"{folder}/data")
        yield Path(folder)


@pytest.fixture
def game(tmp_path):
    made = Game(tmp_path / "jeu d'été")
    yield made
    made.close()


@pytest.fixture
def lua(game):
    """Runs Lua in the game's world. An error in any hook fails the test too."""

    def run(code):
        box = game.open()
        result = box.eval(code)
        assert box.errors == []
        return result

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may skip no test: {report.longrepr}"
    return report
