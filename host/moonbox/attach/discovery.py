"""How running sandboxes are found. Each leaves a file with its address and secrets, in a folder that only its user
can enter. The address is a Unix socket in that folder, or else a port of the loopback interface."""

import contextlib
import dataclasses
import json
import os
import secrets
import socket
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from moonbox.core.errors import Refusal
from moonbox.project.paths import Project

_LOOPBACK = "127.0.0.1"
_LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 103
_CONNECT_SECONDS = 4.0  # Windows takes 2 to refuse a port that nobody listens on
_SHARED_FOLDER = Path("/tmp")
_UNIX: int | None = getattr(socket, "AF_UNIX", None)


@dataclasses.dataclass(frozen=True)
class Endpoint:
    pid: int
    root: str  # the project's folder
    title: str
    started_in: str
    started_at: float
    address: str | int  # a socket's path, or a port
    key: str  # a client sends this first
    proof: str  # and the sandbox answers with this, which a stranger on a dead sandbox's port cannot

    def connect(self) -> socket.socket:
        is_path = isinstance(self.address, str)
        connection = socket.socket(_UNIX if is_path and _UNIX else socket.AF_INET)
        connection.settimeout(_CONNECT_SECONDS)
        try:
            connection.connect(str(self.address) if is_path else (_LOOPBACK, self.address))
        except OSError:
            connection.close()
            raise
        return connection


@contextlib.contextmanager
def listening(project: Project) -> Iterator[tuple[socket.socket, Endpoint]]:
    """Raises Refusal or OSError."""
    running()  # for its sweeping
    stem = _folder() / f"{os.getpid()}-{secrets.token_hex(4)}"
    draft, path = stem.with_suffix(".draft"), stem.with_suffix(".json")
    try:
        with _listener(stem.with_suffix(".sock")) as listener:
            address = listener.getsockname()[1] if listener.family == socket.AF_INET else listener.getsockname()
            key, proof = secrets.token_hex(), secrets.token_hex()
            here = str(Path.cwd().resolve())
            endpoint = Endpoint(os.getpid(), str(project.root), project.title, here, time.time(), address, key, proof)
            draft.touch(0o600)
            draft.write_text(json.dumps(dataclasses.asdict(endpoint)), encoding="ascii")
            draft.replace(path)
            yield listener, endpoint
    finally:
        _discard(path)


def running() -> list[Endpoint]:
    """This user's sandboxes, oldest first. Sweeps away what dead ones left. Raises Refusal or OSError."""
    endpoints = []
    for path in _folder().glob("*.json"):
        try:
            endpoint = Endpoint(**json.loads(path.read_bytes()))
            with contextlib.suppress(TimeoutError, BlockingIOError):  # it lives, but is stopped or busy
                endpoint.connect().close()
        except (ConnectionRefusedError, FileNotFoundError):
            _discard(path)
        except (OSError, OverflowError, TypeError, ValueError):
            continue  # not a file that this version wrote
        else:
            endpoints.append(endpoint)
    return sorted(endpoints, key=lambda endpoint: endpoint.started_at)


def _listener(path: Path) -> socket.socket:
    if _UNIX and len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        with contextlib.suppress(OSError):  # not every file system holds sockets
            listener = socket.create_server(str(path), family=_UNIX)
            path.chmod(0o600)
            return listener
    return socket.create_server((_LOOPBACK, 0))


def _discard(endpoint_path: Path) -> None:
    for ending in (".json", ".sock", ".draft"):
        with contextlib.suppress(OSError):
            endpoint_path.with_suffix(ending).unlink()


def _usual_folder() -> Path:
    """By choice not under TMPDIR or XDG_RUNTIME_DIR, which a terminal and an editor may see differently."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home()) / "moonbox" / "running"  # private, as a profile is
    shared = _SHARED_FOLDER if os.access(_SHARED_FOLDER, os.W_OK) else Path(tempfile.gettempdir())
    return shared / f"moonbox-{os.getuid()}"


def _folder() -> Path:
    folder = Path(os.environ.get("MOONBOX_RUN_DIR") or _usual_folder()).absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise Refusal(f"{folder} is not a folder of yours alone. Remove it, or name another in MOONBOX_RUN_DIR.")
    return folder
