"""The shaders that draw pieces. pyglet's own ShaderProgram refuses a samplerBuffer."""

import ctypes
from enum import IntFlag
from importlib.resources import files
from typing import NamedTuple

from pyglet import gl

from moonbox.render.viewport import Viewport

POSES_UNIT, LOOKS_UNIT = 1, 2  # the atlas has texture unit 0
LARGEST_POINT = 24  # pixels across; past it, a quad wastes fewer pixels

_LONGEST_LOG = 4096  # bytes


class Needs(IntFlag):
    """What a shader must be able to do for a run of pieces."""

    SPRITES = 1
    SHAPES = 2
    LARGE = 4  # draw quads; without it each piece is one point, a quarter of the work for a software renderer
    FILTER = 8  # mix four texels for a sprite's pixel; without it the nearest will do


class _Program(NamedTuple):
    name: int
    view: int  # where the uniforms are
    atlas_size: int


class Programs:
    """One for each set of needs, since a software renderer pays at every pixel for the branch that it does not take."""

    def __init__(self) -> None:
        self.is_software = is_software()
        self._programs: dict[int, _Program] = {}
        self._program(sum(Needs))  # so that a driver that can't is found at the start

    def use(self, needs: int, viewport: Viewport, atlas_size: tuple[int, int]) -> None:
        program, (width, height) = self._program(needs), viewport.size
        margin = 0 if needs & Needs.LARGE else LARGEST_POINT  # a point is dropped once its centre leaves the viewport
        gl.glViewport(-margin, -margin, width + 2 * margin, height + 2 * margin)
        gl.glUseProgram(program.name)
        gl.glUniform4f(program.view, width, height, viewport.scale, margin)
        gl.glUniform2f(program.atlas_size, *atlas_size)

    def _program(self, needs: int) -> _Program:
        if needs not in self._programs:
            name = _linked(needs)
            uniforms = (gl.glGetUniformLocation(name, uniform) for uniform in (b"view", b"atlas_size"))
            self._programs[needs] = _Program(name, *uniforms)
        return self._programs[needs]


def is_software() -> bool:
    return b"llvmpipe" in ctypes.string_at(gl.glGetString(gl.GL_RENDERER))


def _linked(needs: int) -> int:
    header = "#version 330 core\n" + "".join(f"#define {need.name} {int(bool(need & needs))}\n" for need in Needs)
    program: int = gl.glCreateProgram()
    for stage, name in ((gl.GL_VERTEX_SHADER, "piece.vert"), (gl.GL_FRAGMENT_SHADER, "piece.frag")):
        gl.glAttachShader(program, _shader(stage, header + (files(__package__) / name).read_text("utf-8")))
    gl.glLinkProgram(program)
    is_linked, log = gl.GLint(), ctypes.create_string_buffer(_LONGEST_LOG)
    gl.glGetProgramiv(program, gl.GL_LINK_STATUS, is_linked)
    if not is_linked:
        gl.glGetProgramInfoLog(program, _LONGEST_LOG, None, log)
        raise RuntimeError(f"the shaders did not link: {log.value.decode(errors='replace')}")
    gl.glUseProgram(program)
    gl.glUniform1i(gl.glGetUniformLocation(program, b"poses"), POSES_UNIT)
    gl.glUniform1i(gl.glGetUniformLocation(program, b"looks"), LOOKS_UNIT)
    return program


def _shader(stage: int, source: str) -> int:
    shader: int = gl.glCreateShader(stage)
    text = ctypes.cast(ctypes.create_string_buffer(source.encode()), ctypes.POINTER(gl.GLchar))
    gl.glShaderSource(shader, 1, ctypes.byref(text), None)
    gl.glCompileShader(shader)
    is_compiled, log = gl.GLint(), ctypes.create_string_buffer(_LONGEST_LOG)
    gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS, is_compiled)
    if not is_compiled:
        gl.glGetShaderInfoLog(shader, _LONGEST_LOG, None, log)
        raise RuntimeError(f"a shader did not compile: {log.value.decode(errors='replace')}")
    return shader
