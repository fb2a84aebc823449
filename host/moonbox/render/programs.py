"""The shaders that draw pieces. pyglet's own ShaderProgram refuses a samplerBuffer."""

import ctypes
import functools
from enum import IntFlag
from importlib.resources import files
from typing import Any

from pyglet import gl

from moonbox.render.viewport import Viewport

POSES_UNIT, LOOKS_UNIT = 1, 2  # the atlas has texture unit 0
LARGEST_POINT = 24  # pixels across; past it, a quad wastes fewer pixels

_LONGEST_LOG = 4096  # bytes


class Needs(IntFlag):
    """What a shader must be able to do for a span of pieces."""

    SPRITES = 1
    SHAPES = 2
    LARGE = 4  # draw quads; without it each piece is one point, a quarter of the work for a software renderer
    FILTER = 8  # mix four texels for a sprite's pixel; without it the nearest will do
    CRISP = 16  # pixel art: no sprite has a soft edge, and its texels are all as wide


class Programs:
    """One for each set of needs, since a software renderer pays at every pixel for the branch that it does not take."""

    def __init__(self) -> None:
        self.is_software = is_software()
        self.corner = (0, 0)  # of the framebuffer's pixels, at which viewports begin
        self.is_pixel_art = False
        self._program = functools.cache(_linked)
        self._program(sum(Needs) - Needs.CRISP)  # so that a driver that can't is found at the start

    def use(self, needs: int, viewport: Viewport, atlas_size: tuple[int, int]) -> None:
        program, (width, height) = self._program(needs | Needs.CRISP * self.is_pixel_art), viewport.size
        margin = 0 if needs & Needs.LARGE else LARGEST_POINT  # a point is dropped once its centre leaves the viewport
        gl.glViewport(self.corner[0] - margin, self.corner[1] - margin, width + 2 * margin, height + 2 * margin)
        gl.glUseProgram(program)
        gl.glUniform4f(gl.glGetUniformLocation(program, b"view"), width, height, viewport.scale, margin)
        gl.glUniform2f(gl.glGetUniformLocation(program, b"atlas_size"), *atlas_size)


def is_software() -> bool:
    return b"llvmpipe" in ctypes.string_at(gl.glGetString(gl.GL_RENDERER))


def _linked(needs: int) -> int:
    header = "#version 330 core\n" + "".join(f"#define {need.name} {int(bool(need & needs))}\n" for need in Needs)
    program: int = gl.glCreateProgram()
    for stage, name in ((gl.GL_VERTEX_SHADER, "piece.vert"), (gl.GL_FRAGMENT_SHADER, "piece.frag")):
        gl.glAttachShader(program, _shader(stage, header + (files(__package__) / name).read_text("utf-8")))
    gl.glLinkProgram(program)
    _check(program, gl.GL_LINK_STATUS, gl.glGetProgramiv, gl.glGetProgramInfoLog, "the shaders did not link")
    gl.glUseProgram(program)
    gl.glUniform1i(gl.glGetUniformLocation(program, b"poses"), POSES_UNIT)
    gl.glUniform1i(gl.glGetUniformLocation(program, b"looks"), LOOKS_UNIT)
    return program


def _shader(stage: int, source: str) -> int:
    shader: int = gl.glCreateShader(stage)
    text = ctypes.cast(ctypes.create_string_buffer(source.encode()), ctypes.POINTER(gl.GLchar))
    gl.glShaderSource(shader, 1, ctypes.byref(text), None)
    gl.glCompileShader(shader)
    _check(shader, gl.GL_COMPILE_STATUS, gl.glGetShaderiv, gl.glGetShaderInfoLog, "a shader did not compile")
    return shader


def _check(name: int, status: int, get_status: Any, get_log: Any, failure: str) -> None:
    is_ok, log = gl.GLint(), ctypes.create_string_buffer(_LONGEST_LOG)
    get_status(name, status, is_ok)
    if not is_ok:
        get_log(name, _LONGEST_LOG, None, log)
        raise RuntimeError(f"{failure}: {log.value.decode(errors='replace')}")
