"""Where a project's files are, and their text. Scripts know a file by its name: its path from the project folder."""

import codecs
import contextlib
import difflib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from moonbox.core.errors import Refusal

BUILT_IN = "<moonbox>/"  # begins the name of a file that comes with moonbox; sources.lua has it too
LARGEST_DATA = 16 << 20  # bytes
ASSETS = {  # that a script can load, or a map or a sheet can name
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tga", ".tif", ".tiff", ".json"),
    *(".wav", ".ogg", ".oga", ".mp3", ".flac", ".ttf", ".otf", ".ttc"),
    *(".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj", ".xml", ".ldtk", ".ldtkl"),
}

_PACKAGE = Path(__file__).resolve().parents[1]
IS_INSTALLED = (_PACKAGE / "bundled").is_dir()  # from a wheel, and not run in a checkout
HOME = _PACKAGE / "bundled" if IS_INSTALLED else _PACKAGE.parents[1]
DEMO = HOME / "scripts" / "main.lua"

_IS_BUILT_IN = re.compile(
    r"entities/(Entity|Body|Tilemap|Player|PlayerClient|Physics_(Rectangle|Circle|Polygon|Chain|Compound|Character)"
    r"|components/\w*Component|joints/\w*Joint)\.lua"
)
_is_file = os.path.isfile  # Path.is_file raises for a name that is too long
_is_folder = os.path.isdir
_MOST_FOLDERS = 300  # to watch on the chance; those of files in use are watched however many there are


