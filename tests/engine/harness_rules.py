"""Checks that a game keeps the contract of engine/game.py. Each takes a `Trial` and raises `Broken`."""

import gc
import re
from collections import Counter
from random import Random
from types import FunctionType, ModuleType

from deploy.drills.random_play import fill_in
from engine.judge import judge
from engine.moves import move_key, read_move
from engine.payments import scores_from
from engine.words import IllegalMove
from tests.engine.harness import Broken, expect, expect_same, is_listed, outward_state, sight, wire

MOST_MOVES_TRIED = 8


def cards_are_conserved(trial):
    deck = Counter(trial.game.deck())
    for played in trial.hands:
        for hand, where in played.positions():
            expect_same(dict(Counter(trial.probe.all_cards(hand))), dict(deck), where, "cards are not conserved")


def hands_end_with_balanced_scores(trial):
    for played in trial.hands:
        scores, where = played.result["scores"], played.name
        expect([type(score) for score in scores] == [int] * played.seats, where, f"malformed scores {scores}")
        expect(sum(scores) == 0, where, f"scores {scores} do not sum to zero")
        expect(played.result["next_dealer"] in range(played.seats), where, "next_dealer is no seat")
        summary = wire(played.after(len(played.moves)).summary())
        expect(summary.keys() >= {"scores", "hands", "titles"}, where, "the summary lacks scores, hands or titles")
        expect_same(summary["scores"], scores, where, "the summary's scores are not the result's")
        hands, titles = summary["hands"], summary["titles"]
        one_per_seat = isinstance(hands, list) and len(hands) == played.seats and all(map(_is_strings, hands))
        expect(one_per_seat, where, f"the summary's `hands` must be a list of cards for each seat, not {hands}")
        expect(_is_strings(titles), where, f"the summary's `titles` must be a flat list of ids, not {titles}")
        if "payments" in summary:
            for payment in summary["payments"]:
                complaint = f"a payment needs seats in `from` and `to`, whole `points` and a `why`, unlike {payment}"
                expect(_is_payment(payment, played.seats), where, complaint)
            paid = scores_from(summary["payments"], played.seats)
            expect_same(paid, scores, where, "the payments do not add up to the scores")
    scored = sum(any(played.result["scores"]) for played in trial.hands)
    expect(scored >= len(trial.hands) / 4, trial.game.id, f"only {scored} hands scored, too few to test scoring")


def _is_strings(value):
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_payment(value, seats):
    return (
        isinstance(value, dict)
        and all(value.get(key) in range(seats) for key in ("from", "to"))
        and type(value.get("points")) is int
        and isinstance(value.get("why"), str)
    )


def listed_moves_are_accepted(trial):
    rng = Random(1)
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        for seat in hand.waiting():
            legal = hand.legal(seat)
            expect(len(set(map(move_key, legal))) == len(legal), where, "a move is listed twice")
            for entry in rng.sample(legal, min(len(legal), MOST_MOVES_TRIED)):
                move = _reordered(rng, fill_in(rng, entry, hand.view(seat)))
                try:
                    trial.copy(hand).apply(seat, read_move(move))
                except IllegalMove as refusal:
                    raise Broken(f"seat {seat}'s listed move {move} is refused: {refusal} [{where}]") from refusal


def _reordered(rng, move):
    move = wire(move)
    for cards in (move.get("cards", []), move.get("groups", []), *move.get("groups", [])):
        rng.shuffle(cards)
    return move


def other_moves_change_nothing(trial):
    rng, deck = Random(2), trial.game.deck()
    elsewhere = [move for played, index in trial.sample for _, move in played.moves[index : index + 1]]
    for played, index in [*trial.sample, *((played, len(played.moves)) for played in trial.hands)]:
        hand, where = played.after(index), played.where(index)
        before = outward_state(hand, played.seats), wire(hand.events)
        mover, made = played.moves[min(index, len(played.moves) - 1)]
        offered = [fill_in(rng, rng.choice(hand.legal(seat)), hand.view(seat)) for seat in hand.waiting()]
        tries = [(seat, move) for seat in range(played.seats) for move in (made, *offered)]
        tries += [(mover, move) for move in rng.sample(elsewhere, 12)]
        for base in (made, *offered):
            tries += [(mover, move) for move in _mutations(rng, base, deck, hand.view(mover)["hand"] or deck)]
        for seat, move in tries:
            if not is_listed(move, hand, seat):
                _expect_refusal(hand, seat, move, where)
        after = outward_state(hand, played.seats), wire(hand.events)
        expect_same(list(before), list(after), where, "a refused move changed the hand")


