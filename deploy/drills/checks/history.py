"""A match's history: each hand follows from its seed and the hand before, and adds up to the totals."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from deploy.drills.checks.hands import check_hand
from deploy.drills.checks.matches import canonical
from deploy.drills.checks.observations import SeatTrace
from deploy.drills.checks.violation import Violation
from deploy.drills.checks.voided_hands import find_moves
from engine.dealing import deal_hand
from engine.game import Json
from engine.registry import GAMES


def check_history(
    history: Json, has_auto_play: bool, by_hand: dict[int, dict[int, SeatTrace]], counts: Counter[str]
) -> Iterator[Violation]:
    game, options, records = GAMES[history["game"]], history["options"], history["hands"]
    seats, dealer, carry = game.seats(options), None, game.read_carry({})
    bots = [index for index, seat in enumerate(history["seats"]) if seat["bot"]]
    played_for = range(seats) if has_auto_play else bots
    for number, record in enumerate(dealt_hands(history), 1):
        traces, finished = by_hand.get(number, {}), number <= len(records)
        deal = deal_hand(game, options, record["seed"], record["entropy"], dealer)
        moves = record["moves"] if finished else find_moves(game, game.start(options, carry, deal), traces, played_for)
        hand = game.start(options, carry, deal)
        auto = record.get("auto", [])
        found = list(check_hand(game, hand, seats, moves, traces, None if has_auto_play and not finished else auto))
        people = [index for index, move in enumerate(moves) if has_auto_play and move["seat"] not in bots]
        if auto != sorted(set(auto).intersection(people)):
            found.append(Violation("auto_play", f"the marks {auto} are not all on moves that auto-play may make"))
        due: Json = {"commitment": sha256(record["seed"].encode()).hexdigest()}
        if finished:
            due.update(number=number, game=game.id, options=options, carry=carry, deal=deal.json(), result=hand.result)
            due.update(summary=hand.result and hand.summary())
            dealer, carry = record["result"]["next_dealer"], record["result"]["carry"]
        else:
            due.update(hand=number)
            if hand.result is not None:
                found.append(Violation("kept", "was played to its end, but is recorded as void"))
        if wrong := [key for key in due if canonical(record[key]) != canonical(due[key])]:
            found.append(Violation("score", f"the replay gives another {', '.join(wrong)}"))
        yield from (each._replace(detail=f"hand {number}: {each.detail}") for each in found)
        counts.update({"hands" if finished else "voided_hands": 1, "moves": len(moves), "auto_moves": len(auto)})
    if history["totals"] != totals_after(history, len(records)) or history["hands_played"] != len(records):
        yield Violation("score", f"the totals {history['totals']} are not the sum of its {len(records)} hands")
    in_play = len(records) + 1 if history["closed_at"] is None else None
    for number in by_hand:
        if number > len(dealt_hands(history)) and number != in_play:
            yield Violation("kept", f"hand {number} was seen, but is not in the history")


def dealt_hands(history: Json) -> list[Json]:
    """The finished hands, and then the voided one."""
    return [*history["hands"], *([history["voided"]] if history["voided"] else [])]


def totals_after(history: Json, hands: int) -> list[int]:
    stake = GAMES[history["game"]].stake(history["options"])
    scores = [record["result"]["scores"] for record in history["hands"][:hands]]
    return [stake * sum(each[seat] for each in scores) for seat in range(len(history["seats"]))]