class Project:
    def __init__(self, target: str | os.PathLike[str] | None) -> None:
        """`target` is a scene, a project folder, or None for the current folder with no scene."""
        path = Path(os.path.abspath(target or "."))  # noqa: PTH100 - a linked scene belongs where its link is
        scene: Path | None
        if path.is_dir():
            scenes = [path / "scripts" / "main.lua", path / "main.lua"] if target is not None else []
            scene = next(filter(Path.is_file, scenes), None)
        elif path.is_file() and path.suffix.lower() == ".json":
            raise FileNotFoundError(f"{target} is no scene. To start from a save, run: moonbox run --load {target}")
        elif path.is_file():
            scene = path
        else:
            raise FileNotFoundError(f"There is no scene or folder {target}.{_suggest(path.name, [path.parent])}")
        folder = scene.parent if scene else path
        root = folder.parent if scene and folder.name == "scripts" else folder
        self.scene = scene.relative_to(root).as_posix() if scene else None
        self.root = root.resolve()
        self._home = self.root if (self.root / "host" / "moonbox" / "lua").is_dir() else HOME

    @property
    def title(self) -> str:
        return f"{self.root.name}/{self.scene}" if self.root != self._home else str(self.scene)

    def built_in_classes(self) -> list[str]:
        return [BUILT_IN + name for name in _lua_files(self._home, "entities") if _IS_BUILT_IN.fullmatch(name)]

    def classes(self) -> list[str]:
        """In a checkout: the examples, and whatever else someone has put beside the built-in classes."""
        names = _lua_files(self.root, "entities")
        return [name for name in names if not (self.root == self._home and _IS_BUILT_IN.fullmatch(name))]

    def scripts(self) -> list[str]:
        """All of the project's Lua files, without those of other projects inside it."""
        found = [path for path in self.root.glob("*.lua") if _is_file(path) and path.name[0] not in ".#~"]
        names = {*self.classes(), *(path.name for path in found)}
        for folder in _subfolders(self.root):
            is_ours = folder.name in ("scripts", "tests") or not (self.root == self._home or _holds_project(folder))
            names.update(_lua_files(self.root, folder.name) if is_ours and folder.name != "entities" else [])
        return sorted(names)

    def path(self, name: str) -> Path:
        return self._home / name.removeprefix(BUILT_IN) if name.startswith(BUILT_IN) else self.root / name

    def folders(self) -> set[Path]:
        """The project's own folder, and those where a new file matters or may mend an error. Hidden ones are not."""
        found = {self.root}
        for top in (self._home / "entities", *_subfolders(self.root)):
            for folder, children, _ in os.walk(top):
                children[:] = [child.name for child in _subfolders(Path(folder))] if len(found) < _MOST_FOLDERS else []
                found.add(Path(folder))
        return found

    def read_script(self, name: str) -> bytes:
        try:
            return _as_lua(self.path(name).read_bytes())
        except OSError as error:
            raise Refusal(f"The file cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise Refusal("The file is not text, or is damaged UTF-16. Save it as UTF-8.") from None

    def find_module(self, module: str) -> str:
        stem = module.replace(".", "/").replace("\\", "/")
        for name in (f"{stem}.lua", f"{stem}/init.lua"):
            if found := self._inside(name):
                return found
        if module.endswith(".lua"):
            raise Refusal(f'takes a name with no ending: require "{module.removesuffix(".lua")}".')
        hint = _suggest(f"{PurePosixPath(stem).name}.lua", self._folders([str(PurePosixPath(stem).parent)]))
        raise Refusal(f'"{module}" found no {stem}.lua in the project folder.{hint}')

    def find_scene(self, path: str) -> str:
        name = path.replace("\\", "/").removesuffix(".lua") + ".lua"
        if found := self._inside(name) or self._inside(f"scripts/{name}"):
            return found
        hint = _suggest(PurePosixPath(name).name, self._folders([".", "scripts"]))
        raise Refusal(f'found no scene "{path}" in the project or its scripts/.{hint}')

    def is_name(self, name: str) -> bool:
        """Whether a project's script could have this name."""
        return name in self.classes() or name == self.scene or (name.endswith(".lua") and bool(self.confined(name)))

    def find_asset(self, path: str, folder: str, callers: Iterable[str]) -> str:
        """Looks beside the calling files, in the project and its `folder`, and in moonbox's own `folder`."""
        wanted = PurePosixPath(path.replace("\\", "/"))
        places = [*(str(PurePosixPath(caller).parent) for caller in callers), ".", folder]
        for place in places:
            if found := self._inside(f"{place}/{wanted}" if not wanted.is_absolute() else str(wanted)):
                return found
        bundled = self._home / "scripts" / folder
        if str(wanted.parent) in (".", folder) and _is_file(bundled / wanted.name):
            return f"{BUILT_IN}scripts/{folder}/{wanted.name}"
        if wanted.is_absolute() or ".." in wanted.parts:
            raise Refusal(f'found no "{path}" inside the project, and reads nothing outside it. Put it in {folder}/.')
        hint = _suggest(wanted.name, [*self._folders(f"{place}/{wanted.parent}" for place in places), bundled])
        raise Refusal(f'found no "{path}" beside the script, in the project or in {folder}/.{hint}')

    def find_data(self, path: str) -> str:
        """The name of a file that a script may read as data."""
        with self._reading(path) as found:
            if found.is_dir():
                raise Refusal(f'needs a file, and "{path}" is a folder. Files.List gives what is in it.')
            if not found.is_file():
                raise Refusal(f'found no file "{path}" in the project.{_suggest(found.name, [found.parent])}')
            if found.stat().st_size > LARGEST_DATA:
                raise Refusal(f'reads at most {LARGEST_DATA >> 20} MiB, and "{path}" is larger. Split it up.')
            return found.relative_to(self.root).as_posix()

    def kind_of(self, path: str) -> str:
        """Gives "file" or "folder"; or "", if the project has neither there."""
        found = self.confined(path.replace("\\", "/"))
        return "" if not found else "file" if _is_file(found) else "folder" if _is_folder(found) else ""

    def listing(self, path: str) -> str:
        """The names in a folder, with a slash between each two. It leaves out hidden ones, and editors' backups."""
        with self._reading(path) as folder:
            if not folder.is_dir():
                raise Refusal(f'found no folder "{path}" in the project.')
            shown = (each for each in folder.iterdir() if each.name[0] not in ".#" and not each.name.endswith("~"))
            return "/".join(sorted(each.name for each in shown if self.kind_of(str(each))))

    @contextlib.contextmanager
    def _reading(self, path: str) -> Iterator[Path]:
        if not (found := self.confined(path.replace("\\", "/"))):
            raise Refusal(f'reads nothing outside the project, and "{path}" is not inside it. Copy it there.')
        try:
            yield found
        except OSError as error:
            raise Refusal(f'cannot read "{path}": {str(error.strerror).lower()}.') from None

    def _inside(self, name: str) -> str | None:
        path = self.confined(name)
        return path.relative_to(self.root).as_posix() if path and _is_file(path) else None

    def _folders(self, names: Iterable[str]) -> Iterator[Path]:
        return filter(None, map(self.confined, names))

    def confined(self, name: str) -> Path | None:
        """Where a name leads, if that is inside the project."""
        try:
            path = (self.root / name).resolve()
        except (OSError, RuntimeError, ValueError):  # a loop of links, or a NUL in the name
            return None
        return path if path.is_relative_to(self.root) else None


def stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, ...]]:
    """For each file that is there, something that differs once it has been written."""
    found: dict[Path, tuple[int, ...]] = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.stat()
            found[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return found


def _holds_project(folder: Path) -> bool:
    return any(folder.glob("**/scripts/main.lua")) or any(folder.glob("**/entities/*.lua"))


def _subfolders(folder: Path) -> list[Path]:
    """Without hidden ones and Python environments, which are large and hold nothing of a game's."""
    try:
        children = [path for path in folder.iterdir() if path.name[0] not in "._" and path.name != "node_modules"]
        return sorted(path for path in children if path.is_dir() and not (path / "pyvenv.cfg").exists())
    except OSError:
        return []


def _lua_files(root: Path, folder: str) -> list[str]:
    """Leaves out hidden files, and editors' swap and backup files."""
    found = []
    for place, children, names in os.walk(root / folder):
        children[:] = [child for child in children if child[0] not in ".#~"]
        start = Path(place).relative_to(root).as_posix()
        scripts = (name for name in names if name.endswith(".lua") and name[0] not in ".#~")
        found += [f"{start}/{name}" for name in scripts if _is_file(f"{place}/{name}")]
    return sorted(found)


def _as_lua(data: bytes) -> bytes:
    """A script as editors save it, as UTF-8 with plain line ends. Bytes of other encodings pass as they are."""
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        data = data.decode(encoding).encode()
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return b"--" + data if data.startswith(b"#!") else data


def _suggest(name: str, folders: Iterable[Path]) -> str:
    names: dict[str, str] = {}
    for folder in folders:
        try:
            names |= {path.name.lower(): path.name for path in folder.iterdir() if path.is_file()}
        except OSError:
            continue
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.7)
    return f" Did you mean {names[nearest[0]]}?" if nearest else ""