def _mutations(rng, move, deck, held):
    yield {**move, "do": "dance"}
    for key, values in {
        "cards": ([], [rng.choice(held)], ["??"]),
        "groups": ([], [[]], [[rng.choice(held)] * 3]),
        "value": (0, -5, 83, 105, "", "??", rng.choice(held), str(move.get("value"))),
    }.items():
        yield {name: value for name, value in move.items() if name != key}
        yield from ({**move, key: value} for value in values)
    if cards := move.get("cards"):
        yield from ({**move, "cards": changed} for changed in _changed_cards(rng, cards, deck, held))
    if groups := move.get("groups"):
        yield {**move, "groups": groups[1:]}
        yield {**move, "groups": [*groups, groups[0]]}
        yield from ({**move, "groups": [group, *groups[1:]]} for group in _changed_cards(rng, groups[0], deck, held))


def _changed_cards(rng, cards, deck, held):
    yield cards[1:]
    for card in (cards[-1], rng.choice(held), rng.choice(deck), "??"):
        yield [*cards, card]
        yield [card, *cards[1:]]


def _expect_refusal(hand, seat, move, where):
    try:
        hand.apply(seat, read_move(move))
    except IllegalMove as refusal:
        well_worded = re.fullmatch(r"[a-z][a-z0-9_]*", refusal.code) and all(refusal.text)
        expect(well_worded, where, f"the refusal {refusal.code!r} needs a snake_case code and both languages")
    except Exception as crash:
        raise Broken(f"seat {seat}'s unlisted move {move} raised {crash!r} [{where}]") from crash
    else:
        raise Broken(f"seat {seat}'s unlisted move {move} is accepted [{where}]")


def a_loaded_hand_has_the_same_future(trial):
    """A hand that is saved and loaded before every move keeps step with one that never is."""
    for played in trial.hands[::5]:
        reloaded = played.after(0)
        for (hand, where), step in zip(played.positions(), [*played.moves, None], strict=True):
            expect_same(wire(reloaded.events), wire(hand.events), where, "a loaded hand has other events")
            reloaded = trial.copy(reloaded)
            expect(reloaded.events == [], where, "a hand just loaded has events")
            states = outward_state(reloaded, played.seats), outward_state(hand, played.seats)
            expect_same(*states, where, "a loaded hand differs")
            if step:
                reloaded.apply(step[0], read_move(step[1]))
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        loaded = trial.copy(hand)
        for seat, move in played.moves[index:]:
            loaded.apply(seat, read_move(move))
        expect_same(wire(loaded.result), played.result, where, "a loaded hand ends differently")


def saves_share_nothing_mutable(trial):
    for played, index in [*trial.sample[:100], *((played, len(played.moves)) for played in trial.hands[:10])]:
        hand, where = played.after(index), played.where(index)
        saved = hand.save()
        as_written = wire(saved)
        for owner, name in ((hand, "the hand"), (trial.game.load(saved), "the hand loaded from it")):
            parts = _mutable_parts(owner)
            shared = [part for key, part in _mutable_parts(saved).items() if key in parts]
            expect(not shared, where, f"the save shares {shared[:1]} with {name}")
        expect_same(wire(saved), as_written, where, "loading changed the save")


def _mutable_parts(root):
    found, queue = {}, [root]
    while queue:
        part = queue.pop()
        if id(part) not in found and not isinstance(part, str | int | type | ModuleType | FunctionType):
            found[id(part)] = part
            queue += gc.get_referents(part)
    return {key: part for key, part in found.items() if isinstance(part, list | dict | set)}


