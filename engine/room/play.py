"""From ready to the deal, through the moves, to a hand's settlement."""

import orjson

from engine.dealing import deal_hand
from engine.game import DEAL_S, Event, Hand, Json
from engine.moves import Move
from engine.room.closing import close, reveal
from engine.room.commands import BotMove, MakeMove, Ready, TimeOut
from engine.room.effects import Effects
from engine.room.refusals import refusal
from engine.room.state import Room
from engine.saving import dumps_to_keep
from engine.waits import Ready as ReadyHand


def ready(room: Room, now: float, index: int, command: Ready) -> Effects:
    if room.phase == "playing":
        raise refusal("wrong_phase")
    return make_ready(room, now, index, command.entropy)


def make_ready(room: Room, now: float, index: int, entropy: str | None) -> Effects:
    seat = room.seat(index)
    if seat.ready:
        return Effects([])
    seat.ready, seat.entropy = True, entropy
    return deal_if_ready(room, now, Effects([{"e": "ready", "seat": index}]))


def deal_if_ready(room: Room, now: float, effects: Effects) -> Effects:
    if not all(seat is not None and seat.ready for seat in room.seats):
        return effects
    if room.phase == "waiting":
        effects.started = effects.listed = True
    deal = deal_hand(room.game, room.terms.options, room.seed, room.entropy, room.dealer)
    room.deal = dumps_to_keep(deal.json())
    room.hand = hand = room.game.start(room.terms.options, room.carry, deal)
    room.phase, room.revealed = "playing", None
    for _, seat in room.people():
        seat.ready = False
    effects.events += [{"e": "hand_started"}, *hand.events]
    return _go_on(room, hand, now, effects)


def move(room: Room, now: float, index: int, command: MakeMove | BotMove) -> Effects:
    if command.ask != room.seat(index).ask:
        raise refusal("stale")
    if room.phase != "playing":
        raise refusal("wrong_phase")
    return make_move(room, now, index, command.move)


def bot_move(room: Room, now: float, command: BotMove) -> Effects:
    if not room.seat(command.seat).bot:
        raise refusal("stale")
    return move(room, now, command.seat, command)


def time_out(room: Room, now: float, command: TimeOut) -> Effects:
    index = command.seat
    deadline = room.seat(index).deadline
    if room.hand is None or deadline is None or now < deadline or (default := room.hand.on_clock(index)) is None:
        raise refusal("stale")
    effects = make_move(room, now, index, default)
    effects.events = [{"e": "timed_out", "seat": index, "to": index}, *effects.events]
    return effects


def suggest(room: Room, index: int) -> Move:
    """What a bot would do, from this seat's view alone."""
    if room.hand is None or room.seat(index).decision is None:
        raise refusal("not_your_turn")
    return room.game.bot(room.hand.view(index), room.hand.legal(index))


def bot_choice(room: Room, index: int) -> Move:
    """The move that the room makes for a bot."""
    suggested = suggest(room, index)
    assert room.hand is not None
    return room.hand.spell_out(index, suggested)


def record_so_far(room: Room) -> bytes:
    """The hand in play as a judge's record. It has every hidden card."""
    return orjson.dumps(_record(room))


def coach(room: Room, index: int) -> list[Json]:
    """What each of the seat's choices does, from its view alone. The bot's own comes first."""
    if not room.terms.practice:
        raise refusal("coach_off")
    advised = suggest(room, index)
    assert room.hand is not None
    view, legal = room.hand.view(index), room.hand.legal(index)
    moves = [advised, *(move for move in legal if move != advised and "choose" not in move)]
    return [{"move": move, **room.game.explain(view, index, room.terms.options, move).json()} for move in moves]


def waits(room: Room, index: int) -> list[ReadyHand]:
    """What this seat would win on, from its view alone. Empty outside a hand."""
    if room.phase != "playing" or room.hand is None:
        return []
    return room.game.waits(room.hand.view(index), index, room.terms.options)


def playing_time(room: Room, events: list[Event]) -> float:
    """The seconds that every seat's client takes to show these events, at the normal speed."""
    dealt = any(event["e"] == "hand_started" for event in events)
    return room.game.playing_time(events) + dealt * DEAL_S


def make_move(room: Room, now: float, index: int, made: Move) -> Effects:
    hand = room.hand
    assert hand is not None
    hand.apply(index, made)
    room.moves += b'{"seat":%d,%b,' % (index, orjson.dumps(made)[1:])
    # Whatever the mover is asked next is a new decision, even if the hand's number stays.
    room.seat(index).decision = -1
    return _go_on(room, hand, now, Effects(hand.events, told=(index,)))


def _go_on(room: Room, hand: Hand, now: float, effects: Effects) -> Effects:
    room.public_json = None
    waiting = hand.waiting()
    for index, seat in enumerate(room.seats):
        decision = hand.decision if index in waiting else None
        if seat is not None and seat.decision != decision:
            seat.decision = decision
            seat.ask += 1
            timed = decision is not None and hand.on_clock(index) is not None
            seat.deadline = now + _time_to_choose(room, effects) if timed else None
    return effects if hand.result is None else _settle(room, hand, hand.result, now, effects)


def _time_to_choose(room: Room, effects: Effects) -> float:
    clocks = room.terms.clocks
    return clocks.claim_clock_s + (playing_time(room, effects.events) if clocks.waits_for_playback else 0)


def _record(room: Room) -> Json:
    return {
        "game": room.terms.game,
        "options": room.terms.options,
        "carry": room.carry,
        "deal": orjson.Fragment(room.deal),
        "moves": orjson.Fragment(b"[%b]" % bytes(room.moves[:-1])),
    }


def _settle(room: Room, hand: Hand, result: Json, now: float, effects: Effects) -> Effects:
    terms, fairness = room.terms, reveal(room)
    effects.record = orjson.dumps(
        {
            "number": room.hand_number,
            **_record(room),
            **({"auto": room.auto_moves} if room.auto_moves else {}),
            "result": result,
            "summary": hand.summary(),
            "rules_version": room.game.version,
            "ended_at": now,
            **{key: fairness[key] for key in ("commitment", "seed", "entropy")},
        }
    )
    stake = room.game.stake(terms.options)
    for index, seat in room.taken():
        seat.score += result["scores"][index] * stake
        seat.entropy = None
    room.hands_played += 1
    room.phase, room.dealer, room.carry = "between", result["next_dealer"], result["carry"]
    room.deal, room.moves, room.auto_moves = b"", bytearray(), []
    effects.events = [*effects.events, {"e": "hand_ended"}]
    effects.listed = True
    if result.get("match_over") or room.hands_played == terms.hands:
        close(room, "finished", effects)
    return effects
