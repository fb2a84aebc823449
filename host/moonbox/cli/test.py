"""`moonbox test`."""

import contextlib
import sys
import textwrap
import time
from argparse import Namespace
from pathlib import Path

from moonbox.project.paths import ASSETS, stamps
from moonbox.repl.screen import RED, Screen, has_color, one_line, safe
from moonbox.sim.simulation import to_stderr, to_stdout
from moonbox.testing import junit
from moonbox.testing.suite import PATTERN, Outcome, Suite

_POLL = 0.2  # seconds
_WATCHED = {".lua", *ASSETS}
_LAST_LINES = 40  # of a failed test's output


def test(options: Namespace) -> bool:
    """Gives whether there were tests and all passed. With --watch, only Ctrl-C ends it. Raises Refusal."""
    suite = Suite(options)
    while options.watch:
        before = _stamps(suite, options.junit)
        _run(suite, options)
        to_stderr("Watching for changes. Ctrl-C ends this.")
        while _stamps(suite, options.junit) == before:
            time.sleep(_POLL)
        time.sleep(_POLL)  # for the rest of a burst of saves
        to_stdout("")
    return _run(suite, options)


def _run(suite: Suite, options: Namespace) -> bool:
    outcomes = []
    for outcome in suite.run():
        outcomes.append(outcome)
        to_stdout(_report(outcome, options.verbose))
    if options.junit:
        junit.write(options.junit, outcomes)
    if not outcomes:
        to_stderr(safe(f"moonbox: no tests found. {_why_none(suite, options.k)}"))
        return False
    failed = sum(bool(outcome.failures) for outcome in outcomes)
    left_out = f", {suite.left_out} left out by -k" if suite.left_out else ""
    to_stdout(f"{len(outcomes) - failed} passed, {failed} failed{left_out}")
    return not failed


def _report(outcome: Outcome, verbose: bool) -> str:
    mark = Screen(color=has_color(sys.stdout)).paint("FAIL", RED) if outcome.failures else "ok  "
    output = outcome.output if verbose else outcome.output[-_LAST_LINES:] if outcome.failures else []
    details = [*outcome.failures, *(f"printed: {line}" for line in output)]
    return "\n".join([f"{mark} {one_line(outcome.title)}", *(textwrap.indent(safe(text), " " * 5) for text in details)])


def _why_none(suite: Suite, wanted: str) -> str:
    if suite.left_out:
        return f'None of the {suite.left_out} has "{wanted}" in its name or its file\'s.'
    if files := suite.files():
        return f'Nothing in {", ".join(files)} calls test("name", function() ... end).'
    return f"No file in {suite.place} is named {PATTERN}."


def _stamps(suite: Suite, results: Path | None) -> object:
    paths = {suite.project.path(name) for name in suite.files()}
    for folder in suite.project.folders():
        with contextlib.suppress(OSError):
            files = (path for path in folder.iterdir() if path.name[0] not in ".#")
            paths |= {path for path in files if path.suffix.lower() in _WATCHED}
    return stamps(paths - {results.resolve()} if results else paths)
