"""A club for browser tests, and a member's ways in its hall."""

from playwright.async_api import expect

from deploy.client import Client

RICH = {"welcome_cards": 200}
MARKUP = "<img src=x onerror=f()>"
LONG = "一个名字特别特别特别特别特别特别特别长的亲友圈啊"


class Circle:
    """`club` is called as its owner."""

    def __init__(self, cluster, owner, club):
        self.cluster, self.owner, self.club, self.id = cluster, owner, club, club.id

    @classmethod
    async def found(cls, cluster, name="老友会", cards=100, owner=None):
        owner = owner or await Client.sign_up(cluster.url, "圈主")
        club = await owner.create_club(name)
        if cards:
            await club.deposit(cards)
        return cls(cluster, owner, club)

    async def preset(self, name="快局", game="laomazi", hands=1, **terms):
        return await self.club.add_preset(name, game, hands=hands, **terms)

    async def admit(self, client, role="member"):
        await client.club(self.id).apply()
        await self.club.set_role(client.player_id, "member")
        if role != "member":
            await self.club.set_role(client.player_id, role)
        return client

    async def member(self, name):
        return await self.admit(await Client.sign_up(self.cluster.url, name))

    async def table(self, preset, *members):
        """Seats them at a new table, and returns its code. A name stands for a new member."""
        first, *rest = [await self.member(each) if isinstance(each, str) else each for each in members]
        code = await first.sit(self.id, preset, [table["match"] for table in (await self.club.get())["tables"]])
        for member in rest:
            await member.join(code)
        return code

    async def visitor(self, visit, name, role="member", **device):
        """A member with the hall open."""
        player = await visit(name, go=False, **device)
        await self.admit(player.api, role)
        await self.enter(player)
        return player

    async def enter(self, player):
        await player.page.goto(f"{player.url}/c/{self.id}#token={player.api.token}")
        await self.shown_to(player)

    async def shown_to(self, player):
        await expect(player.page.locator(".hall [data-act=notice]")).to_be_visible()
        await expect(player.page).to_have_url(f"{player.url}/c/{self.id}")


def desk(player, code):
    return player.page.locator(f".desk[data-table='{code}']")


async def tap(player, control):
    """As a person would, once the tables have come to rest."""
    await control.wait_for()
    await expect(player.page.locator(".desks[aria-busy]")).to_have_count(0)
    await control.tap()


async def expect_desks(player, *wanted):
    """The cards in order: a table's code, an empty table's preset, or None for a gap."""
    await player.page.wait_for_function(
        """(wanted) => JSON.stringify(wanted) === JSON.stringify([...document.querySelectorAll(".desks > li > *")]
            .map(({dataset}) => dataset.table ?? dataset.empty ?? null))""",
        arg=list(wanted),
    )


async def seated_at(player):
    return await player.page.get_attribute(".at-table[data-room]", "data-room")


async def leave_table(player):
    await player.press("menu")
    await player.press("exit", "menu")


def followed(player):
    """The club that the page last asked its socket to follow."""
    return [command["club"] for command in player.sent if command["t"] == "hall"][-1]
