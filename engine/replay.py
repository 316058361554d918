"""A finished hand, step by step, with every seat's cards shown."""

from copy import deepcopy

from engine.game import Hand, Json
from engine.judge import read_seat_move, start_record
from engine.words import Refusal


def replay(record: Json) -> Json:
    """A rule corrected since the hand was played may cut the steps short. Its recorded summary stands."""
    steps: list[Json] = []
    seats = len(record["deal"]["hands"])
    try:
        _, hand = start_record(record)
        steps.append(_step(hand, seats, None))
        for number, move in enumerate(record["moves"]):
            hand.apply(*read_seat_move(move, seats))
            steps.append(_step(hand, seats, move) | ({"auto": True} if number in record.get("auto", ()) else {}))
        complete = hand.result is not None
    except Refusal:
        complete = False
    return {"steps": steps, "complete": complete, "summary": record["summary"]}


def _step(hand: Hand, seats: int, move: Json | None) -> Json:
    private = [hand.private_view(seat) for seat in range(seats)]
    return deepcopy({"move": move, "events": hand.events, "view": hand.public_view(), "seats": private})
