"""What Lua may ask of the keyboard, the mouse and the speakers."""

from dataclasses import dataclass

from moonbox.project import Project


@dataclass
class Devices:
    _project: Project
    _muted: bool = False  # for a reload's trial runs

    def feed(self, events: object) -> None:
        """Takes what Window.poll gave, for the next tick."""

    def close(self) -> None:
        """Ends all sound."""
