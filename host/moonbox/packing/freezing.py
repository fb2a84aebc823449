"""Makes the program with PyInstaller. It runs as a process of its own, with the arguments of `freeze`."""

import importlib.util
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from moonbox.packing import contents, licences

_START = """import os, sys
from moonbox.cli.main import main
sys.exit(main(packed_scene=os.path.join(sys._MEIPASS, "game", {name!r}, {scene!r})))
"""

# All that `play` imports is carried, however deep in a function, but for these.
_FOR_TOOLS = "imgui_bundle tree_sitter tree_sitter_lua prompt_toolkit pygments watchfiles websockets tqdm distributed"
_OPTIONAL = """IPython matplotlib pandas scipy psutil yaml charset_normalizer threadpoolctl pytest setuptools
    pkg_resources pycparser pyglet.media pyglet.experimental PIL.ImageQt PIL.ImageTk numpy.f2py numpy.testing"""
_STANDARD = "tkinter readline curses sqlite3 ssl _ssl _hashlib _bz2 _lzma _uuid pydoc_data doctest pdb unittest"
LEFT_OUT = tuple(f"{_FOR_TOOLS} {_OPTIONAL} {_STANDARD}".split())

# The player's graphics driver and C library need the player's own copies of these, which may be newer.
_SYSTEM = re.compile(r"lib(stdc\+\+|gcc_s|mvec|z|X\w*|xcb|E?GL\w*|asound|fontconfig|freetype)\.so")
_UNUSED = re.compile(r"lupa[./\\]lua(?!54)|moonbox-.*dist-info")  # other Luas, and the path of the author's install


def freeze(work: Path, name: str, scene: str) -> None:
    """What the spec file does."""
    from PyInstaller.building.api import COLLECT, EXE, PYZ
    from PyInstaller.building.build_main import Analysis

    (work / "start.py").write_text(_START.format(name=name, scene=scene), encoding="utf-8")
    found = Analysis(
        [str(work / "start.py")],
        datas=[(str(path), folder) for path, folder in contents.engine_files()],
        hiddenimports=["moonbox.cli.play", "lupa.lua54", "_cffi_backend", *_modules("pyglet")],
        excludes=list(LEFT_OUT),
    )
    binaries = [each for each in found.binaries if not (_SYSTEM.match(each[0]) or _UNUSED.match(each[0]))]
    datas = [each for each in found.datas if not _UNUSED.match(each[0])]
    options = [("X utf8", None, "OPTION")]  # an empty environment has no locale
    program = EXE(
        PYZ(found.pure), found.scripts, options, exclude_binaries=True, name=name, console=sys.platform != "win32"
    )
    COLLECT(program, binaries, datas, name="frozen", upx=False)
    carried = [Path(source) for _, source, kind in (*found.pure, *binaries, *datas) if source and kind != "SYMLINK"]
    (work / "frozen" / "LICENSES.txt").write_text(licences.text(carried), encoding="utf-8")


def _modules(package: str) -> Iterator[str]:
    """All of one that imports its own by name. They are listed from its files, since some need a display to load."""
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    top = Path(spec.origin).parent
    for path in top.rglob("*.py"):
        module = ".".join(path.relative_to(top.parent).with_suffix("").parts).removesuffix(".__init__")
        if not module.startswith(LEFT_OUT):
            yield module


if __name__ == "__main__":
    from PyInstaller.__main__ import run

    work, game = Path(sys.argv[1]), sys.argv[2:]
    spec = f"import pathlib\nfrom moonbox.packing.freezing import freeze\nfreeze(pathlib.Path(SPECPATH), *{game!r})\n"
    (work / "game.spec").write_text(spec, encoding="utf-8")
    run([str(work / "game.spec"), "--distpath", str(work), "--workpath", str(work / "build"), "--noconfirm"])