def decision_counts_questions(trial):
    for played in trial.hands:
        hand = played.after(0)
        for count, (mover, move) in enumerate(played.moves, 1):
            where, decision = played.where(count), hand.decision
            unanswered = {seat: wire(hand.legal(seat)) for seat in hand.waiting() if seat != mover}
            hand.apply(mover, read_move(move))
            asked = {seat: wire(hand.legal(seat)) for seat in range(played.seats) if hand.legal(seat)}
            expect_same(sorted(hand.waiting()), list(asked), where, "waiting() is not the seats that have moves")
            if hand.result is not None:
                expect(not asked, where, "a finished hand has legal moves")
                expect(hand.decision >= decision, where, "`decision` fell")
            elif all(unanswered.get(seat) == legal for seat, legal in asked.items()):
                expect(hand.decision == decision, where, "`decision` changed while one question was still open")
            else:
                expect(hand.decision > decision, where, "`decision` did not rise for a new question")


def views_and_events_are_well_formed(trial):
    game = trial.game
    needed = {"tagline", *(f"rules_{number}" for number in range(1, 6))}
    expect(needed <= game.words.keys(), game.id, "`words` needs `tagline` and `rules_1` to `rules_5`")
    expect(all(re.fullmatch(r"[\w-]+", say, re.ASCII) for say in game.calls), game.id, "a call's id is no file name")
    for played in trial.hands:
        for hand, where in played.positions():
            public = hand.public_view()
            expect(public.keys() >= {"dealer", "turn", "counts"}, where, "the public view lacks dealer, turn or counts")
            for seat in range(played.seats):
                private = hand.private_view(seat)
                both = public.keys() & private.keys()
                expect(not both, where, f"{both} is both public and private")
                expect("hand" in private, where, "the private view has no `hand`")
                expect(private.get("prompts") != [], where, "empty `prompts` must be left out")
                _expect_named(private.get("prompts", ()), game.words, where, "words")
            for event in hand.events:
                expect("e" in event and event.get("to", 0) in range(played.seats), where, f"malformed event {event}")
                _expect_named([event["say"]] if "say" in event else [], game.calls, where, "calls")
        _expect_named(_word_ids(wire([hand.result, hand.summary()])), game.words, played.name, "words")


def _expect_named(ids, names, where, table):
    for word in ids:
        expect(isinstance(word, str) and word in names, where, f"{word!r} is not in `{table}`")


def _word_ids(value):
    if isinstance(value, dict):
        yield from (title for title in value.get("titles", ()) if isinstance(title, str))
        yield from (value[key] for key in ("why", "title") if key in value)
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from _word_ids(part)


def the_judge_agrees(trial):
    for played in trial.hands:
        answer = wire(judge(played.record()))
        expect_same(answer, {"legal": [], "result": played.result}, played.name, "the judge answers otherwise")


def the_bot_and_the_clock_move_legally(trial):
    """Every bot move of the matches was checked as it was made. This asks in positions that others reached too."""
    for played, index in trial.sample:
        hand, where = played.after(index), played.where(index)
        before = outward_state(hand, played.seats)
        for seat in hand.waiting():
            move = wire(trial.game.bot(hand.view(seat), hand.legal(seat)))
            expect(is_listed(move, hand, seat), where, f"the bot's move {move} is not legal")
            again = wire(trial.game.bot(*sight(hand, seat).values()))
            expect_same(again, move, where, "the bot moves otherwise on the same view as JSON")
            forced = hand.on_clock(seat)
            expect(forced is None or is_listed(forced, hand, seat), where, f"the clock's move {forced} is not legal")
        expect_same(outward_state(hand, played.seats), before, where, "asking the bot changed the hand")


CHECKS = (
    hands_end_with_balanced_scores,
    cards_are_conserved,
    listed_moves_are_accepted,
    other_moves_change_nothing,
    a_loaded_hand_has_the_same_future,
    saves_share_nothing_mutable,
    decision_counts_questions,
    views_and_events_are_well_formed,
    the_judge_agrees,
    the_bot_and_the_clock_move_legally,
)
