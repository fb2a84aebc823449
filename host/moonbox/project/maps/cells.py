"""A layer's cells: from Tiled's encodings, and into the chunks that lua/tilemap/cells.lua reads."""

import base64
import binascii
import zlib
from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from moonbox.core.errors import Refusal
from moonbox.core.layouts import CHUNK_SIDE, TILE_ID_BITS
from moonbox.project.maps.files import Json

Whole = NDArray[np.int64]
Gids = TypeVar("Gids", int, Whole)

MOST_TILES = (1 << TILE_ID_BITS) - 2  # the last id stands for a cell that no script has set
FLIP_X, FLIP_Y = 4 << TILE_ID_BITS, 2 << TILE_ID_BITS

_GID = (1 << 28) - 1  # below Tiled's flags
_ANY_HEADER = zlib.MAX_WBITS | 32  # zlib's or gzip's


def decode(layer: Json, data: object, count: int) -> Whole:
    """The `count` gids of a layer, or of one of its chunks, with their flags."""
    title = f'the layer "{layer.get("name", "")}"'
    if layer.get("encoding") == "base64" and isinstance(data, str):
        gids = np.frombuffer(_unpack(title, data, layer.get("compression"), 4 * count), "<u4").astype(np.int64)
    else:
        items = (data.strip().removesuffix(",").split(",") if data.strip() else []) if isinstance(data, str) else data
        try:
            gids = np.fromiter(map(int, items), np.int64)  # type: ignore[call-overload]
        except ValueError:
            raise ValueError(f"{title} has a cell that is no whole number") from None
    if len(gids) != count:
        raise ValueError(f"{title} has {len(gids):,} cells where its size needs {count:,}")
    return gids


def _unpack(title: str, text: str, compression: str | None, size: int) -> bytes:
    if compression not in (None, "", "zlib", "gzip"):
        raise Refusal(
            f"moonbox cannot read {compression}, which {title} is compressed with. In Tiled's Map Properties, set Tile "
            "Layer Format to CSV, zlib or gzip."
        )
    try:
        data = base64.b64decode(text)
        if compression:
            unpacker = zlib.decompressobj(_ANY_HEADER)
            data = unpacker.decompress(data, size + 1)
            if len(data) <= size and not unpacker.eof:
                raise ValueError(f"the data of {title} is cut off")
    except (binascii.Error, zlib.error):
        raise ValueError(f"the data of {title} cannot be unpacked") from None
    if len(data) != size:
        raise ValueError(f"{title} unpacks to {'more' if len(data) > size else 'fewer'} cells than its size needs")
    return data


def split(gids: Gids) -> tuple[Gids, Gids]:
    """Tiled's gids as ids, and as the flips that go above an id in a cell."""
    return gids & _GID, (gids >> 29 & 7) << TILE_ID_BITS


def by_chunk(columns: Whole, rows: Whole) -> Iterator[tuple[str, Whole, Whole]]:
    """For cells that count from 0: each chunk's key, which of them are in it, in order, and their places there."""
    across, up = columns // CHUNK_SIDE, rows // CHUNK_SIDE
    places = rows % CHUNK_SIDE * CHUNK_SIDE + columns % CHUNK_SIDE
    order = np.argsort((up << 32) + across, kind="stable")
    starts = np.flatnonzero(np.diff(across[order]) | np.diff(up[order])) + 1
    for members in np.split(order, starts) if len(order) else ():
        yield f"{across[members[0]]} {up[members[0]]}", members, places[members]


def chunks(columns: Whole, rows: Whole, codes: Whole) -> dict[str, str]:
    made = {}
    for key, members, places in by_chunk(columns, rows):
        chunk = np.zeros(CHUNK_SIDE**2, ">u4")
        chunk[places] = codes[members]
        made[key] = chunk.view(np.uint8).reshape(-1, 4)[:, 1:].tobytes().hex()
    return made
