"""Checks a finished hand, or a whole match, against its revealed seeds and the rules. It trusts no server."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.dealing import deal_hand
from engine.game import Game, Json
from engine.judge import is_match, judge, start_record
from engine.options import read_options
from engine.registry import find_game
from engine.shuffle import commitment
from engine.words import BadSetup


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    mismatches: list[str] = field(default_factory=list)
    proved: str = ""
    """What holds, if there is no mismatch."""


def verify(given: object) -> list[Finding]:
    """`given` is a hand's record, or a match as `GET /matches/{id}` gives it."""
    if not isinstance(given, dict) or "game" not in given:
        return [Finding("record", ["it is neither a hand's record nor a match: it has no `game`"])]
    return list(_verify_match(given)) if is_match(given) else [_verify_hand(given)]


def _verify_hand(record: object) -> Finding:
    number = record.get("number", 1) if isinstance(record, dict) else 1
    if type(number) is not int or number < 1:
        return Finding("record", ["`number` must be the hand's number, from 1"])
    subject = f"hand {number}"
    try:
        game, _ = start_record(record)
    except BadSetup as refusal:
        return Finding(subject, [refusal.text.en])
    assert isinstance(record, dict)
    if missing := [f"`{key}`" for key in ("commitment", "seed", "entropy", "result") if record.get(key) is None]:
        return Finding(subject, [f"it has no {', '.join(missing)}: only a room's finished hands can be verified"])
    mismatches = [*_commitment_mismatches(record), *_deal_mismatches(game, record, number)]
    dealt = "commitment, first dealer and deal" if number == 1 else "commitment and deal"
    replayed, version = list(_result_mismatches(record)), record.get("rules_version")
    if replayed and type(version) is int and 1 <= version < game.version:
        return Finding(subject, mismatches, f"{dealt}; its result stands under the older rules of version {version}")
    return Finding(subject, mismatches + replayed, f"{dealt}, moves and result")


def _is_seed(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


def _commitment_mismatches(revealed: Json) -> Iterator[str]:
    if not _is_seed(revealed.get("seed")):
        yield "`seed` must be 64 hex digits in lower case"
    elif commitment(revealed["seed"]) != revealed.get("commitment"):
        yield "the commitment is not the SHA-256 of the seed"


def _deal_mismatches(game: Game, record: Json, number: int) -> Iterator[str]:
    options, entropy, deal = read_options(game.options, record.get("options", {})), record["entropy"], record["deal"]
    seats = game.seats(options)
    if not isinstance(entropy, list) or len(entropy) != seats or not all(map(_is_entropy, entropy)):
        yield f"`entropy` must have a string or null for each of the {seats} seats"
    elif _is_seed(record["seed"]):
        fair = deal_hand(game, options, record["seed"], entropy, None if number == 1 else deal["dealer"])
        garbled = any("\ufffd" in text for text in entropy if text)
        if (fair.hands, fair.wall) != (deal["hands"], deal.get("wall", [])) and garbled:
            yield "`entropy` has unreadable characters: save the file as UTF-8"
        elif (fair.dealer, fair.cut) != (deal["dealer"], deal.get("cut")):
            yield f"the dealer or the cut does not follow from the seed and the entropy, which give seat {fair.dealer}"
        elif (fair.hands, fair.wall) != (deal["hands"], deal.get("wall", [])):
            yield "the deal does not follow from the seed and the entropy"


def _is_entropy(value: object) -> bool:
    return value is None or (isinstance(value, str) and re.search("[\ud800-\udfff]", value) is None)


def _result_mismatches(record: Json) -> Iterator[str]:
    verdict = judge(record)
    if "error" in verdict:
        yield verdict["error"]
    elif "illegal" in verdict:
        yield f"moves[{verdict['illegal']}] is illegal: {verdict['reason']}"
    elif verdict["result"] is None:
        yield "the moves do not finish the hand"
    elif verdict["result"] != record["result"]:
        yield f"the result is not what the moves give, which is scores of {verdict['result']['scores']}"


def _verify_match(match: Json) -> Iterator[Finding]:
    records, voided = match["hands"], match.get("voided")
    if not isinstance(records, list):
        yield Finding("match", ["`hands` must be a list of records"])
        return
    findings = [_verify_hand(record) for record in records]
    yield from findings
    if isinstance(voided, dict):
        yield Finding("voided hand", list(_commitment_mismatches(voided)), "commitment")
    if not records:
        totals = match.get("totals")
        if match.get("hands_played") or not isinstance(totals, list) or any(totals):
            yield Finding("match", ["it lists no hands for its `hands_played` and `totals`"])
        elif not isinstance(voided, dict):
            yield Finding("match", ["it has no finished or voided hand to verify"])
    elif not any(finding.mismatches for finding in findings):
        try:
            mismatches = list(_chain_mismatches(match, records))
        except (TypeError, LookupError, ValueError):
            mismatches = ["a hand's `result` lacks its scores, next dealer or carry"]
        yield Finding("match", mismatches, "order of hands, dealers, carries and totals")


def _chain_mismatches(match: Json, records: list[Json]) -> Iterator[str]:
    """What no hand shows alone. Each of them is sound."""
    game = find_game(records[0]["game"])
    options = read_options(game.options, records[0].get("options", {}))
    if any((record["game"], record.get("options")) != (match["game"], match.get("options")) for record in records):
        yield "its hands do not all have its game and options"
        return
    numbers, played = [record.get("number") for record in records], match.get("hands_played", len(records))
    if numbers != list(range(1, len(records) + 1)) or played != len(records):
        yield f"it does not list all its hands in order, but {numbers}"
        return
    dealer, carry = records[0]["deal"]["dealer"], game.read_carry({})
    for record in records:
        if record["deal"]["dealer"] != dealer:
            yield f"hand {record['number']} should have been dealt by seat {dealer}"
        if record.get("carry", {}) != carry:
            yield f"hand {record['number']} does not start with the carry that it should"
        dealer, carry = record["result"]["next_dealer"], record["result"]["carry"]
    by_seat = zip(*(record["result"]["scores"] for record in records), strict=True)
    if (totals := [sum(scores) * game.stake(options) for scores in by_seat]) != match.get("totals"):
        yield f"its totals are not the sums of its hands, which are {totals}"
