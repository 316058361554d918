"""Plays the record of one hand through the engine that the rooms run, and says how it stands."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from typing import TypeGuard

from engine.carry import carry_object
from engine.game import Deal, Game, Hand, Json
from engine.moves import Move, read_move
from engine.options import Options, read_options
from engine.registry import find_game
from engine.words import BadSetup, IllegalMove, Text

_DEAL_KEYS = ("dealer", "hands", "wall", "cut")
_MOST_CARDS_NAMED = 6


def judge(record: object) -> Json:
    """The legal moves, the result, the first illegal move, or why the record makes no sense."""
    try:
        _, hand = start_record(record)
        assert isinstance(record, dict)
        moves = record.get("moves", [])
        if not isinstance(moves, list):
            raise BadSetup("bad_record", Text("动作记录必须是一个列表", "`moves` must be a list"))
    except BadSetup as refusal:
        return {"error": refusal.text.en, "code": refusal.code}
    seats = len(record["deal"]["hands"])
    for index, raw in enumerate(moves):
        try:
            hand.apply(*read_seat_move(raw, seats))
        except IllegalMove as refusal:
            return {"illegal": index, "reason": refusal.text.en, "reason_zh": refusal.text.zh, "code": refusal.code}
    legal = [{"seat": seat, **move} for seat in hand.waiting() for move in hand.legal(seat)]
    # Games share moves between hands, and the answer is the caller's to change.
    return deepcopy({"legal": legal, "result": hand.result})


def is_match(given: object) -> TypeGuard[Json]:
    """Whether this is a whole match, as `GET /matches/{id}` gives it, and not the record of one hand."""
    return isinstance(given, dict) and "hands" in given and "deal" not in given


def start_record(record: object) -> tuple[Game, Hand]:
    """The record's game, and its hand before any move. Raises `BadSetup`."""
    if not isinstance(record, dict):
        raise BadSetup("bad_record", Text("牌谱的格式不对", "A record is an object with `game`, `deal` and `moves`"))
    game = find_game(record.get("game"))
    options = read_options(game.options, record.get("options", {}))
    carry = carry_object(record.get("carry", {}))
    return game, game.start(options, game.read_carry(carry), _read_deal(game, options, record.get("deal")))


def read_seat_move(raw: object, seats: int) -> tuple[int, Move]:
    """One entry of a record's `moves`. Raises `IllegalMove`."""
    move = read_move(raw)
    seat = raw.get("seat") if isinstance(raw, dict) else None
    if not _is_seat(seat, seats):
        last = seats - 1
        raise IllegalMove("bad_seat", Text(f"座位号必须是 0 到 {last}", f"`seat` must be a number from 0 to {last}"))
    return seat, move


def _read_deal(game: Game, options: Options, given: object) -> Deal:
    if not isinstance(given, dict):
        raise _bad_deal("发牌记录的格式不对", "`deal` must be an object with `dealer`, `hands` and `wall`")
    for key in given:
        if key not in _DEAL_KEYS:
            raise _bad_deal("发牌记录里有多余的内容", f"`deal` has no field {_quoted(key)}")
    seats = game.seats(options)
    dealer, hands, wall, cut = given.get("dealer"), given.get("hands"), given.get("wall", []), given.get("cut")
    if not _is_seat(dealer, seats):
        raise _bad_deal(f"庄家必须是座位 0 到 {seats - 1}", f"`deal.dealer` must be a number from 0 to {seats - 1}")
    if not isinstance(hands, list) or len(hands) != seats or not all(map(_is_cards, hands)):
        raise _bad_deal(f"必须发 {seats} 手牌", f"`deal.hands` must be {seats} lists of card names")
    if not _is_cards(wall):
        raise _bad_deal("牌墙必须是牌的列表", "`deal.wall` must be a list of card names")
    if cut is not None and not _is_cards(cut):
        raise _bad_deal("定庄所抽的牌必须是牌的列表", "`deal.cut` must be a list of card names")
    for seat, size in enumerate(game.hand_sizes(options, dealer)):
        if (dealt := len(hands[seat])) != size:
            raise _bad_deal(f"座位 {seat} 应有 {size} 张牌", f"Seat {seat} must be dealt {size} cards, not {dealt}")
    _check_whole_deck(game.deck(), [card for cards in (*hands, wall) for card in cards])
    return Deal(dealer, [list(cards) for cards in hands], list(wall), None if cut is None else list(cut))


def _check_whole_deck(deck: Sequence[str], laid_out: list[str]) -> None:
    wanted, found = Counter(deck), Counter(laid_out)
    if wanted != found:
        missing, extra = _listed(wanted - found), _listed(found - wanted)
        raise _bad_deal(
            f"发的牌不是整副牌：缺少 {missing}，多出 {extra}",
            f"The deal is not the whole deck: missing {missing}, extra {extra}",
        )


def _is_seat(value: object, seats: int) -> TypeGuard[int]:
    return type(value) is int and 0 <= value < seats


def _is_cards(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(type(card) is str for card in value)


def _listed(cards: Counter[str]) -> str:
    names = [_quoted(card) for card in list(cards.elements())[:_MOST_CARDS_NAMED]]
    return f"[{', '.join(names)}{', ...' if cards.total() > len(names) else ''}]"


def _quoted(name: object) -> str:
    return ascii(name)[:40]


def _bad_deal(zh: str, en: str) -> BadSetup:
    return BadSetup("bad_deal", Text(zh, en))
