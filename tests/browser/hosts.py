"""A host at a browser, with a club or with rooms for others."""

import asyncio

from playwright.async_api import expect

from tests.clubs.rig import Founded
from tests.support.playing import play

MARKUP = '<b>"阿,强"</b>&amp;'
LONGEST = "一个名字特别特别特别特别特别特别特别特别长的玩家"
WECHAT = "Mozilla/5.0 (Linux; Android 13) AppleWebKit/537.36 Chrome/116.0 Mobile Safari/537.36 MicroMessenger/8.0.49"
_LOSE_ANSWERS = """(ending) => {
    const real = fetch;
    window.fetch = async (url, init) => {
        const answer = await real(url, init);
        if (url.endsWith(ending)) throw new TypeError("Failed to fetch");
        return answer;
    };
}"""


async def found_club(cluster, owner, names=(), cards=12, **terms):
    """`owner` is at a browser. The members are connected clients."""
    club = await owner.api.create_club("老友会")
    if cards:
        await club.deposit(cards)
    founded = Founded(owner.api, club, await club.add_preset("快局", "laomazi", hands=1, **terms), [])
    for name in names:
        founded.members.append(await founded.admit(await cluster.player(name)))
    return founded


async def open_at(player, path, steps, dialog):
    """Sign in, and load an address with steps as a reload would. Returns the dialog that it leads to."""
    await player.open()
    await player.page.goto("about:blank")
    await player.page.goto(f"{player.url}{path}#{steps}")
    await expect(player.dialog(dialog)).to_be_visible()
    return player.dialog(dialog)


async def manage(player, club, page=""):
    return await open_at(player, f"/c/{club.id}", f"manage={page}" if page else "manage", f"manage-{page}".rstrip("-"))


def row_of(dialog, client):
    return dialog.locator(f"[data-player='{client.player_id}']")


async def agree(player, words):
    await expect(player.dialog("confirm")).to_contain_text(words)
    await player.press("confirm", "confirm")


async def lose_answers(page, ending):
    """Until the page is reloaded, requests to this path arrive, and their answers do not."""
    await page.evaluate(_LOSE_ANSWERS, ending)


async def play_with_one_on_auto(clients):
    """The first client hands over to auto-play at the deal, and the others play to the end."""
    absent, *present = clients
    await asyncio.gather(*(client.ready() for client in clients))
    await absent.until(lambda state: state["phase"] == "playing")
    await absent.set_auto(True)
    await play(present)
