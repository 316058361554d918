"""An honest run passes every check, and each way of doctoring its records is caught."""

import asyncio
import pickle
from random import Random

import orjson
import pytest

from deploy.drills.chaos.players import playing
from deploy.drills.chaos.testbed import SETTINGS
from deploy.drills.checks.board import Board
from deploy.drills.checks.ledger import Prices
from deploy.drills.checks.matches import MatchIndex
from deploy.drills.checks.recording import RecordedEntry
from deploy.drills.checks.verdict import check
from engine.registry import GAMES
from tests.support.local_cluster import LocalCluster
from tests.support.real_cluster import eventually


class Sample:
    """One match of a run, with records that hold nothing else."""

    def __init__(self, records, match_id):
        self.records, self.match = pickle.loads(pickle.dumps(records)), match_id
        self.records = [record for record in self.records if self._keep_only_the_match(record)]
        self.seated = [record for record in self.records if record.account.matches]
        self.first = self.seated[0]
        self.history = self.first.account.matches[0]

    def _keep_only_the_match(self, record):
        account, named, kept = record.account, {}, []
        states = [body for body in bodies(record, "frame") if body["t"] == "state"]
        codes = {state["room"] for state in states if state["match"] == self.match}
        for body in bodies(record, "answer"):
            named[body["key"]] = body["body"].get("match") == self.match
        for entry in record.entries:
            body = entry.body
            if entry.kind == "sent":
                named[body["id"]] = body["room"] in codes
            elif entry.kind == "request":
                named[body["key"]] |= body["match"] == self.match and body["verb"] != "rematch"
            elif entry.kind == "frame" and body["t"] in ("state", "left"):
                if not named.get(body.get("ack"), True):
                    del body["ack"]
                if body["room"] in codes:
                    kept.append(RecordedEntry(entry.at, "frame", orjson.dumps(body)))
                    continue
            if named.get(body.get("id") or body.get("key") or body.get("ack")) and body.get("room") in (None, *codes):
                kept.append(entry)
        record.entries = kept
        account.matches = [match for match in account.matches if match["id"] == self.match]
        account.statement = [each for each in account.statement if each["match"] in (None, self.match)]
        charged = sum(each["amount"] for each in account.statement if each["kind"] == "charge")
        account.me["cards"] = sum(record.granted) - charged
        return bool(codes)

    def caught(self, promise, words):
        violations = check(self.records).violations
        assert any(each.promise == promise and words in each.detail for each in violations), violations

    def change_history(self, change):
        for record in self.seated:
            change(record.account.matches[0])

    def change(self, wanted, change, kind="frame", record=None):
        """Changes the first entry that is as wanted."""
        for each in [record] if record else self.seated:
            for index, entry in enumerate(each.entries):
                if entry.kind == kind and wanted(body := entry.body):
                    change(body)
                    each.entries[index] = entry._replace(text=orjson.dumps(body))
                    return body
        raise AssertionError("the run has no such entry")

    def acknowledged_move(self, hand):
        """A record and its first move of that hand."""
        for record in self.seated:
            for command in MatchIndex([record]).matches[self.match].participants[record.player].commands:
                if command.body["t"] == "move" and command.body["hand"] == hand and command.acknowledged:
                    return record, command
        raise AssertionError("nobody moved")

    @property
    def payer(self):
        return next(each for each in self.seated if any(entry["kind"] == "charge" for entry in each.account.statement))


def bodies(record, kind):
    return [entry.body for entry in record.entries if entry.kind == kind]


def in_play(frame):
    return frame.get("phase") == "playing"


def closings(records):
    return [
        entry.body
        for record in records
        for entry in record.entries
        if entry.kind == "frame" and b'"phase":"closed"' in entry.text
    ]


def is_finished(frame):
    """By two people or more, and with no clock that could have made a move."""
    people = sum(bool(seat and not seat["bot"]) for seat in frame["seats"])
    return frame["reason"] == "finished" and people > 1 and not GAMES[frame["game"]].plays_pot


def finished_match(records):
    """One that was created, since a rematch's terms are known only from the match before it."""
    answers = [answer["body"] for record in records for answer in bodies(record, "answer")]
    created = {answer["match"] for answer in answers if "code" in answer and "seat" not in answer}
    return next((end["match"] for end in closings(records) if is_finished(end) and end["match"] in created), None)


async def honest_run(folder):
    async with (
        LocalCluster(folder, **{**SETTINGS, "bot_pause_s": 0.005}) as cluster,
        playing(cluster.url, cluster.admin_token, Random(1), players=16, think_s=0.01, board=Board(0, 0)) as pool,
    ):
        await eventually(lambda: finished_match(pool.records), 200)
        # Winding down now voids a hand in which somebody has moved.
        states = lambda: [driver.player.state for driver in pool.drivers]  # noqa: E731
        await eventually(lambda: sum(bool(state and in_play(state)) for state in states()) > 8, 60)
        pool.wind_down()
        await eventually(lambda: pool.done)
        await pool.read_accounts()
    return pool.records


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return asyncio.run(honest_run(tmp_path_factory.mktemp("recordings")))


