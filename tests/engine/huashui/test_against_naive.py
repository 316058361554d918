"""The engine and a slow second reading of the rules agree, move by move."""

from collections import Counter
from random import Random

from engine.huashui import GAME
from engine.huashui.patterns import has_straight, is_complete
from engine.huashui.tiles import KINDS, tally_of
from tests.engine.huashui import naive
from tests.engine.huashui.tables import dealt

STACKS = ([100] * 4, [15, 20, 165, 200], [5, 45, 60, 290], [16, 30, 35, 319])
EAGERNESS = {"win": 2, "kong": 30, "pung": 1, "pass": 2, "discard": 1}


def waiting_hand(rng, shared):
    """Thirteen tiles that need one more, which is mostly the `shared` tile."""
    suit = rng.choice("mps")
    kinds = [kind for kind in KINDS if kind[1] == suit] if rng.random() < 0.3 else KINDS
    runs = [[f"{low + step}{letter}" for step in range(3)] for letter in "mps" for low in range(1, 8)]
    style = rng.choice(["pairs", "straight", "sets", "sets", "sets"])
    if style == "pairs":
        few = rng.sample(kinds, rng.choice([5, 9]))
        groups = [[shared] * 2] + [[kind] * 2 for kind in rng.sample(few * 2, 6)]
    else:
        sets = [run for run in runs if run[0] in kinds] + [[kind] * 3 for kind in kinds]
        groups = [run for run in runs if run[0][1] == suit][::3] if style == "straight" else rng.choices(sets, k=3)
        groups += [rng.choice([run for run in runs if shared in run]), [rng.choice(kinds)] * 2]
    tiles = [tile for group in groups for tile in group]
    tiles.remove(shared if rng.random() < 0.8 else rng.choice(tiles))
    return tiles


def crowded_deck(rng):
    """Every seat is waiting, mostly on one tile, and the wall's two ends are full of what the seats want."""
    pool, shared, deck = Counter(GAME.deck()), rng.choice(KINDS[:27]), []
    for _ in range(4):
        tries = (waiting_hand(rng, shared) for _ in range(50))
        tiles = next((tiles for tiles in tries if Counter(tiles) <= pool), None)
        deck += tiles or rng.sample(list(pool.elements()), 13)
        pool = Counter(GAME.deck()) - Counter(deck)
    wall = sorted(pool.elements(), key=lambda tile: rng.random() * (0.3 if tile == shared or pool[tile] == 1 else 1))
    if rng.random() < 0.1:
        wall.sort(key=lambda tile: (pool[tile] < 4, tile))  # Four alike in a row, for following the dealer.
    return deck + wall[::2] + wall[1::2][::-1] if wall[0] != wall[3] else deck + wall


def compare_one_hand(seed):
    rng = Random(seed)
    options = {option.key: rng.choice(option.choices)[0] for option in GAME.options}
    carry = {"stacks": rng.sample(rng.choice(STACKS), 4), "big": rng.random() < 0.3}
    deal = dealt(crowded_deck(rng), rng.randrange(4))
    hand, referee = GAME.start(options, carry, deal), naive.Referee(options, carry, deal)
    course = referee.run()
    expected = next(course)
    while True:
        listed = [((seat, m["do"], m.get("cards", [None])[0]), m) for seat in range(4) for m in hand.legal(seat)]
        assert Counter(key for key, _ in listed) == Counter(expected), seed
        if not listed:
            break
        ((key, move),) = rng.choices(listed, [EAGERNESS[move["do"]] for _, move in listed])
        drawn = hand.view(key[0]).get("drawn", deal.hands[deal.dealer][-1])
        if move["do"] == "discard" and (key[0], "discard", drawn) in expected and rng.random() < 0.9:
            key, move = (key[0], "discard", drawn), {"do": "discard", "cards": [drawn]}
        hand.apply(key[0], move)
        expected = course.send(key)
    assert {**hand.result, "titles": sorted(hand.result["titles"])} == referee.result, seed
    return hand.result


def test_whole_hands_agree():
    titles = {title for seed in range(350) for title in compare_one_hand(seed)["titles"]}
    assert titles >= {"pinghu", "qidui", "haoqi", "shuanghaoqi", "yitiaolong", "qingyise", "gangkai", "qianggang"}
    assert titles >= {"zimo", "dianpao", "shuangxiang", "sanxiang", "genzhuang", "dahu", "liuju"}


def near_complete_tiles(rng):
    suits = rng.choice(["m", "s", "mp", "sz", "mpsz"])
    tiles = [f"{number}{suits[0]}" for number in range(1, 10)] if rng.random() < 0.3 else []
    in_pairs = not tiles and rng.random() < 0.2
    size = 14 if in_pairs else rng.choice([size for size in (2, 5, 8, 11, 14) if size > len(tiles)])
    kinds = [kind for kind in KINDS if kind[1] in suits]
    tiles += [rng.choice(kinds)] * 2
    while len(tiles) < size:
        # These runs may cross from one suit into the next, or lie among the honours.
        start = rng.randrange(len(kinds) - 2)
        tiles += [rng.choice(kinds)] * 2 if in_pairs else rng.choice([kinds[start : start + 3], [kinds[start]] * 3])
    if rng.random() < 0.4:
        tiles[rng.randrange(size)] = rng.choice(kinds)
    return tiles if max(Counter(tiles).values()) <= 4 else near_complete_tiles(rng)


def test_complete_hands_and_straights_agree():
    rng, seen = Random(1), Counter()
    options = {"straight": True, "flush": False, "luxury_pairs": False}
    for _ in range(5000):
        tiles = near_complete_tiles(rng)
        complete, straight = naive.wins(tiles), "yitiaolong" in naive.titles(tiles, [], "zimo", options, False)
        assert is_complete(tally_of(tiles), len(tiles) < 14) == complete, tiles
        assert has_straight(tally_of(tiles)) == straight, tiles
        seen[complete, straight] += 1
    assert len(seen) == 3
    assert min(seen.values()) > 300
