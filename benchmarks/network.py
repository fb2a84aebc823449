"""Times a server with 1,000 moving shared entities and 8 parties on loopback, and then a joiner of the same world.

The eight are bare sockets in another process, which read everything and send input 30 times a second.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect

from moonbox import Sandbox
from moonbox.core.clock import TICK
from moonbox.net import wire

PARTIES, TICKS = 8, 600
SCENE = """
Worlds[1]:SetGravity(0, 0)
local WALLS = { { 0, 1100, 2400, 200 }, { 0, -1100, 2400, 200 }, { 1100, 0, 200, 2400 }, { -1100, 0, 200, 2400 } }
for _, wall in ipairs(WALLS) do
  Physics_Rectangle { x = wall[1], y = wall[2], width = wall[3], height = wall[4], body_type = "static" }:Spawn()
end
for i = 0, Net.IsServer() and 999 or -1 do
  Net.Spawn(Physics_Circle {
    radius = 6, restitution = 1, friction = 0, x = i % 32 * 60 - 930, y = i // 32 * 60 - 930,
    velocity = { math.random(-150, 150), math.random(-150, 150) },
  })
end
"""


async def _move_the_mouse(socket: ClientConnection) -> None:
    await socket.send(wire.write("hello", version=wire.VERSION))
    for count in range(TICKS * 2):
        await socket.send(wire.write("input", held=["left"], pressed=[], mouse=[count, 0]))
        await asyncio.sleep(2 * TICK)


async def _party(url: str) -> float:
    """The bytes a second that it got, after the first second."""
    async with connect(url, proxy=None, max_size=None) as socket:
        moving = asyncio.create_task(_move_the_mouse(socket))
        received, start = 0, time.perf_counter() + 1
        async for data in socket:
            received += len(data) if time.perf_counter() > start else 0
        moving.cancel()
        return received / (time.perf_counter() - start)


async def _parties(url: str) -> None:
    rates = await asyncio.gather(*(_party(url) for _ in range(PARTIES)))
    print(f"sent: {statistics.mean(rates) / 1000:.0f} kB/s to each party, {sum(rates) / 1e6:.1f} MB/s in all")


def _in_real_time(label: str, timed: Sandbox, other: Sandbox | None = None) -> None:
    times, start = [], time.perf_counter()
    for count in range(1, TICKS + 1):
        if other:
            other.step()
        before = time.perf_counter()
        timed._simulation.tick()  # as `moonbox serve` does; `step` would send poses after every call
        times.append((time.perf_counter() - before) * 1000)
        time.sleep(max(0, start + count * TICK - time.perf_counter()))
    rate, slow = TICKS / (time.perf_counter() - start), statistics.quantiles(times, n=100)[-1]
    print(f"{label}: {statistics.mean(times):.2f} ms a tick, 99% within {slow:.2f} ms, {rate:.1f} ticks a second")


def _wait_for_players(count: int, *boxes: Sandbox) -> None:
    for _ in range(TICKS * 2):
        for box in boxes:
            box.step()
        if boxes[-1].eval("#Net.Players()") == count:
            return
        time.sleep(TICK)
    raise SystemExit("The parties did not join.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "main.lua").write_text(SCENE, encoding="utf-8")
        with Sandbox(folder) as server:
            _in_real_time("not serving", server)
            parties = subprocess.Popen([sys.executable, __file__, server.serve()])
            _wait_for_players(PARTIES, server)
            _in_real_time(f"serving {PARTIES} parties", server)
            assert server.eval('#Net.Players(), Query(Physics_Circle):Where("speed > 0"):Count()') == (PARTIES, 1000)
        parties.wait(30)
        with Sandbox(folder) as server, Sandbox.join(server.serve(), folder) as joiner:
            _wait_for_players(1, server, joiner)
            _in_real_time("a joiner", joiner, server)


if __name__ == "__main__":
    asyncio.run(_parties(sys.argv[1])) if sys.argv[1:] else main()