@pytest.fixture(scope="module")
def pickled_match(records):
    sample = Sample(records, finished_match(records))
    assert check(sample.records).violations == []
    return pickle.dumps(sample)


@pytest.fixture
def match(pickled_match):
    return pickle.loads(pickled_match)


@pytest.fixture
def voided(records):
    for match in MatchIndex(records).matches.values():
        number = match.history and match.history["voided"] and match.history["voided"]["hand"]
        commands = [
            command
            for participant in match.participants.values()
            for command in participant.commands
            if command.acknowledged
        ]
        if number and any(command.body["t"] == "move" and command.body["hand"] == number for command in commands):
            sample = Sample(records, match.id)
            assert check(sample.records).violations == []
            return sample
    raise AssertionError("no hand was voided")


def test_an_honest_run_passes(records):
    verdict = check(records)
    assert verdict.violations == []
    assert all(verdict.counts[name] for name in ("hands", "voided_hands", "moves", "frames", "charges"))


def test_a_move_missing_from_the_history(match):
    match.change_history(lambda history: history["hands"][0]["moves"].pop())
    match.caught("kept", "no step of the history")


def test_a_move_applied_twice(match):
    match.change_history(lambda history: history["hands"][0]["moves"].append(history["hands"][0]["moves"][-1]))
    match.caught("score", "is illegal")


def test_an_acknowledged_move_that_is_not_the_one_stored(match):
    record, command = match.acknowledged_move(1)
    match.change(lambda body: body == command.body, lambda body: body.update(move={"do": "other"}), "sent", record)
    match.caught("kept", "acknowledged, but not in the history")
    match.caught("kept", "its seat did not send")


def test_two_moves_acknowledged_for_one_decision(match):
    record, command = match.acknowledged_move(1)
    twin = {**command.body, "id": "twin"}
    sent = next(index for index, entry in enumerate(record.entries) if entry.body == command.body)
    record.entries.insert(sent, RecordedEntry(0, "sent", orjson.dumps(twin)))
    record.add(0, "frame", {**bodies(record, "frame")[-1], **closings([record])[-1], "ack": "twin"})
    match.caught("kept", "acknowledged, but not in the history")


def test_a_refused_move_that_took_effect(match):
    record, command = match.acknowledged_move(1)
    sent = next(index for index, entry in enumerate(record.entries) if entry.body == command.body)
    refusal = {"t": "error", "code": "stale", "ack": command.body["id"]}
    record.entries.insert(sent + 1, RecordedEntry(0, "frame", orjson.dumps(refusal)))
    match.caught("refused", "one that was refused")
    match.caught("refused", "both acknowledged and refused")


def test_a_refused_join_that_took_effect(match):
    for body in bodies(match.first, "answer"):
        match.change(body.__eq__, lambda answer: answer.update(status=409), "answer", match.first)
    match.caught("refused", "no create or join")


def test_a_ready_whose_entropy_was_not_used(match):
    for body in bodies(match.first, "sent"):
        match.change(body.__eq__, lambda command: command.update(entropy="other"), "sent", match.first)
    match.caught("refused", "entropy")


def test_a_vote_that_nobody_proposed(match):
    vote = {"id": 99, "by": match.history["you"], "answers": [False] * len(match.history["seats"]), "deadlines": []}
    match.change(in_play, lambda frame: frame.update(vote=vote), record=match.first)
    match.caught("refused", "refusing a vote")


def test_a_match_missing_from_a_players_history(match):
    match.first.account.matches.clear()
    match.caught("kept", "not in the player's history")


def test_a_hand_missing_from_the_history(match):
    match.change_history(lambda history: history["hands"].pop())
    match.caught("kept", "was seen, but is not in the history")


def test_seq_going_down(match):
    match.change(in_play, lambda frame: frame.update(seq=0))
    match.caught("one_past", "seq went down")


def test_an_earlier_step_under_a_later_seq(match):
    frames = [frame for frame in bodies(match.first, "frame") if in_play(frame) and frame["hand"] == 1]
    old = {key: frames[0][key] for key in ("view", "legal", "events")}
    match.change(frames[-1].__eq__, lambda frame: frame.update(old), record=match.first)
    match.caught("one_past", "an earlier step")


def test_two_frames_under_one_seq(match):
    match.first.add(0, "frame", {**closings([match.first])[-1], "ask": -1})
    match.caught("one_past", "differ in ask")


