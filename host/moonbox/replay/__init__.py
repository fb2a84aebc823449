"""Recordings: recorder.py writes what reaches a simulation, and player.py brings it to another. See docs/replay.md."""
