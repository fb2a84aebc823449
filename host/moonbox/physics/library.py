"""Loads the kernel, and gives it the functions of the Chipmunk inside pymunk."""

import ctypes
import itertools
import os
import sys
from ctypes import c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

import pymunk
from pymunk._chipmunk import ffi, lib

from moonbox.physics import build

# What each function gives, and what it takes after the kernel. Those that Lua calls take doubles, as its numbers are.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "free": (None,),
    "reset": (None,),
    "reserve": (None, c_int, c_void_p, c_void_p, c_void_p),
    "share": (None, c_int, c_void_p),
    "add_forces": (None, c_int, c_void_p, c_void_p, c_void_p),
    "set_goals": (None, c_int, c_void_p),
    "time_solver": (c_double, c_int),
    "set_world": (None, c_char_p),
    "set_bodies": (None, c_char_p, c_double),
    "set_joints": (None, c_char_p, c_double),
    "release": (None, c_char_p, c_double),
    "resume": (None, c_char_p, c_double, c_double),
    "move": (None, c_double, c_double),
    "step": (c_int, c_double, c_double),
    "redeliver": (c_int, c_double, c_double),
    "near": (c_int, *[c_double] * 4),
    "in_box": (c_int, *[c_double] * 5),
    "cast": (c_int, *[c_double] * 6),
    "touching": (c_int, c_double),
    "contacts": (c_int, c_char_p, c_double),
    "loads": (c_int, c_double, c_double),
    "is_sleeping": (c_int, c_double),
    "joint_force": (c_double, c_double),
    "set_aside": (None,),
    "take_back": (None,),
    "start_tape": (None,),
    "end_tape": (None, c_void_p),
    "cue": (None, c_char_p, c_size_t),
    "recall_results": (c_int,),
    "recall_number": (c_double,),
    "recall_step": (c_int,),
    "recall_awake": (c_int,),
    "recall_forces": (None,),
    "recall_force": (c_double, c_double),
    "tape_left": (c_int,),
}


class _Expectation(ctypes.Structure):
    _fields_ = (("type", c_char_p), ("field", c_char_p), ("offset", c_size_t), ("size", c_size_t))


def _refuse(what: str) -> build.KernelError:
    fix = f'{sys.executable} -m pip install "pymunk~=7.4.0"'
    return build.KernelError(f"the physics kernel cannot use pymunk {pymunk.version}, whose {what} differs. Run: {fix}")


def _check_structs(kernel: ctypes.CDLL) -> None:
    kernel.chipmunk_fields.restype = ctypes.POINTER(_Expectation)
    for wanted in itertools.takewhile(lambda each: each.type, kernel.chipmunk_fields()):
        struct, name = wanted.type.decode(), wanted.field.decode()
        if _place(struct, name) != (wanted.offset, wanted.size):
            raise _refuse(f"{struct}.{name}".rstrip("."))


def _place(struct: str, name: str) -> tuple[int, int] | None:
    """The offset and size of a field, or with no name of the whole struct. None if pymunk does not declare it."""
    try:
        if not name:
            return 0, ffi.sizeof(struct)
        field = dict(ffi.typeof(struct).fields or ())[name]
    except (ffi.error, KeyError):
        return None
    return field.offset, ffi.sizeof(field.type)


def _bind_functions(kernel: ctypes.CDLL) -> None:
    kernel.chipmunk_functions.restype = c_char_p
    addresses = []
    for line in kernel.chipmunk_functions().decode().splitlines():
        name, parameters = line.split(" ", 1)
        function = ffi.addressof(lib, name) if hasattr(lib, name) else None
        if not function or len(ffi.typeof(function).args) != parameters.count(",") + (parameters != "(void)"):
            raise _refuse(name)
        addresses.append(int(ffi.cast("uintptr_t", function)))
    kernel.chipmunk_bind((c_void_p * len(addresses))(*addresses))


def _load() -> tuple[Any, dict[str, Any]]:
    path = os.environ.get("MOONBOX_KERNEL") or str(build.library())
    try:
        kernel = ctypes.PyDLL(path)  # which keeps the GIL: a call is short, and taking it back might not be
    except OSError as error:
        raise build.KernelError(f"cannot load the physics kernel: {error}. Delete it, and install again.") from None
    if not hasattr(lib, "cpContactSolverIsAvailable"):
        raise _refuse("cpContactSolverIsAvailable")
    _check_structs(kernel)
    _bind_functions(kernel)
    functions = {name: (ctypes.CDLL(path) if name == "step" else kernel)[f"kernel_{name}"] for name in _SIGNATURES}
    for name, (result, *parameters) in _SIGNATURES.items():
        functions[name].restype, functions[name].argtypes = result, [c_void_p, *parameters]
    kernel.kernel_new.restype = c_void_p
    return kernel.kernel_new, functions


new_kernel, FUNCTIONS = _load()

# The quickest way that this machine has to solve contacts.
SOLVER = next(
    filter(lib.cpContactSolverIsAvailable, (lib.CP_CONTACT_SOLVER_AVX2, lib.CP_CONTACT_SOLVER_NEON)),
    lib.CP_CONTACT_SOLVER_BASELINE,
)