def test_clients_that_saw_different_deals(match):
    match.change(in_play, lambda frame: frame["deal"].update(commitment="0" * 64))
    match.caught("one_past", "2 versions of hand 1's commitment")
    match.caught("one_past", "differ in commitment")


def test_clients_that_were_given_different_histories(match):
    match.seated[1].account.matches[0]["hands"][0]["ended_at"] += 1
    match.caught("one_past", "versions of the history")


def test_a_wrong_score(match):
    def add_a_point(history):
        history["hands"][0]["result"]["scores"][0] += 1

    match.change_history(add_a_point)
    match.caught("score", "another result")
    match.caught("score", "not the sum")
    match.caught("one_past", "differ in scores")


def test_a_deal_that_the_seed_does_not_give(match):
    match.change_history(lambda history: history["hands"][0]["deal"]["hands"].reverse())
    match.caught("score", "another deal")


def test_a_double_charge(match):
    statement = match.payer.account.statement
    statement += [entry for entry in statement if entry["kind"] == "charge"]
    match.caught("ledger", "was charged")


def test_a_hold_taken_twice(match):
    statement = match.payer.account.statement
    statement += [entry for entry in statement if entry["kind"] == "hold"]
    match.caught("ledger", "has holds")


def test_cards_that_vanish(match):
    match.first.account.me["cards"] -= 1
    match.caught("ledger", "should own")


def test_a_grant_made_twice(match):
    statement = match.payer.account.statement
    statement += [entry for entry in statement if entry["kind"] == "grant"][:1]
    match.caught("ledger", "was given")


def test_another_price(match):
    assert "ledger" in {each.promise for each in check(match.records, Prices(cards_per_seat=2)).violations}


@pytest.mark.parametrize(
    ("leak", "words"),
    [
        (lambda frame, deal: frame.update(wall=deal["wall"]), "has wall"),
        (lambda frame, deal: frame["seats"][0].update(cards=deal["hands"][0]), "seats.cards"),
        (lambda frame, deal: frame["deal"].update(seed="0"), "deal.seed"),
        (lambda frame, deal: frame["view"].update(everything=deal["hands"]), "which the seat's view never has"),
        (lambda frame, deal: frame["events"].append({"e": "drew", "cards": deal["wall"]}), "events that were not"),
        (lambda frame, deal: frame["events"].append({"e": "ready", "cards": deal["wall"]}), "events.cards"),
        (lambda frame, deal: frame["legal"].append({"do": "claim"}), "moves or events"),
        (lambda frame, deal: frame.update(revealed={"hand": 1, "seed": "0"}), "reveals the seed"),
        (lambda frame, deal: frame.update(you=(frame["you"] + 1) % len(frame["seats"])), "not this player's"),
    ],
)
def test_a_leak(match, leak, words):
    match.change(in_play, lambda frame: leak(frame, match.history["hands"][0]["deal"]))
    match.caught("secrecy", words)


def test_another_seats_cards_in_place_of_ones_own(match):
    hands = match.history["hands"][0]["deal"]["hands"]
    match.change(in_play, lambda frame: frame["view"].update(hand=hands[frame["you"] - 1]))
    match.caught("kept", "differs in hand")


def test_a_leak_beside_the_state(match):
    match.first.add(0, "frame", {"t": "notice", "code": "paused", "wall": []})
    match.caught("secrecy", "a notice frame has wall")


def test_a_leak_in_a_voided_hand(voided):
    number = voided.history["voided"]["hand"]
    voided.change(lambda frame: in_play(frame) and frame["hand"] == number, lambda frame: frame["view"].update(more=1))
    voided.caught("secrecy", f"hand {number}: ")


def test_a_lost_move_in_a_voided_hand(voided):
    record, command = voided.acknowledged_move(number := voided.history["voided"]["hand"])
    voided.change(command.body.__eq__, lambda body: body.update(move={"do": "other"}), "sent", record)
    voided.caught("kept", f"hand {number}: ")


def test_a_room_that_stops(match):
    match.first.entries = [entry for entry in match.first.entries if entry.body.get("phase") != "closed"]
    match.first.account.me["room"] = match.history["room"]
    match.caught("progress", "was left in phase")
    match.caught("progress", "still sits")


def test_a_command_or_request_without_an_answer(match):
    match.first.add(0, "sent", {"t": "ready", "id": "lost", "room": match.history["room"]})
    match.first.add(0, "request", {"key": "gone"})
    match.caught("progress", "lost")
    match.caught("progress", "gone")


def test_an_account_that_cannot_be_read_is_not_taken_for_a_lost_history(match):
    match.first.account = None
    assert [each.promise for each in check(match.records).violations] == ["progress"]


def test_a_live_socket_that_is_shut_out(match):
    match.first.add(0, "frame", {"t": "error", "code": "replaced"})
    match.caught("progress", "was told replaced")
