"""Tables drawn straight from the engine, for positions that a fair deal would seldom give."""

from engine.game import Deal
from engine.options import read_options
from engine.registry import GAMES

LONG_NAMES = ("一个名字特别特别特别长的玩家", "Wolfgang Amadeus Mozart", "小芳", "老王")

_DRAW = """async ([id, scene]) => {
    const [{ Table }, { loadGame, loadModule }, { show, redraw }] = await Promise.all(
        ["table/table", "table/load", "app/screen"].map((name) => import(`/static/${name}.js`)));
    const { h } = await import("/static/core/dom.js");
    window.movesSent = [];
    const table = new Table(await loadGame(id), await loadModule(id), {
        redraw, send: async (move) => window.movesSent.push(move) });
    table.show(scene);
    show(() => h("main.screen.at-table", null, h("header.bar"), table.module.draw(table)));
}"""


def stacked(game_id, first_cards, dealer=0, **options):
    """A hand in which each seat holds the cards named for it, and the rest follow in the deck's order."""
    game = GAMES[game_id]
    chosen = read_options(game.options, options)
    rest = list(game.deck())
    for card in " ".join(first_cards).split():
        rest.remove(card)
    hands = [cards.split() for cards in first_cards]
    for hand, size in zip(hands, game.hand_sizes(chosen, dealer), strict=True):
        hand += [rest.pop() for _ in range(size - len(hand))]
    return game.start(chosen, game.read_carry({}), Deal(dealer, hands, rest))


async def stage(page, game_id, hand, seat):
    """Draw what this seat sees. Its moves collect in `window.movesSent`."""
    view = hand.view(seat)
    seats = [{"name": name, "bot": False, "online": False, "score": -128} for name in LONG_NAMES[: len(view["counts"])]]
    scene = {"view": view, "legal": hand.legal(seat), "seats": seats, "you": seat, "events": [], "options": {}}
    await page.evaluate(_DRAW, [game_id, scene | {"hand": 1, "seq": 1, "ask": 1}])
