"""A second, slow reading of the rules that shares no code with the engine."""

from collections import Counter


def readings(tiles, pair_taken=False):
    """Every way to split the tiles into sets and one pair."""
    if not tiles:
        return [[]] if pair_taken else []
    low = min(tiles)
    groups = [[low] * 3] + ([] if pair_taken else [[low] * 2])
    if low[1] != "z":
        groups.append([f"{int(low[0]) + step}{low[1]}" for step in range(3)])
    found = []
    for group in groups:
        if all(tiles.count(tile) >= group.count(tile) for tile in group):
            rest = list(tiles)
            for tile in group:
                rest.remove(tile)
            found += [[group, *more] for more in readings(rest, pair_taken or len(group) == 2)]
    return found


def seven_pairs(tiles):
    return len(tiles) == 14 and all(tiles.count(tile) in (2, 4) for tile in tiles)


def wins(tiles):
    return seven_pairs(tiles) or bool(readings(tiles))


def titles(tiles, melded, way, options, big):
    found = {}
    if seven_pairs(tiles):
        fours = list(Counter(tiles).values()).count(4) if options["luxury_pairs"] else 0
        found[["qidui", "haoqi", "shuanghaoqi", "sanhaoqi"][fours]] = 45 + 45 * fours
    for suit in "mps":
        runs = [[number + suit for number in run] for run in ("123", "456", "789")]
        if options["straight"] and any(all(run in reading for run in runs) for reading in readings(tiles)):
            found["yitiaolong"] = 45
        if options["flush"] and all(tile[1] == suit for tile in tiles + melded):
            found["qingyise"] = 45
    if way in ("gangkai", "qianggang"):
        found[way] = 45
    return (found or {"pinghu": 15}) | ({"dahu": 15} if big else {})


def after(seat):
    return [(seat + step) % 4 for step in (1, 2, 3)]


class Referee:
    """`run` yields the open moves as (seat, verb, tile or None), is sent the one made, and leaves `result`."""

    def __init__(self, options, carry, deal):
        self.options, self.carry, self.dealer = options, carry, deal.dealer
        self.hands, self.wall = [list(hand) for hand in deal.hands], list(deal.wall)
        self.melded = [[] for _ in range(4)]
        self.bars = [set() for _ in range(4)]
        self.thrown, self.debts, self.result = [], [], None

    def run(self):
        seat, how = self.dealer, "zimo"
        while self.result is None:
            self.bars[seat] = set()
            seat, how = yield from self.turn(seat, how)
        yield set()

    def turn(self, seat, how):
        hand = self.hands[seat]
        moves = {(seat, "discard", tile) for tile in hand}
        if how != "pung" and wins(hand):
            moves.add((seat, "win", None))
        if how != "pung" and self.wall:
            moves |= {(seat, "kong", tile) for tile in hand if hand.count(tile) == 4 or tile in self.melded[seat]}
        _, verb, tile = yield moves
        if verb == "win":
            return self.finish({seat: hand}, seat, how)
        if verb == "kong" and hand.count(tile) == 4:
            self.meld(seat, tile, 4)
            return self.replace(seat, after(seat), 10)
        hand.remove(tile)
        if verb == "discard":
            self.thrown.append(tile)
            if self.thrown == [tile] * 4:
                self.debts += [[self.dealer, other, 5] for other in after(self.dealer)]
        answers = yield from self.ask(seat, tile, verb)
        winners = {other: [*self.hands[other], tile] for other in answers if answers[other] == "win"}
        if winners:
            return self.finish(winners, seat, "dianpao" if verb == "discard" else "qianggang")
        if verb == "kong":
            return self.replace(seat, after(seat), 5)
        for other, answer in answers.items():
            if answer == "pung":
                self.meld(other, tile, 2)
                return other, "pung"
            if answer == "kong":
                self.meld(other, tile, 3)
                return self.replace(other, [seat], 15)
        if not self.wall:
            return self.finish({}, seat, "liuju")
        self.hands[after(seat)[0]].append(self.wall.pop(0))
        return after(seat)[0], "zimo"

    def ask(self, seat, tile, verb):
        offered = set()
        for other in after(seat):
            held = self.hands[other].count(tile) if verb == "discard" else 0
            if wins([*self.hands[other], tile]) and "win" not in self.bars[other] and self.carry["stacks"][seat] > 15:
                offered.add((other, "win", None))
            if held >= 2 and tile not in self.bars[other]:
                offered.add((other, "pung", None))
            if held == 3 and self.wall:
                offered.add((other, "kong", tile))
        offered |= {(other, "pass", None) for other, _, _ in offered}
        answers = {}
        while True:
            still_open = {entry for entry in offered if entry[0] not in answers}
            if not still_open or ("win" in answers.values() and all(entry[1] != "win" for entry in still_open)):
                return answers
            other, answer, _ = yield still_open
            answers[other] = answer
            if answer == "pass":
                self.bars[other] |= {
                    bar for do, bar in (("win", "win"), ("pung", tile)) if (other, do, None) in offered
                }

    def meld(self, seat, tile, count):
        self.melded[seat].append(tile)
        for _ in range(count):
            self.hands[seat].remove(tile)

    def replace(self, seat, payers, points):
        self.debts += [[payer, seat, points] for payer in payers]
        self.hands[seat].append(self.wall.pop())
        return seat, "gangkai"

    def finish(self, winners, seat, way):
        names, values, debts = {way}, [0] * 4, []
        for winner, tiles in winners.items():
            found = titles(tiles, self.melded[winner], way, self.options, self.carry["big"])
            names |= set(found)
            values[winner] = sum(found.values())
        for other in after(seat):
            if seat in winners:
                debts.append([other, seat, values[seat]])
            elif len(winners) == 3 and self.options["triple_reversed"]:
                debts.append([other, seat, values[other]])
            else:
                debts.append([seat, other, values[other]])
        debts += self.debts if winners else []
        stacks = list(self.carry["stacks"])
        while any(debt[2] and stacks[debt[0]] for debt in debts):
            for debt in debts:
                while debt[2] and stacks[debt[0]]:
                    stacks[debt[0]] -= 1
                    stacks[debt[1]] += 1
                    debt[2] -= 1
        followed = self.thrown[:4] == self.thrown[:1] * 4 != []
        names |= {"genzhuang"} if followed else set()
        names |= {2: {"shuangxiang"}, 3: {"sanxiang"}}.get(len(winners), set())
        self.result = {
            "scores": [new - old for new, old in zip(stacks, self.carry["stacks"], strict=True)],
            "winners": sorted(winners),
            "values": values,
            "titles": sorted(names),
            "next_dealer": min(winners) if len(winners) == 1 else seat if winners else self.dealer,
            "carry": {"stacks": stacks, "big": followed or not winners},
            "match_over": min(stacks) == 0,
            "final": None if min(stacks) else [(stack - 100) * self.options["base"] for stack in stacks],
        }
        return None, None
