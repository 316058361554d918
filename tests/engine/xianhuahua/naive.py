"""A slow, literal reading of patterns and scoring that shares no code with the engine."""

from collections import Counter
from itertools import product

LOW_TO_HIGH = "2, 4, 5b, 3 5r 6, 7, 8 9b, 9r, 10 J, Q, K"
RANK = {card: rank for rank, equals in enumerate(LOW_TO_HIGH.split(","), 1) for card in equals.split()}
FISH = ["2", "3", "4"]


def faces(cards):
    return Counter(card.rstrip("rb") for card in cards)


def rank_of_set(cards):
    if len(set(cards)) == 1:
        return RANK[cards[0]]
    return 10 if cards[0][0] == "9" else None


def read(cards):
    """The shape of a play and what decides between plays of that shape, or None."""
    by_face = faces(cards)
    sizes = sorted(by_face.values())
    if len(by_face) == 1:
        return "set", rank_of_set(cards)
    if set(by_face) in ({"2", "3", "4"}, {"8", "10", "K"}):
        if sizes in ([1, 1, 1], [2, 2, 2], [3, 3, 3], [1, 1, 4]):
            return "bai" if "K" in by_face else "fish", sizes
        return ("hung", None) if by_face["8"] == by_face["10"] == 1 else None
    if len(by_face) == 2:
        quads = [[card for card in cards if card.rstrip("rb") == face] for face in by_face if by_face[face] == 4]
        if len(quads) == 2:
            return "two quads", [rank_of_set(quad) for quad in quads]
        if quads and by_face["5"] in (2, 3) and "5r" in cards and "5b" in cards:
            return ("two xi", rank_of_set(quads[0])) if by_face["5"] == 2 else ("three xi", None)
    return None


def beats(cards, top):
    (shape, mine), (top_shape, theirs) = read(cards), read(top)
    if (shape, top_shape) == ("bai", "fish"):
        return mine == theirs
    if shape != top_shape or len(cards) != len(top) or mine is None or theirs is None:
        return False
    if shape == "two quads":
        return None not in mine + theirs and max(mine) > max(theirs) and min(mine) > min(theirs)
    return shape in ("set", "two xi") and mine > theirs


def plays_in(hand):
    """Every pattern among all the selections from a hand."""
    held = Counter(hand)
    for counts in product(*(range(count + 1) for count in held.values())):
        cards = sorted(card for card, count in zip(held, counts, strict=True) for _ in range(count))
        if cards and read(cards):
            yield cards


def play_title(cards, late):
    (shape, detail), size, by_face = read(cards), len(cards), faces(cards)
    if shape == "set" and len(set(cards)) == 1:
        return ("liangzi", 2) if size == 4 else None
    if shape == "set" and by_face["9"]:
        return {2: ("niu_dui", 2), 3: ("san_niu", 3), 4: ("niu_liangzi", 2)}[size]
    if shape == "set":
        return ("xi_liangzi", 2) if size == 4 else None if late else {2: ("xi_dui", 2), 3: ("san_xi", 3)}[size]
    if shape in ("fish", "bai") and detail == [1, 1, 4]:
        return "yu_liangzi" if shape == "fish" else "bai_liangzi", 2
    if shape in ("two xi", "three xi"):
        return ("liangzi", 2) if late else ("shuangxi_baoliang", 4) if size == 6 else ("sanxi_baoliang", 5)
    return ("liang_baoliang", 4) if shape == "two quads" else None


def pattern_chips(mine):
    """`mine` is one seat's claimed plays, each with whether it was a standing lead."""
    late = [
        faces(cards)["5"] >= 2 and any(stood and faces(earlier)["5"] < 2 for earlier, stood in mine[:index])
        for index, (cards, _) in enumerate(mine)
    ]
    earned = [title for (cards, _), is_late in zip(mine, late, strict=True) if (title := play_title(cards, is_late))]
    for face, old, new in (("9", "niu_dui", "si_niu"), ("5", "xi_dui", "si_xi")):
        pairs = [index for index, (cards, _) in enumerate(mine) if faces(cards) == {face: 2}]
        if len(pairs) == 2 and not any(late[index] for index in pairs):
            earned = [entry for entry in earned if entry[0] != old] + [(new, 4)]
    kings = [cards.count("K") for cards, _ in mine]
    return earned + [("si_tian", 2)] * (sum(kings) == 4 and max(kings) < 4)


def special_chips(seat, dealer, tricks, ended_by_play):
    earned = []
    for index, trick in enumerate(tricks):
        if len(trick) > 1 or trick[0][0] != seat:
            continue
        cards = trick[0][1]
        gone = Counter(card for earlier in tricks[:index] for _, play in earlier for card in play)
        earned += [("du_hu", 5)] * (cards == ["Q"] and gone["K"] == 4)
        earned += [("san_hu", 15)] * (cards == ["Q"] * 3 and seat == dealer)
        earned += [("gu_meizi", 10)] * (cards == ["10"] and gone["K"] + gone["Q"] == 8)
        earned += [("hongshi_dui", 10)] * (cards == ["J", "J"])
        earned += [("jinshou_yu", 10)] * (cards == FISH and ended_by_play and index == len(tricks) - 1)
    listed = [one for one in tricks if not (len(one) == 1 and one[0][0] == dealer and faces(one[0][1])["5"] >= 2)]
    if seat == dealer and listed[:1] == [[(dealer, FISH)]]:
        earned.append(("shuang_kaichang", 20) if listed[1:2] == [[(dealer, FISH)]] else ("kaichang_yu", 10))
    return earned


def settle(dealer, tricks, lifts, lift_loss, ended_by_play):
    """Scores and winners. A trick is a list of (seat, sorted cards), and a lift is (lifter, lifted)."""
    plays = [[(trick[-1][1], len(trick) == 1) for trick in tricks if trick[-1][0] == seat] for seat in range(3)]
    claimed = [sum(len(cards) for cards, _ in mine) for mine in plays]
    short = [seat for seat in range(3) if claimed[seat] < 6]
    scores, winners = [0, 0, 0], []
    for seat in sorted({0, 1, 2} - set(short)):
        lifters = [lifter for lifter, lifted in lifts if lifted == seat]
        if lift_loss == "all" and set(lifters) - set(short):
            winners.append({"seat": seat, "value": 0, "titles": []})
            continue
        earned = pattern_chips(plays[seat]), special_chips(seat, dealer, tricks, ended_by_play)
        pattern, special = (sum(chips for _, chips in part) for part in earned)
        vain = sum(lifter in short for lifter in lifters)
        titles = [title for part in earned for title, _ in part] + ["beixian"] * vain
        has_ci = claimed[seat] >= 11
        ci_value = 2 * (min(28, claimed[seat] + pattern + 4 * vain) - 7) + special
        value = ci_value if has_ci else 2 + pattern + 4 * vain + special
        covered, basic = has_ci and len(set(lifters)) == 1, 2 + pattern + special
        titles += ["ci" if has_ci else "goupai"] + ["bao_ci"] * covered
        for payer in short:
            paid = value if not covered else 2 * value - basic if payer in lifters else basic
            scores[payer] -= paid
            scores[seat] += paid
        winners.append({"seat": seat, "value": value, "titles": sorted(titles)})
    return scores, winners
