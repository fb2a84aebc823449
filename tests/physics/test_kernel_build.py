"""A copy of the package builds its kernel when it must, and says what to do when it cannot."""

import os
import shutil
import subprocess
import sys

import pytest

from moonbox.physics import build
from support.game import ROOT

BUILD = ("-c", "from moonbox.replay.tape import this_build; print(this_build())")
IMPORT = ("-c", "try: from moonbox import Sandbox\nexcept ImportError as error: print(error)")
COMMAND = ("-m", "moonbox", "--version")


@pytest.fixture
def kernel(tmp_path):
    """The kernel's folder in the copy, where it is already built."""
    build.library()
    shutil.copytree(ROOT / "host/moonbox", tmp_path / "moonbox", ignore=shutil.ignore_patterns("build-*"))
    return tmp_path / "moonbox/physics/kernel"


def start(kernel, words, **variables):
    environment = os.environ | {"PYTHONPATH": str(kernel.parents[2]), "MOONBOX_KERNEL": ""} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, *words], env=environment, text=True, **pipes)


def output(process):
    said, complaint = process.communicate()
    assert process.returncode == 0, complaint
    return said


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def refusal(kernel, **variables):
    """What the command says, which must be the ImportError's message and no more."""
    command = start(kernel, COMMAND, **variables)
    complaint = command.communicate()[1]
    assert command.returncode == 1
    assert complaint.startswith("moonbox: ")
    assert "Traceback" not in complaint
    assert output(start(kernel, IMPORT, **variables)).splitlines()[0] in complaint
    return complaint


def test_an_edit_makes_a_new_build_even_when_several_processes_start_at_once(kernel):
    before, [old] = output(start(kernel, BUILD)), kernel.glob("kernel-*")
    append(kernel / "step.c", "// edited\n")
    [after] = set(map(output, [start(kernel, BUILD) for _ in range(3)]))
    [new] = [*kernel.glob("kernel-*"), *kernel.glob("build-*")]
    assert after != before
    assert new != old


def test_an_edit_to_the_layouts_needs_a_compiler_and_the_lack_of_one_is_explained(kernel):
    no_compiler = {"CC": "no-such-compiler"}
    append(kernel.parents[2] / "moonbox/physics/build.py", "importlib.util.find_spec = lambda name: None\n")  # nor zig
    output(start(kernel, BUILD, **no_compiler))
    append(kernel.parents[1] / "core/layouts.py", "# edited\n")
    assert "pip install ziglang" in refusal(kernel, **no_compiler)


def test_a_mistake_in_the_c_is_shown_with_its_place(kernel):
    (kernel / "kernel.h").write_text("#include <no_such_header.h>\n", encoding="utf-8")
    assert "kernel.h:1" in refusal(kernel)


def test_without_sources_the_compiled_file_is_used_and_nothing_is_built(kernel):
    before = output(start(kernel, BUILD))
    for source in kernel.glob("*.[ch]"):
        source.unlink()
    [built] = kernel.iterdir()
    assert output(start(kernel, BUILD)) == before
    assert list(kernel.iterdir()) == [built]
    built.write_bytes(b"damaged")
    assert "install again" in refusal(kernel)
    built.unlink()
    assert "is missing" in refusal(kernel)


@pytest.mark.parametrize("fields", ["float x, y;", "double y, x;", "double u, v;"])
def test_a_pymunk_with_another_layout_is_refused_by_name(kernel, fields):
    other_pymunk = f"""
import cffi, pymunk._chipmunk
pymunk._chipmunk.ffi = ffi = cffi.FFI()
ffi.error = cffi.CDefError
ffi.cdef("typedef struct {{ {fields} }} cpVect;")
"""
    (kernel.parents[2] / "sitecustomize.py").write_text(other_pymunk, encoding="utf-8")
    complaint = refusal(kernel)
    assert "whose cpVect" in complaint
    assert "pymunk~=7.4.0" in complaint
