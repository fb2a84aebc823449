"""Compiles the kernel. It imports only the standard library, since the package's build runs it too.

`python -P build.py FILE [FLAG ...]` makes a copy with more flags, which MOONBOX_KERNEL=FILE then loads.
"""

import contextlib
import hashlib
import importlib.util
import os
import runpy
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

KERNEL = Path(__file__).parent / "kernel"
_LAYOUTS = Path(__file__).parents[1] / "core" / "layouts.py"
_SUFFIX = ".dll" if sys.platform == "win32" else ".so"

# Fused multiply-adds would make results differ from one compiler to the next.
_FLAGS = ["-std=gnu11", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-fPIC", "-shared"]

# A compiler can be there without its headers, and an old MinGW lacks timespec_get. Zig crashes as it links a library
# for macOS that exports nothing.
_PROBE = """#include <time.h>
__attribute__((visibility("default"))) int probe(struct timespec *now) { return timespec_get(now, TIME_UTC); }
"""


class KernelError(ImportError):
    """The kernel cannot be built or used. The message has the fix."""


def file_name() -> str:
    """It has a digest of the sources, so an edit makes another file, and none that is loaded is ever overwritten."""
    sources = sorted(KERNEL.glob("[!.]*.[ch]"))
    if not sources:  # a wheel has the compiled file alone
        for built in KERNEL.glob(f"kernel-*{_SUFFIX}"):
            return built.name
        raise KernelError(f"the physics kernel is missing from {KERNEL}. Install moonbox again.")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [*sources, _LAYOUTS]) + " ".join(_FLAGS).encode())
    return f"kernel-{digest.hexdigest()[:12]}{_SUFFIX}"


def library() -> Path:
    """The compiled kernel, which is built first if its sources have changed."""
    target = KERNEL / file_name()
    if not target.exists():
        compile_to(target)
        for old in set(KERNEL.glob(f"kernel-*{_SUFFIX}")) - {target}:
            with contextlib.suppress(OSError):  # Windows keeps a DLL that is loaded
                old.unlink()
    return target


def compile_to(target: Path, *flags: str) -> None:
    """The file appears whole or not at all, so several processes may do this at once."""
    compiler = find_compiler()
    if not compiler:
        raise KernelError(
            "the physics kernel must be compiled, and no C compiler works here. "
            f"Install gcc or clang, or run: {sys.executable} -m pip install ziglang"
        )
    try:
        with tempfile.TemporaryDirectory(prefix="build-", dir=target.parent) as folder:
            Path(folder, "layouts.h").write_text(runpy.run_path(str(_LAYOUTS))["as_c"](), encoding="utf-8")
            built, sources = Path(folder, target.name), sorted(KERNEL.glob("[!.]*.c"))
            done = _run(compiler, built, *flags, f"-I{folder}", f"-I{KERNEL}", *sources)
            if done.returncode:
                raise KernelError(
                    f"the physics kernel did not compile with `{shlex.join(compiler)}`. "
                    f"Correct what it reports, or name another compiler in CC.\n{done.stdout.rstrip()}"
                )
            try:
                built.replace(target)
            except PermissionError:  # on Windows, another process was first and has loaded it
                if not target.exists():
                    raise
    except OSError as error:
        raise KernelError(
            f"cannot write the physics kernel in {target.parent}: {str(error.strerror).lower()}. "
            "Make that folder writable, or install moonbox with `pip install .`"
        ) from None


def find_compiler() -> list[str] | None:
    """The command of the first that works."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(_PROBE, encoding="utf-8")
        for compiler in _compilers():
            with contextlib.suppress(OSError):
                if _run(compiler, source.with_suffix(_SUFFIX), source).returncode == 0:
                    return compiler
    return None


def _compilers() -> Iterator[list[str]]:
    if chosen := os.environ.get("CC", "").strip():
        yield [chosen] if os.path.isfile(chosen) else chosen.split()  # noqa: PTH113
    else:
        yield from (["cc"], ["gcc"], ["clang"])
    if importlib.util.find_spec("ziglang"):
        yield [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline"]  # or it would build for this processor alone


def _run(compiler: list[str], target: Path, *inputs: str | Path) -> subprocess.CompletedProcess[str]:
    command = [*compiler, *_FLAGS, *inputs, "-lm", "-o", target]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


if __name__ == "__main__":
    try:
        compile_to(Path(sys.argv[1]), *sys.argv[2:])
    except KernelError as error:
        sys.exit(str(error))
