"""Sorts the marks that have a layer among a frame's entities."""

import dataclasses
from itertools import pairwise

import numpy as np

from moonbox.core.frame import PIECE, RAW_PIECE, Frame, Run
from moonbox.render.viewport import Viewport

_MOST_RUNS = 8  # each costs about as much as sending a thousand pieces again


def with_marks(frame: Frame, marks: Run, viewport: Viewport) -> Frame:
    """`marks` are in pixels, and sorted by their own layers. Each comes straight after the entities of its layer."""
    layers = marks.pieces["layer"]
    if not len(layers):
        return frame
    places = np.searchsorted(frame.pieces["layer"], layers, "right")
    runs_behind = np.searchsorted(np.sort([run.layer for run in frame.runs]), layers)
    cuts = np.flatnonzero(np.diff(places + runs_behind)) + 1
    if len(cuts) < _MOST_RUNS:
        parts = (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(layers)]))
        runs = [marks._replace(pieces=marks.pieces[at], poses=marks.poses[at], layer=layers[at.start]) for at in parts]
        return dataclasses.replace(frame, runs=[*runs, *frame.runs])

    pieces, poses = marks.pieces.copy(), marks.poses.copy()
    pieces["geometry"] /= viewport.scale
    pieces["order"] = np.inf
    poses[:, :2] = (poses[:, :2] - np.divide(viewport.size, 2)) / viewport.scale + (viewport.x, viewport.y)
    keys = frame.pieces["sprite"].astype(np.intp) if frame.sprite_keys is None else frame.sprite_keys
    return dataclasses.replace(
        frame,
        pieces=np.insert(frame.pieces.view(RAW_PIECE), places, pieces.view(RAW_PIECE)).view(PIECE),
        poses=np.insert(frame.poses, places, poses, axis=0),
        sprite_keys=np.insert(keys, places, pieces["sprite"]),
        sprites=marks.sprites or {},
    )
