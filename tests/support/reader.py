"""Does what a reader of the manual would, block by block. docs/architecture.md lists the blocks and notes."""

import ast
import contextlib
import io
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from moonbox import Sandbox
from moonbox.cli import arguments
from support.game import MOONBOX, ROOT, environment

LANGUAGES = ("lua", "diff", "repl", "sh", "python", "json", "text")
NOTES = {"given", "then", "live", "beside", "fails", "not run"}
TICKS = 300  # that pass after a block, and are enough for a pile to settle
END = "-- end of the answer --"
FILE_NAME = re.compile(r"-- ([\w/]+\.lua)\n")


def assert_shows(printed, shown):
    """In what a page shows, … stands for any text."""
    pattern = ".*".join(map(re.escape, shown.strip().split("…")))
    printed = re.sub(r" +$", "", printed.strip(), flags=re.MULTILINE)
    assert re.fullmatch(pattern, printed, re.DOTALL), f"the page shows\n{shown}\nbut moonbox printed\n{printed}"


def moonbox_calls(script):
    """The words after `moonbox` in each command of a shell script."""
    for line in script.replace("\\\n", "").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        for command in re.split(r"\0[|&;<>]+\0", "\0".join(words)):
            program, *rest = command.split("\0")
            if Path(program).name == "moonbox":
                yield rest


def check_unrun(block):
    assert block.notes["not run"], "say why it is not run"
    match block.language:
        case "sh":
            subprocess.run(["sh", "-n"], input=block.code, text=True, check=True)
            for words in moonbox_calls(block.code):
                try:
                    arguments.parse(words)
                except SystemExit as refusal:
                    assert not refusal.code, f"moonbox does not take {words}"
            for target in re.findall(r"^make (\w+)", block.code, re.MULTILINE):
                assert f"\n{target}:" in (ROOT / "Makefile").read_text(encoding="utf-8"), f"no make {target}"
        case "python":
            ast.parse(block.code)
        case "lua":
            with Sandbox() as box:
                box.eval(f"assert(load([=====[{block.code}]=====]))")
        case _:
            raise AssertionError(f"nothing can check a {block.language} block")


class Live:
    """A moonbox beside the reader. It is paused, so that time passes alike on every machine."""

    def __init__(self, words, folder):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [*MOONBOX, *words, *["--headless"] * (words[0] != "repl")]
        self._process = subprocess.Popen(command, cwd=folder, env=environment(), encoding="utf-8", **streams)
        self.greeting = self.ask(":pause")

    def ask(self, entry):
        print(entry, f'print("{END}")', sep="\n", file=self._process.stdin, flush=True)
        lines = []
        while (line := self._process.stdout.readline()) != f"{END}\n":
            assert line, f"moonbox ended, after printing\n{''.join(lines)}"
            lines.append(line)
        return "".join(lines)

    def wait(self):
        return self.ask(f":step {TICKS}")

    def report(self):
        """What the next reload says. It is the file watcher that starts it."""
        return self._process.stdout.readline() + self.wait()

    def close(self):
        with self._process:
            self._process.kill()


