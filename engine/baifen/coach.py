"""What a move does, in words."""

from engine.baifen.cards import DECK, HEIGHT, POINTS, SEATS, SUIT_UNDER, SUITS, points_in, winning_place
from engine.baifen.scoring import FULL_CONTRACT
from engine.baifen.words import CALLS, CARD_CALLS, SUIT_NAMES
from engine.coaching import Explanation, counted, listing
from engine.game import Json
from engine.moves import Move
from engine.words import Text

_FOURFOLD = Text("输赢都是4倍", "wins or loses fourfold")


def explain(view: Json, move: Move) -> Explanation:
    verb, value = move["do"], move.get("value", "")
    if verb == "bid":
        most = FULL_CONTRACT - value
        promise = Text(
            f"当庄就要赢最后一轮，并让闲家最多抓{most}分",
            f"as declarer you must take the last trick and hold the defenders to {most} points",
        )
        return Explanation(Text(f"叫{value}分", f"Bid {value}"), [promise, *[_FOURFOLD] * (not most)])
    if verb == "pass":
        return Explanation(CALLS["pass"], [Text("退出叫分，这局不当庄", "leaves the auction for good")])
    if verb == "grab":
        return Explanation(
            CALLS["grab"], [Text("马上当庄，闲家一分也不能抓", "declares at once, to give up no point"), _FOURFOLD]
        )
    if verb == "trump":
        count = sum(SUIT_UNDER[value][card] == value for card in view["hand"])
        return Explanation(
            CALLS[f"trump_{value.lower()}"], [Text(f"你有{count}张主牌", f"gives you {counted(count, 'trump')}")]
        )
    if verb == "call":
        name, helps = _name(value), Text("拿着它的人是你的帮手", "its holder becomes your helper")
        return Explanation(Text(f"叫{name.zh}", f"Call the {name.en.lower()}"), [helps, _higher_out(view, value)])
    return _burial(view, move["cards"]) if verb == "bury" else _play(view, *move["cards"])


def _burial(view: Json, cards: list[str]) -> Explanation:
    names, kept = listing(map(_name, cards)), [card for card in view["hand"] if card not in cards]
    effects = [Text(f"扣下{points_in(cards)}分，闲家抓不到", f"keeps {points_in(cards)} points from the defenders")]
    if voids := [
        SUIT_NAMES[suit] for suit in SUITS if suit != view["trump"] and all(card[-1] != suit for card in kept)
    ]:
        suits = listing(voids)
        effects.append(Text(f"断了{suits.zh}，可以用主牌杀", f"leaves no {suits.en.lower()}, so you can trump them"))
    return Explanation(Text(f"扣{names.zh}", f"Bury: {names.en}"), effects)


def _play(view: Json, card: str) -> Explanation:
    trump, trick = view["trump"], [*(play["card"] for play in view["trick"]), card]
    place, points, suit_of = winning_place(trick, trump), points_in(trick), SUIT_UNDER[trump]
    if place < len(trick) - 1:
        effects = [Text("大不过桌上的牌", "does not win the trick"), *_gift(view, card, view["trick"][place]["seat"])]
    elif len(trick) == SEATS:
        effects = [Text(f"赢下这一轮，得{points}分", f"wins the trick, with {points} points")]
    else:
        effects = [Text("暂时最大", "takes the trick so far")] * (len(trick) > 1) + [_higher_out(view, card)]
        effects += [Text(f"带着{POINTS[card]}分", f"carries {POINTS[card]} points")] * bool(POINTS[card])
    if card == view["called"]:
        effects.append(Text("亮明你是帮手", "shows that you are the helper"))
    if len(view["hand"]) > 1 and [each for each in view["hand"] if suit_of[each] == trump] == [card]:
        effects.append(Text("用掉最后一张主牌，最后一轮就难赢了", "spends your last trump before the last trick"))
    return Explanation(_name(card), effects)


def _gift(view: Json, card: str, winner: int) -> list[Text]:
    if not (points := POINTS[card]):
        return []
    if "defenders" not in view:
        return [Text(f"送出{points}分", f"gives {points} points to whoever does")]
    if (winner in view["defenders"]) == (view["turn"] in view["defenders"]):
        return [Text(f"给同伴加{points}分", f"adds {points} points to your side's trick")]
    return [Text(f"送给对方{points}分", f"gives the other side {points} points")]


def _higher_out(view: Json, card: str) -> Text:
    suit_of, on_table = SUIT_UNDER[view["trump"]], (play["card"] for play in view.get("trick", ()))
    seen = set(view["hand"]).union(on_table, view.get("buried", ()), *view.get("played", ()))
    higher = sum(suit_of[each] == suit_of[card] and HEIGHT[each] > HEIGHT[card] for each in DECK if each not in seen)
    if higher:
        return Text(f"这门外面还有{higher}张更大的", f"{counted(higher, 'higher card')} of its suit still out")
    return Text("这门外面没有更大的", "no higher card of its suit is out")


def _name(card: str) -> Text:
    return CALLS[CARD_CALLS[card]]
