"""The REPL on a pipe or a file: no prompts."""

from moonbox.repl.lines import Lines
from moonbox.script import is_incomplete


def read(lines: Lines) -> None:
    """Runs standard input to its end."""
    entry = ""
    # Unbuffered, since Python cannot shut down while a thread waits inside a buffered read.
    with open(0, "rb", buffering=0, closefd=False) as stdin:
        for line in stdin:
            entry += line.decode("utf-8-sig", errors="replace")
            if not is_incomplete(entry):
                lines.submit(entry).result()
                entry = ""
    if entry:
        lines.submit(entry.rstrip()).result()
