"""The server's side of a shared world: between ticks, it lets parties in and tells them what has changed."""

from typing import Any

from moonbox.bridge.values import text
from moonbox.net import classes, poses, wire
from moonbox.net.listener import Listener, Party
from moonbox.sim.simulation import Simulation


class Serving:
    def __init__(self, simulation: Simulation, host: str, port: int) -> None:
        """Raises OSError."""
        self._simulation = simulation
        self._listener = Listener(host, port, simulation.scene)
        self.url = self._listener.gate.url
        self._player_ids: dict[Party, int | None] = {}  # as each party was last told
        self._newcomers: list[Party] = []  # those that have yet to be sent the world
        self._dropped: set[Party] = set()
        self._poses = poses.Sender()
        self._ticks = 0

    def receive(self, will_tick: bool) -> None:
        self._ask("open")
        for party in self._player_ids if will_tick else ():
            party.heard = party.received
        inbox = self._listener.inbox
        for _ in range(len(inbox)):
            party, message = inbox.popleft()
            if message["type"] == "leave":
                self._leave(party)
            elif party not in self._dropped:
                self._hear(party, message)

    def send(self, has_ticked: bool) -> None:
        self._ticks += has_ticked
        self._listener.scene = self._simulation.scene
        news, roll, world = self._ask("publish", bool(self._newcomers))
        if roll is not None:
            self._poses.track(roll)
        if news or world:
            self._name_players()
        if news:
            self._listener.send((each for each in self._player_ids if each not in self._newcomers), text(news))
        if world:
            self._welcome(text(world))
        is_due = self._player_ids and (not has_ticked or self._ticks % poses.EVERY == 0)
        if is_due and (rows := self._poses.changes(self._simulation.physics.motion)):
            self._listener.send(self._player_ids, rows)

    def close(self) -> None:
        self._listener.close()

    def _hear(self, party: Party, message: wire.Message) -> None:
        if message["type"] == "join":
            self._player_ids[party] = None
            self._newcomers.append(party)
            self._say(f"party {party.number} joined.")
        if reason := self._ask(message["type"], party.number, message)[0]:
            self._dropped.add(party)
            self._listener.drop(party, text(reason))

    def _leave(self, party: Party) -> None:
        if party in self._player_ids:
            self.send(has_ticked=False)  # its last events go out while it has a player for them to be from
            del self._player_ids[party]
            self._ask("leave", party.number)
        self._dropped.discard(party)
        if reason := party.channel.reason:
            self._say(f"dropped party {party.number}: {reason}.")
        elif party.has_joined:
            self._say(f"party {party.number} left.")

    def _name_players(self) -> None:
        for party, told in self._player_ids.items():
            (player_id,) = self._ask("player_id", party.number)
            if player_id and player_id != told:
                self._player_ids[party] = player_id
                self._listener.send([party], wire.write("player", id=player_id))

    def _welcome(self, world: str) -> None:
        self._listener.send(self._newcomers, wire.write("classes", digests=classes.digests(self._simulation.project)))
        self._listener.send(self._newcomers, world)
        self._newcomers = []
        self._poses.resend()

    def _ask(self, name: str, *arguments: object) -> list[Any]:
        return self._simulation.runtime.ask(f"net.server.{name}", *arguments) or [None]

    def _say(self, line: str) -> None:
        self._simulation.on_message(f"moonbox: {line}")
