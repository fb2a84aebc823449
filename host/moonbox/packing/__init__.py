"""Packs a game, with Python and the engine, for people who have neither."""
