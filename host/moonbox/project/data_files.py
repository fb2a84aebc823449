"""A project's files as data, for `Files`: each answer is bytes, or a Refusal."""

import json
from collections.abc import Callable

from moonbox.core.errors import Refusal
from moonbox.project.paths import Project

_LONGEST_INTEGER = 19  # digits


def _read(project: Project, path: str) -> bytes:
    try:
        return project.path(project.find_data(path)).read_bytes()
    except OSError as error:
        raise Refusal(f'cannot read "{path}": {str(error.strerror).lower()}.') from None


QUESTIONS: dict[str, Callable[[Project, str], bytes]] = {
    "read": _read,
    "exists": lambda project, path: project.kind_of(path).encode(),
    "list": lambda project, path: project.listing(path).encode(errors="surrogateescape"),
}


def answer(project: Project, question: str, path: str) -> bytes | str:
    """The answer to one of QUESTIONS, or the reason for a refusal."""
    try:
        return QUESTIONS[question](project, path)
    except Refusal as refusal:
        return str(refusal)


def parse_json(data: bytes, name: str) -> object:
    try:
        return json.loads(data, parse_int=_integer)
    except json.JSONDecodeError as error:
        is_cut_off = not error.doc[error.pos :].strip()
        problem = "it ends too soon" if is_cut_off else error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        raise Refusal(
            f"{name}:{error.lineno}: {problem} at column {error.colno}. JSON has double quotes, no comments, and "
            "commas only between items."
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{name}:{line}: this is not UTF-8. Save the file as UTF-8.") from None


def _integer(digits: str) -> int | float:
    """One that Lua cannot hold is a float, as it is in a script."""
    return int(digits) if len(digits.lstrip("-")) <= _LONGEST_INTEGER and abs(int(digits)) < 2**63 else float(digits)
