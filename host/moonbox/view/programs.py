"""The shaders that draw pieces. pyglet's own ShaderProgram refuses a samplerBuffer."""

import ctypes
from enum import IntFlag
from importlib.resources import files

from pyglet import gl

from moonbox.view.viewport import Viewport

POSES_UNIT, LOOKS_UNIT = 1, 2  # the atlas has texture unit 0

_LONGEST_LOG = 4096  # bytes


class Content(IntFlag):
    """What a run of pieces has in it."""

    SPRITES = 1
    SHAPES = 2
    BOTH = 3


class Programs:
    """One for each content, since a software renderer pays at every pixel for the branch that it does not take."""

    def __init__(self) -> None:
        self._programs = {content: _program(content) for content in Content.__members__.values()}
        self._views = {program: gl.glGetUniformLocation(program, b"view") for program in self._programs.values()}

    def use(self, content: Content, viewport: Viewport) -> None:
        program = self._programs[content]
        gl.glUseProgram(program)
        gl.glUniform3f(self._views[program], *viewport.size, viewport.scale)


def _program(content: Content) -> int:
    header = "#version 330 core\n" + "".join(f"#define {part.name} {int(part in content)}\n" for part in Content)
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
