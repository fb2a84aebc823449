"""The moonbox command: its grammar, and a module for each of its commands."""
