"""A room that opens on a given hand, and a log of each step that a table shows of it."""

from deploy.client import Client

NAMES = ("阿强", "小芳", "老王", "Mei")

_WATCH = """() => {
    const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
    const middle = (element) => {
        const { left, top, width, height } = element.getBoundingClientRect();
        return [left + width / 2, top + height / 2];
    };
    // Where an element is when its motion is over, and how long it lay still before.
    const departure = (element) => {
        const [flight] = element.getAnimations().filter((one) => one.effect.getTiming().delay > 0);
        if (!flight) return [];
        const { delay, duration } = flight.effect.getTiming();
        const now = flight.currentTime;
        flight.currentTime = delay + duration;
        const [x, y] = middle(element);
        flight.currentTime = now;
        const plate = all(".plate").findIndex((one) => Math.hypot(middle(one)[0] - x, middle(one)[1] - y) < 8);
        return [{ delay, plate }];
    };
    window.stepsSeen = [];
    new MutationObserver(() => {
        if (!document.querySelector(".at-table[data-playing]")) return;
        const step = {
            cards: all(".front").map((front) => all(".poker", front).length),
            said: all(".front").map((front) => all(".spoken, .mark", front).map((one) => one.textContent).join()),
            lit: all(".seat").flatMap((seat, index) => (seat.querySelector(".on-turn") ? [index] : [])),
            held: all(".pick").length,
            buttons: all(".actions button").length,
            leaving: all("[data-to]").flatMap(departure),
        };
        if (JSON.stringify(step) !== JSON.stringify(stepsSeen[stepsSeen.length - 1])) stepsSeen.push(step);
    }).observe(document.getElementById("app"), { subtree: true, childList: true, attributes: true });
}"""


async def watch_steps(page):
    await page.evaluate(_WATCH)


async def seen_steps(page):
    """What the table showed in each step since `watch_steps`. Lists are by seat."""
    await page.wait_for_function("() => stepsSeen.length && !document.querySelector('[data-playing]')")
    return await page.evaluate("stepsSeen.splice(0)")


class StepRoom:
    """`players` has a browser for some seats. `move` makes the moves of the others."""

    def __init__(self, clients, players):
        self.clients, self.players = clients, players

    @classmethod
    async def open(cls, cluster, visit, monkeypatch, game, hand, browsers, **device):
        clients = [await Client.sign_up(cluster.url, name) for name in NAMES[: len(hand.view(0)["counts"])]]
        monkeypatch.setattr(f"engine.{game}.GAME.start", lambda *_: hand)
        async with clients[0] as owner:
            code = await owner.create_room(game, hands=2)
            for guest in clients[1:]:
                async with guest:
                    await guest.join(code)
                    await guest.ready()
            await owner.ready()
            await owner.until(lambda state: state["view"])
        players = {}
        for seat in browsers:
            players[seat] = player = await visit(go=False, **device)
            player.api = clients[seat]
            await player.open()
            await player.page.wait_for_selector(f".felt[data-game={game}]")
        return cls(clients, players)

    async def move(self, seat, move):
        async with Client(self.clients[seat].url, self.clients[seat].token) as client:
            await client.until(lambda state: state["legal"])
            await client.move(move)

    async def lift(self, seat, *cards):
        # A card that waits its turn in the deal lies still, but not in its place.
        dealt = "() => !document.querySelector('.own').getAnimations({ subtree: true }).length"
        await self.players[seat].page.wait_for_function(dealt)
        for card in cards:
            await self.players[seat].page.tap(f".pick[data-card='{card}']", position={"x": 10, "y": 15})
