"""What a simulation asks of its connection to other parties. net/ has both ends."""

from typing import Protocol


class Link(Protocol):
    """Each call comes between ticks: around each one, and now and then while there are none."""

    def receive(self, will_tick: bool) -> None: ...

    def send(self, has_ticked: bool) -> None: ...

    def close(self) -> None: ...
