"""What a batch keeps in graphics memory, besides its atlas."""

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

_CORNERS = np.array([0, 1, 2, 2, 1, 3], np.uint32)  # of a quad's two triangles


class Table:
    """Rows of 32-bit numbers, which piece.vert fetches four at a time."""

    def __init__(self, unit: int) -> None:
        self._unit = unit
        self._buffer, self._texture = gl.GLuint(), gl.GLuint()
        gl.glGenBuffers(1, self._buffer)
        gl.glGenTextures(1, self._texture)
        self.fill(np.zeros(4, np.float32))
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._texture)
        gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, gl.GL_RGBA32F, self._buffer)

    def fill(self, rows: NDArray[np.float32]) -> None:
        gl.glBindBuffer(gl.GL_TEXTURE_BUFFER, self._buffer)
        gl.glBufferData(gl.GL_TEXTURE_BUFFER, rows.nbytes, rows.ctypes.data, gl.GL_DYNAMIC_DRAW)

    def free(self) -> None:
        gl.glDeleteTextures(1, self._texture)
        gl.glDeleteBuffers(1, self._buffer)

    def bind(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + self._unit)
        gl.glBindTexture(gl.GL_TEXTURE_BUFFER, self._texture)
        gl.glActiveTexture(gl.GL_TEXTURE0)


class Vertices:
    """They have only numbers. They are not instances, which a software renderer draws one at a time."""

    def __init__(self) -> None:
        self._vertex_array, indices = gl.GLuint(), gl.GLuint()
        gl.glGenVertexArrays(1, self._vertex_array)
        gl.glGenBuffers(1, indices)
        gl.glBindVertexArray(self._vertex_array)
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, indices)
        self._count = 0

    def draw_points(self, first: int, end: int) -> None:
        gl.glBindVertexArray(self._vertex_array)
        gl.glEnable(gl.GL_PROGRAM_POINT_SIZE)
        gl.glDrawArrays(gl.GL_POINTS, first, end - first)

    def draw_quads(self, first: int, end: int) -> None:
        """Vertex 4n + c is corner c of quad n."""
        gl.glBindVertexArray(self._vertex_array)
        if end > self._count:
            self._count = 2 * end
            indices = np.arange(self._count, dtype=np.uint32)[:, None] * 4 + _CORNERS
            gl.glBufferData(gl.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, indices.ctypes.data, gl.GL_STATIC_DRAW)
        gl.glDrawElements(gl.GL_TRIANGLES, (end - first) * len(_CORNERS), gl.GL_UNSIGNED_INT, first * _CORNERS.nbytes)
