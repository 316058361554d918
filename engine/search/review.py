"""复盘: the value of each choice at a seat's decisions, given only what the seat could see then."""

from collections.abc import Callable

from engine.game import Game, Json
from engine.judge import read_seat_move
from engine.moves import Move, find_move
from engine.search.advice import Steps, observe_deal, sampler_for
from engine.search.knowledge import Knowledge
from engine.search.race import Entrant, Race
from engine.search.sampler import Choice, Sampler, is_forced
from engine.words import IllegalMove

_BUDGETS_A_HAND = 36
"""How many of a strong bot's budgets a seat's whole review may spend."""
_MOST_BUDGETS_A_DECISION = 4
_SHARE_OF_THE_RACE = 0.5
"""The rest of a decision's budget compares the move that was made with the best, in fresh deals."""
_DEALS_FOR_A_SCORE = 24
_MISTAKE_IN_ERRORS = 2.5
_LEAST_MISTAKE = 0.5
"""Of a game's spread. A smaller gap is no mistake, however certain."""


def advise(game: Game, known: Knowledge) -> Steps[Json]:
    """The best `move` and the `values` of all, as a review would find them."""
    sampler = sampler_for(game, known)
    race = yield from _valued(sampler, sampler.choices(), _play_outs(sampler, _MOST_BUDGETS_A_DECISION))
    return {"move": race.leader.move, "values": _explained(game, known, race.values())}


def review(record: Json, seat: int, on_progress: Callable[[float], None] = lambda _: None) -> Steps[Json]:
    """Raises `Refusal` for a game without a search. A rule corrected since the hand may cut the review short."""
    game, decisions, complete = _decisions(record, seat)
    budgets = min(_BUDGETS_A_HAND / max(len(decisions), 1), _MOST_BUDGETS_A_DECISION)
    reviewed: list[Json] = []
    for step, known, made in decisions:
        found = yield from _review_decision(sampler_for(game, known), made, budgets)
        found["values"] = _explained(game, known, found["values"])
        auto = {"auto": True} if isinstance(by_bot := record.get("auto"), list) and step in by_bot else {}
        reviewed.append({"step": step, "legal": known.legal, **found, **auto})
        on_progress(len(reviewed) / len(decisions))
    return {"seat": seat, "complete": complete, "decisions": reviewed, "score": record["result"]["scores"][seat]}


def _play_outs(sampler: Sampler, budgets: float) -> int:
    return round(budgets * sampler.review_effort * sampler.play_outs)


def _explained(game: Game, known: Knowledge, values: list[Json]) -> list[Json]:
    return [value | game.explain(known.view, known.seat, known.options, value["move"]).json() for value in values]


def _decisions(record: Json, seat: int) -> tuple[Game, list[tuple[int, Knowledge, Move]], bool]:
    game, observer = observe_deal(record)
    decisions = []
    for step, entry in enumerate(record["moves"]):
        try:
            mover, move = read_seat_move(entry, len(record["deal"]["hands"]))
            known = observer.knowledge(seat) if mover == seat else None
            observer.apply(mover, move)
        except IllegalMove:
            break
        if known is not None and not is_forced(known.legal):
            decisions.append((step, known, move))
    return game, decisions, observer.hand.result is not None


def _valued(sampler: Sampler, choices: list[Choice], budget: int) -> Steps[Race]:
    race = Race(sampler, choices)
    yield from race.run(budget, everyone=True)
    yield from race.deal([race.leader], _DEALS_FOR_A_SCORE - len(race.leader.scores))
    return race


def _review_decision(sampler: Sampler, made: Move, budgets: float) -> Steps[Json]:
    choices, budget = sampler.choices(), _play_outs(sampler, budgets)
    listed = [choice.move for choice in choices]
    # A move may say more than its legal form, such as which suits it plays.
    move = find_move(made, listed) or find_move({key: made[key] for key in made if key != "groups"}, listed)
    if move is None:
        choices.append(Choice(move := made, sampler.spread / 2))
    race = yield from _valued(sampler, choices, round(_SHARE_OF_THE_RACE * budget))
    played, best = next(each for each in race.entrants if each.move == move), race.leader
    values, is_mistake = race.values(), False
    if played is not best:
        deals = max((budget - race.play_outs) // 2, _DEALS_FOR_A_SCORE)
        is_mistake = yield from _compare(race, played, values, deals, _LEAST_MISTAKE * sampler.spread)
    return {"move": move, "best": values[0]["move"], "mistake": is_mistake, "values": values}


def _compare(race: Race, played: Entrant, values: list[Json], deals: int, least: float) -> Steps[bool]:
    """Corrects `values`. The leader won the race partly by luck, so only fresh deals can show a mistake."""
    best, made = Entrant(race.leader.move, race.leader.lag), Entrant(played.move, played.lag)
    for share in (deals // 3, deals - deals // 3):
        yield from race.deal([best, made], share)
        measured, weighed = race.measured_gap(best, made), race.gap(best, made)
        if measured.mean + measured.error < least:
            break
    value = next(each for each in values if each["move"] == played.move)
    value.update(value=round(values[0]["value"] - max(weighed.mean, 0), 2), error=round(weighed.error, 2))
    value["play_outs"] += len(made.scores)
    values.sort(key=lambda each: -each["value"])
    return all(gap.mean > max(least, _MISTAKE_IN_ERRORS * gap.error) for gap in (measured, weighed))
