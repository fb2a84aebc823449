"""Compiles the kernel. It imports only the standard library, since the package's build runs it too."""

import hashlib
import os
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = Path(__file__).parent / "kernel"
_LAYOUTS = Path(__file__).parents[1] / "core" / "layouts.py"

# Fused multiply-adds would make results differ from one compiler to the next.
_FLAGS = ["-std=gnu11", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-fPIC", "-shared"]


def library() -> Path:
    """The compiled kernel. It is named for its sources, so an edit to them makes another."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [*sorted(KERNEL.glob("*.[ch]")), _LAYOUTS]))
    target = KERNEL / f"kernel-{digest.hexdigest()[:12]}{'.dll' if sys.platform == 'win32' else '.so'}"
    if not target.exists():
        for old in KERNEL.glob("kernel-*"):
            old.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=KERNEL) as folder:
            Path(folder, "layouts.h").write_text(runpy.run_path(str(_LAYOUTS))["as_c"](), encoding="utf-8")
            command = [*shlex.split(os.environ.get("CC", "cc")), *_FLAGS, f"-I{folder}", f"-I{KERNEL}"]
            subprocess.run([*command, *sorted(KERNEL.glob("*.c")), "-lm", "-o", Path(folder, target.name)], check=True)
            Path(folder, target.name).replace(target)
    return target
