"""Any number of pieces, in one instanced draw."""

import math
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from moonbox.frame import Kind
from moonbox.view.atlas import Atlas, Request
from moonbox.view.viewport import Viewport

# The fields are the inputs of piece.vert.
_POSE = np.dtype([("pose", "f4", (3,))])
_LOOK = np.dtype(
    [("kind", "f4", (1,)), ("color", "f4", (4,)), ("ab", "f4", (4,)), ("c", "f4", (2,)), ("region", "f4", (4,))]
)

_MOST_HALVINGS = 15


class Batch:
    """Sends poses on every draw, and looks only when the pieces, their pictures or the scale have changed."""

    def __init__(self) -> None:
        folder = files(__package__)
        self._program = ShaderProgram(
            Shader((folder / "piece.vert").read_text("utf-8"), "vertex"),
            Shader((folder / "piece.frag").read_text("utf-8"), "fragment"),
        )
        self._vertex_array = gl.GLuint()
        gl.glGenVertexArrays(1, self._vertex_array)
        gl.glBindVertexArray(self._vertex_array)
        self._poses = self._instance_buffer(_POSE)
        self._looks = self._instance_buffer(_LOOK)
        self._atlas = Atlas()

        # What the looks were made from.
        self._pieces: NDArray[np.void] | None = None
        self._pictures: dict[int, Image] = {}
        self._octave = 0.0

    def draw(
        self, pieces: NDArray[np.void], poses: NDArray[np.float64], sprites: Mapping[int, Image], viewport: Viewport
    ) -> None:
        if len(pieces) == 0:
            return
        octave = round(math.log2(viewport.scale) * 4) / 4  # in steps, so that a smooth zoom seldom resends looks
        repainted = any(sprites.get(key) is not picture for key, picture in self._pictures.items())
        if pieces is not self._pieces or octave != self._octave or repainted:
            self._send_looks(pieces, sprites, octave)

        # Made small before they become 32-bit, so that things far from the origin don't jitter.
        relative = poses - (viewport.x, viewport.y, 0)
        relative[:, 2] %= math.tau
        _fill(self._poses, np.ascontiguousarray(relative, np.float32))

        self._program.use()
        self._program["scale"] = viewport.scale
        self._program["viewport"] = viewport.size
        self._atlas.bind()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)  # colours are premultiplied
        gl.glBindVertexArray(self._vertex_array)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(pieces))

    def _send_looks(self, pieces: NDArray[np.void], sprites: Mapping[int, Image], octave: float) -> None:
        looks = np.zeros(len(pieces), _LOOK)
        looks["kind"][:, 0] = pieces["kind"]
        looks["color"] = pieces["color"] / 255
        looks["ab"] = pieces["geometry"][:, :4]
        looks["c"] = pieces["geometry"][:, 4:]

        is_sprite = pieces["kind"] == Kind.SPRITE
        keys, picture_of = np.unique(pieces["sprite"][is_sprite], return_inverse=True)
        pictures = {int(key): sprites[int(key)] for key in keys}
        drawn_sizes = np.abs(pieces["geometry"][is_sprite, 2:4]) * 2 * 2**octave
        looks["region"][is_sprite] = self._regions(list(pictures.values()), picture_of, drawn_sizes)

        _fill(self._looks, looks)
        self._pieces, self._pictures, self._octave = pieces, pictures, octave

    def _regions(
        self, pictures: list[Image], picture_of: NDArray[np.intp], drawn_sizes: NDArray[np.float64]
    ) -> NDArray[np.float32]:
        """Where each sprite finds a copy of its picture with about one texel to a pixel.

        A piece has one scale all over, so choosing here does the work of mipmaps at no cost per pixel.
        """
        sizes = np.reshape([picture.size for picture in pictures], (-1, 2))[picture_of]
        shrinking = np.log2(sizes / np.fmax(drawn_sizes, 1))
        halvings = np.clip(shrinking + 0.25, 0, _MOST_HALVINGS).astype(np.intp)  # leaves 0.84 to 1.68 texels a pixel
        choices = (len(pictures), _MOST_HALVINGS + 1, _MOST_HALVINGS + 1)
        distinct, request_of = np.unique(np.ravel_multi_index((picture_of, *halvings.T), choices), return_inverse=True)
        requests = [
            Request(pictures[index], (max(pictures[index].width >> x, 1), max(pictures[index].height >> y, 1)))
            for index, x, y in np.transpose(np.unravel_index(distinct, choices)).tolist()
        ]
        return np.array(self._atlas.place(requests), np.float32).reshape(-1, 4)[request_of]

    def _instance_buffer(self, row: np.dtype[np.void]) -> gl.GLuint:
        buffer = gl.GLuint()
        gl.glGenBuffers(1, buffer)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
        for name, (field, offset, *_) in (row.fields or {}).items():
            location = self._program.attributes[name]["location"]
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, field.shape[0], gl.GL_FLOAT, False, row.itemsize, offset)
            gl.glVertexAttribDivisor(location, 1)
        return buffer


def _fill(buffer: gl.GLuint, rows: NDArray[np.generic]) -> None:
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer)
    gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.ctypes.data, gl.GL_DYNAMIC_DRAW)
