"""How long the other seats take to hear that a player has gone or is back: `python -m tests.real.time_presence`."""

import asyncio
import os
import signal
import statistics
import time

from deploy.drills.fixtures.temporary_cluster import NO_LIMITS, TemporaryCluster
from tests.real.test_rooms import move_apart
from tests.rooms.rig import all_see, online, play_into_hand, raw_socket
from tests.support.playing import table


async def main():
    taken_s = {"a clean close": [], "a return": [], "a gateway's death": []}

    async def time_until(name, change, is_online):
        began_at = time.monotonic()
        await change
        await all_see(others, lambda state: online(state)[-1] == is_online)
        taken_s[name].append(time.monotonic() - began_at)

    async def kill(pid):
        os.kill(pid, signal.SIGKILL)

    async with TemporaryCluster(gateways=2, actors_per_node=1, **NO_LIMITS) as cluster, table(cluster.url) as clients:
        await play_into_hand(clients, 1)
        *others, player = clients
        for _ in range(20):
            await time_until("a clean close", player.close(), False)
            await time_until("a return", player.__aenter__(), True)
        await player.close()
        for _ in range(3):
            await cluster.wait_ready()
            async with raw_socket(cluster.url, player.token) as socket:
                await socket.state()
                await time_until("a gateway's death", kill(await move_apart(cluster, player, others)), False)
    for name, times in taken_s.items():
        print(f"{name}: least {min(times):.2f} s, median {statistics.median(times):.2f} s, most {max(times):.2f} s")
    print(f"load average {os.getloadavg()[0]:.0f}")


if __name__ == "__main__":
    asyncio.run(main())
