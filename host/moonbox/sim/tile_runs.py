"""Keeps the runs that maps are drawn as: the other end of lua/tilemap/drawing.lua."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.frame import Camera, Kind, Run, tile_pieces

_SHEET, _RUN, _TILE = (np.dtype(layouts.dtype(row)) for row in (layouts.TileSheet, layouts.TileRun, layouts.Tile))

_Place = tuple[float, ...]  # of a run among its sheet's


@dataclass
class _Sheet:
    tiles: dict[_Place, NDArray[np.void]] = field(default_factory=dict)
    pieces: dict[_Place, NDArray[np.void]] = field(default_factory=dict)  # of those tiles, in `color`
    color: bytes = b""
    runs: list[Run] = field(default_factory=list)
    placement: bytes = b""  # what the runs were made for


class TileRuns:
    def __init__(self) -> None:
        self._rows: NDArray[np.void] = np.zeros(0, _SHEET)
        self._sheets: dict[float, _Sheet] = {}

    def update(self, sheets: bytes, runs: bytes, tiles: bytes) -> None:
        if not (sheets or self._sheets):
            return
        self._rows = np.frombuffer(sheets, _SHEET)
        self._sheets = {number: self._sheets.get(number) or _Sheet() for number in self._rows["number"].tolist()}
        rows, start = np.frombuffer(tiles, _TILE), 0
        for run in np.frombuffer(runs, _RUN):
            sheet, place, end = (
                self._sheets[run["sheet"]],
                (run["is_animated"], *run["chunk"]),
                start + int(run["tiles"]),
            )
            sheet.tiles[place], sheet.placement, start = rows[start:end].copy(), b"", end
            sheet.pieces.pop(place, None)
            if not run["tiles"]:
                del sheet.tiles[place]

    def runs(self, poses: NDArray[np.float64], camera: Camera) -> list[Run]:
        """`poses` are by slot."""
        if not self._sheets:
            return []
        shown = (row for row in self._rows if row["is_shown"])
        return [
            run for row in shown for run in _runs(self._sheets[row["number"]], row, poses[int(row["slot"])], camera)
        ]


def _runs(sheet: _Sheet, row: np.void, pose: NDArray[np.float64], camera: Camera) -> list[Run]:
    if not sheet.tiles:
        return []
    pose = _shifted(row, pose, camera)
    if sheet.placement != (placement := row.tobytes() + pose.tobytes()):
        if sheet.color != row["color"].tobytes():
            sheet.color, sheet.pieces = row["color"].tobytes(), {}
        for place in sheet.tiles.keys() - sheet.pieces.keys():
            sheet.pieces[place] = _pieces(sheet.tiles[place], row)
        settings = pose[None], float(row["layer"]), float(row["order"]), tuple(row["parallax"].tolist())
        sheet.runs = [Run(pieces, *settings) for _, pieces in sorted(sheet.pieces.items())]
        sheet.placement = placement
    return sheet.runs


def _shifted(row: np.void, pose: NDArray[np.float64], camera: Camera) -> NDArray[np.float64]:
    """A picture that repeats is moved by whole pictures, to stay near the camera."""
    at = pose[:2] + row["shift"]
    if (period := row["period"]).any():
        cos, sin = np.cos(pose[2]), np.sin(pose[2])
        turn = np.array([[cos, -sin], [sin, cos]]) * row["scale"]
        to_camera = np.linalg.solve(turn, np.multiply(camera[:2], row["parallax"]) - at) - row["middle"]
        at += turn @ (np.rint(to_camera / np.where(period, period, 1)) * period)
    return np.append(at, pose[2])


def _pieces(tiles: NDArray[np.void], sheet: np.void) -> NDArray[np.void]:
    centres, sizes = (
        np.stack([tiles[key] for key in keys], 1) * sheet["scale"] for keys in ("xy", ("width", "height"))
    )
    pieces = tile_pieces(tiles["sprite"], centres, sizes, tiles["flips"].astype(int)[:, None] & [4, 2, 1])
    pieces["geometry"][:, 4] += tiles["angle"]
    pieces["color"] = tiles["color"] * sheet["color"] / 255
    is_plain = tiles["sprite"] == 0
    pieces["kind"][is_plain] = Kind.BOX
    pieces["geometry"][is_plain | (tiles["angle"] != 0), 5] = 0  # a seamless tile turns only by quarters
    return pieces
