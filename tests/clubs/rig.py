"""A club with members, a fund and a preset."""

from dataclasses import dataclass

from sqlalchemy import insert

from cluster.store import schema
from cluster.store.accounts import players
from deploy.client import Client
from deploy.club_client import Club
from tests.rooms.rig import all_see, closed
from tests.support.playing import play


@dataclass
class Founded:
    owner: Client
    club: Club
    """As the owner calls it."""
    preset: str
    members: list[Client]

    @property
    def id(self):
        return self.club.id

    async def admit(self, player, role="member"):
        await player.club(self.id).apply()
        await self.club.set_role(player.player_id, role)
        return player

    async def sit(self, *members, preset=None):
        """One after another. Returns the last one's code."""
        return [await member.sit(self.id, preset or self.preset) for member in members][-1]

    async def play_a_match(self, *members):
        await self.sit(*members)
        await play(members)
        return await closed(members, "finished")

    async def fund(self):
        shown = await self.club.get()
        return shown["cards"], shown["held"]

    async def seating(self):
        """The names at each open table."""
        return [[seat["name"] for seat in table["seats"] if seat] for table in (await self.club.get())["tables"]]


async def found(cluster, members=3, cards=30, **terms):
    """Members are named m0, m1 and so on. They have no cards, and take the gateways in turn."""
    owner = await cluster.player("圈主", cards=cards + 10)
    club = await owner.create_club("老友会")
    if cards:
        await club.deposit(cards)
    founded = Founded(owner, club, await club.add_preset("快局", **{"game": "laomazi", "hands": 1} | terms), [])
    for index in range(members):
        founded.members.append(await founded.admit(await cluster.player(f"m{index}", index % len(cluster.urls), 0)))
    return founded


async def crowd(cluster, club_id, count, role="member"):
    """Rows for players who never connect."""

    def add(db):
        ids = [players.create(db, 0, f"{role}{number}", f"群众{number}", 0, "") for number in range(count)]
        row = {"club_id": club_id, "role": role, "suspended": False, "note": "", "remark": "", "since": 0}
        db.execute(insert(schema.club_members), [{**row, "player_id": player_id} for player_id in ids])
        return ids

    return await cluster.database.write(add)


async def unseated(*clients):
    for client in clients:
        await client.wait(lambda client=client: client.state is None)


async def full(clients):
    await all_see(clients, lambda state: None not in state["seats"])