class Reader(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._live = None
        self._saved = set()
        self._printed = ""
        self._must_show = False
        self._has_run_tests = False
        self._bin = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (self._bin / "moonbox").write_text(f'#!/bin/sh\nexec {shlex.join(MOONBOX)} "$@"\n')
        (self._bin / "moonbox").chmod(0o755)

    def read(self, blocks, page):
        for block in blocks:
            try:
                self._follow(block)
            except Exception as error:
                error.add_note(f"in the block at {page}:{block.line}")
                raise
        self._check_shown()
        for path in self._saved:
            self._try_file(path)

    def _try_file(self, path):
        """A file may be shown with no command after it, and a command with no window draws nothing."""
        folder = next((folder for folder in path.parents[:2] if folder.name in ("entities", "tests")), None)
        if not folder:
            play(path)
        elif folder.name == "entities":
            play(folder.parent)
        else:
            assert self._has_run_tests, f"no moonbox test runs {path.name}"

    def _follow(self, block):
        assert block.notes.keys() <= NOTES, f"a note is one of {sorted(NOTES)}"
        if block.language == "output":
            assert_shows(self._printed, block.code)
            self._must_show = False
            return
        self._check_shown()
        if "not run" in block.notes:
            check_unrun(block)
            return
        assert block.language in LANGUAGES, f"a block is output or one of {LANGUAGES}"
        self._printed = getattr(self, f"_{block.language}")(block) or ""

    def _check_shown(self):
        assert not self._must_show, f"an output block must show what the block before printed:\n{self._printed}"

    def _text(self, block):
        assert not re.search(r"^(\$|lua>|moonbox) ", block.code, re.MULTILINE), "this is code: call it sh or repl"

    def _json(self, block):
        json.loads(block.code)

    def _lua(self, block):
        if named := FILE_NAME.match(block.code):
            return self._save(named[1], block.code, block)
        with fresh_project(f"{block.notes.get('given', '')}\n{block.code}") as folder:
            return play(folder, block.notes.get("then", ""))

    def _diff(self, block):
        heading, *lines = block.code.splitlines(keepends=True)
        name = heading.removeprefix("--- ").strip()
        old, new = ("".join(line[1:] or "\n" for line in lines if line[0] != other) for other in "+-")
        text = (self.folder / name).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{name} must have these lines once:\n{old}"
        return self._save(name, text.replace(old, new), block)

    def _save(self, name, text, block):
        (self._bin / "draft").write_text(text, encoding="utf-8")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._bin / "draft").replace(self.folder / name)
        self._saved.add(self.folder / name)
        if not self._live:
            return None
        self._must_show = True
        printed = self._live.report()
        if "then" in block.notes:
            printed += self._live.ask(block.notes["then"]) + self._live.wait()
        return printed

    def _repl(self, block):
        with contextlib.ExitStack() as stack:
            live = self._live
            if not live:
                live = Live(["run"], stack.enter_context(fresh_project(block.notes.get("given", ""))))
                stack.callback(live.close)
            lead, *exchanges = re.split(r"^lua> ", block.code, flags=re.MULTILINE)
            assert not lead, "a repl block begins with lua>"
            for exchange in exchanges:
                entry, _, shown = exchange.partition("\n")
                if entry == ":quit":
                    self._live = live.close()
                else:
                    assert_shows(live.ask(entry) + live.wait(), shown)

    def _sh(self, block):
        self._has_run_tests |= "moonbox test" in block.code
        if "live" in block.notes:
            [words] = moonbox_calls(block.code)
            self._live = Live(words, self.folder)
            self.callback(self._live.close)
            printed = self._live.greeting + self._live.wait()
            self._must_show = bool(printed)
            return printed
        with contextlib.ExitStack() as stack:
            for words in moonbox_calls(block.notes.get("beside", "")):
                stack.callback(Live(words, self.folder).close)
            return self._shell(f"{block.notes.get('given', '')}\n{block.code}", 1 if "fails" in block.notes else 0)

    def _shell(self, script, status):
        """With no display, a command that would open a window runs for 300 ticks."""
        variables = environment()
        variables["PATH"] = f"{self._bin}:{variables['PATH']}"
        script = f"trap 'pwd > {self._bin}/folder' EXIT\n{script}"
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["sh", "-ec", script], cwd=self.folder, env=variables, encoding="utf-8", **streams)
        assert done.returncode == status, f"it exited with {done.returncode}:\n{done.stdout}"
        self.folder = Path((self._bin / "folder").read_text(encoding="utf-8").rstrip("\n"))
        return done.stdout

    def _python(self, block):
        with contextlib.chdir(self.folder), quiet() as printed:
            exec(f"{block.notes.get('given', '')}\n{block.code}", {})
        return printed.getvalue()


def play(scene, then=""):
    with quiet() as printed, Sandbox(scene) as box:
        box.step(TICKS)
        box.eval(then)
        box._simulation.frame()  # runs the Draw hooks, and needs no GL
        assert not box.errors, box.errors
    return printed.getvalue()


@contextlib.contextmanager
def fresh_project(scene):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.lua").write_text(scene, encoding="utf-8")
        yield Path(folder)


@contextlib.contextmanager
def quiet():
    """Gives what is printed inside. A warning fails the example, as an error does."""
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(io.StringIO()) as warned:
        yield printed
    assert not warned.getvalue(), warned.getvalue()
