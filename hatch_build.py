"""The build hook that puts the compiled physics kernel in a wheel."""

import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

build = runpy.run_path(str(Path(__file__).parent / "host/moonbox/physics/build.py"))

ZIG = "ziglang>=0.13"  # a C compiler from PyPI. It takes 400 MB, so it is only for a machine that has no other


class KernelHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        compiler = build["find_compiler"]()
        return [ZIG] if not compiler or "ziglang" in compiler else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.mkdtemp()
        try:
            if version == "editable":
                build["library"]()
                build_data["dependencies"] += self.dependencies()  # to build again after an edit
            else:
                self._add_kernel(build_data)
        except build["KernelError"] as error:
            raise SystemExit(f"moonbox: {error}") from None

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._folder)

    def _add_kernel(self, build_data: dict[str, Any]) -> None:
        kernel = Path(self._folder, build["file_name"]())
        build["compile_to"](kernel)
        build_data["force_include"][str(kernel)] = f"moonbox/physics/kernel/{kernel.name}"
        # The kernel does not link to Python, and nothing here checks it against the manylinux rules.
        platform = next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
