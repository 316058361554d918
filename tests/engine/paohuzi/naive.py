"""The rules read a second time, slowly and by brute force. It shares no code with the engine.

`Naive.play` is a generator: it yields each seat's open moves, is sent `(seat, move)`, and leaves `result` behind.
"""

from collections import Counter
from itertools import combinations, combinations_with_replacement

HUXI = {"peng": (1, 3), "kan": (3, 6), "wei": (3, 6), "pao": (6, 9), "ti": (9, 12)}
NAMES = [f"{size}{number}" for size in "sb" for number in range(1, 11)]


def numbers(cards):
    return sorted(int(card[1:]) for card in cards)


def kind_of(three):
    low, _, high = values = numbers(three)
    if low == high:
        return "peng" if len(set(three)) == 1 else "mixed"
    one_size = len({card[0] for card in three}) == 1
    return "run" if one_size and values in ([low, low + 1, low + 2], [2, 7, 10]) else None


KINDS = {three: kind_of(three) for three in combinations_with_replacement(sorted(NAMES), 3) if kind_of(three)}


def huxi(kind, cards):
    scoring_run = kind == "run" and numbers(cards) in ([1, 2, 3], [2, 7, 10])
    return ((3, 6) if scoring_run else HUXI.get(kind, (0, 0)))[cards[0][0] == "b"]


def without(cards, taken):
    left = list(cards)
    for card in taken:
        left.remove(card)
    return left


def partitions(cards, pairs):
    if not cards:
        yield []
        return
    first, *rest = sorted(cards)
    if pairs and first in rest:
        for more in partitions(without(rest, [first]), pairs - 1):
            yield [("pair", [first, first]), *more]
    for two in sorted(set(combinations(rest, 2))):
        if (first, *two) in KINDS:
            for more in partitions(without(rest, two), pairs):
                yield [(KINDS[first, *two], [first, *two]), *more]


class Over(Exception):
    pass


class Naive:
    def __init__(self, options, draws, deal):
        self.options, self.draws, self.dealer, self.n = options, draws, deal.dealer, len(deal.hands)
        self.hands = [list(hand) for hand in deal.hands]
        self.wall = deal.wall[:19] if options["bury"] and self.n == 2 else list(deal.wall)
        self.tables = [[] for _ in deal.hands]
        self.passed = [set() for _ in deal.hands]
        self.took = set()
        self.result = None

    def free(self, seat):
        return [card for card in self.hands[seat] if self.hands[seat].count(card) < 3]

    def fixed(self, seat):
        held = Counter(self.hands[seat])
        return self.tables[seat] + [("kan" if n == 3 else "ti", [card] * n) for card, n in held.items() if n > 2]

    def three(self, seat, card):
        return next((kind for kind, cards in self.fixed(seat) if cards == [card] * 3), None)

    def fours(self, seat):
        return sum(len(cards) == 4 for _, cards in self.tables[seat])

    def order(self, first):
        return [(first + step) % self.n for step in range(self.n)]

    def wins(self, seat, card=None):
        ways = [(self.fixed(seat), self.free(seat) + ([card] if card else []))]
        if self.three(seat, card):
            others = [group for group in self.fixed(seat) if group[1] != [card] * 3]
            ways.append(([*others, ("pao", [card] * 4)], self.free(seat)))
        return [
            groups
            for fixed, loose in ways
            for groups in (fixed + more for more in partitions(loose, 1))
            if len(groups) == 7
            and sum(huxi(*group) for group in groups) >= 15
            and any(kind == "pair" for kind, _ in groups) == any(len(cards) == 4 for _, cards in groups)
        ]

    def chis(self, seat, card):
        pool = Counter([*self.free(seat), card])
        groups = [g for g, kind in KINDS.items() if kind != "peng" and card in g and Counter(g) <= pool]
        for size in (1, 2, 3):
            for chosen in combinations_with_replacement(groups, size):
                used = Counter(held for group in chosen for held in group)
                if used < pool and used[card] == pool[card]:
                    yield {"do": "chi", "groups": [list(group) for group in chosen]}

    def lay_set(self, seat, kind, card, size):
        self.hands[seat] = [held for held in self.hands[seat] if held != card]
        self.tables[seat] = [group for group in self.tables[seat] if group[1] != [card] * 3] + [(kind, [card] * size)]

    def open(self, seat):
        replaced = 0
        while True:
            for card, count in Counter(self.hands[seat]).items():
                if count == 4:
                    self.lay_set(seat, "ti", card, 4)
            if replaced >= self.fours(seat) - 1:
                return
            self.hands[seat].append(self.wall.pop(0))
            replaced += 1

    def ask(self, choices, first, pao=None):
        """The strongest claim as `(seat, move)`, or None."""

        def rank(seat, move):
            return ["hu", "pao", "peng", "chi", "pass"].index(move["do"]), self.order(first).index(seat)

        open_moves = {seat: [*moves, {"do": "pass"}] for seat, moves in choices.items() if moves}
        best = None if pao is None else (pao, {"do": "pao"})
        while any(best is None or rank(s, move) < rank(*best) for s, moves in open_moves.items() for move in moves):
            seat, move = yield open_moves
            del open_moves[seat]
            if move["do"] != "pass" and (best is None or rank(seat, move) < rank(*best)):
                best = seat, move
        return best

    def play(self):
        try:
            yield from self.course()
        except Over:
            yield {}

    def course(self):
        dealer, shown = self.dealer, self.hands[self.dealer][-1]
        self.open(dealer)
        wins = {dealer: self.wins(dealer)}
        if ("ti", [shown] * 4) not in self.tables[dealer]:
            wins |= {seat: self.wins(seat, shown) for seat in self.order(dealer)[1:]}
        claim = yield from self.ask({seat: [{"do": "hu"}] for seat in wins if wins[seat]}, dealer)
        if claim:
            seat = claim[0]
            self.score(seat, wins[seat], shown, [], seat == dealer, "tianhu" if seat == dealer else "dihu")
        seat, owes, first = dealer, True, True
        while True:
            card = None
            if owes and self.free(seat):
                _, move = yield {seat: [{"do": "discard", "cards": [card]} for card in set(self.free(seat))]}
                card = move["cards"][0]
                self.hands[seat].remove(card)
                self.passed[seat].add(card)
            if first:
                for other in self.order(dealer)[1:]:
                    self.open(other)
            if card:
                may_win = self.order(seat)[1:] if first and self.options["mode"] == "quanmingtang" else []
                seat, owes = yield from self.offer(seat, card, False, may_win)
            else:
                seat, owes = yield from self.draw((seat + 1) % self.n)
            first = False

    def draw(self, seat):
        card, before = self.wall.pop(0), list(self.hands[seat])
        if before.count(card) == 2:
            self.lay_set(seat, "wei", card, 3)
            owes = True
        elif self.three(seat, card) in ("kan", "wei"):
            self.lay_set(seat, "ti", card, 4)
            owes = self.fours(seat) == 1
        else:
            return (yield from self.offer(seat, card, True, self.order(seat)))
        if self.wins(seat) and (yield from self.ask({seat: [{"do": "hu"}]}, seat)):
            self.score(seat, self.wins(seat), card, before, True, None if self.wall else "haidihu")
        self.took.add(seat)
        self.end_if_no_wall()
        return seat, owes

    def offer(self, source, card, drawn, may_win):
        choices = {seat: [{"do": "hu"}] * bool(seat in may_win and self.wins(seat, card)) for seat in range(self.n)}
        makes_pao = ("kan", "wei", "peng") if drawn else ("kan", "wei")
        pao = next((seat for seat in choices if self.wall and self.three(seat, card) in makes_pao), None)
        line = [source] * drawn + [(source + 1) % self.n]
        for seat in choices:
            if self.wall and pao is None and card not in self.passed[seat]:
                if seat != source and self.hands[seat].count(card) == 2 and len(self.free(seat)) > 2:
                    choices[seat].append({"do": "peng"})
                if seat in line:
                    choices[seat] += self.chis(seat, card)
        seat, move = (yield from self.ask(choices, source, pao)) or (None, {"do": "pile"})
        if move["do"] == "hu":
            title = "dihu" if not drawn else None if self.wall else "haidihu"
            self.score(seat, self.wins(seat, card), card, self.hands[seat], seat == source, title)
        self.end_if_no_wall()
        losers = [other for other in choices if other != seat and {"do": "peng"} in choices[other]]
        losers += line if seat is None else line[: line.index(seat)] if move["do"] == "chi" else []
        for loser in losers:
            self.passed[loser].add(card)
        if seat is None:
            return source, False
        self.took.add(seat)
        if move["do"] == "chi":
            self.hands[seat] = without([*self.hands[seat], card], [held for g in move["groups"] for held in g])
            self.tables[seat] += [(kind_of(group), group) for group in move["groups"]]
        else:
            self.lay_set(seat, move["do"], card, 3 if move["do"] == "peng" else 4)
        return seat, move["do"] != "pao" or self.fours(seat) == 1

    def end_if_no_wall(self):
        if not self.wall:
            self.result = {"scores": [0] * self.n, "next_dealer": (self.dealer + 1) % self.n, "winner": None}
            self.result |= {"carry": {"draws": self.draws + 1}, "huxi": 0, "tun": 0, "fan": 0, "titles": []}
            raise Over

    def titles(self, seat, groups, card, before, occasion):
        cards = [held for _, group in groups for held in group]
        red = sum(number in (2, 7, 10) for number in numbers(cards))
        big, small = (sum(held[0] == size for held in cards) for size in "bs")
        kinds = [kind for kind, _ in groups]
        idle = [kind for kind, group in groups if not huxi(kind, group)]
        fours = [group[0][1:] for _, group in groups if len(group) == 4]
        mode = ["quanmingtang", "hongheidian", "duohongdui"].index(self.options["mode"])
        rows = [
            (occasion, occasion, 6, 0, 0),
            ("honghu", red >= 10, red - 7, 2 if red < 13 else 0, 0),
            ("hongwu", red >= 13, 0, 4, 0),
            ("duohong", red >= 10, 0, 0, red - 8),
            ("dianhu", red == 1, 6, 3, 3),
            ("heihu", red == 0, 8, 5, 5),
            ("dahu", big >= 18, big - 10, 0, 0),
            ("xiaohu", small >= 16, small - 6, 0, 0),
            ("duizihu", "run" not in kinds and "mixed" not in kinds, 8, 0, 4),
        ]
        extras = [
            ("shuahou", before == [card], 8),
            ("beikaobei", Counter(before) == {"s" + card[1:]: 2, "b" + card[1:]: 2}, 8),
            ("hanghangxi", not idle, 8),
            ("jiahanghang", idle == ["pair"], 4),
            ("siqihong", red in (4, 7), 2),
            ("datuanyuan", len(set(fours)) < len(fours), 8),
            ("tinghu", seat not in self.took, 6),
        ]
        rows += [(title, holds and self.options[title], fan, 0, 0) for title, holds, fan in extras]
        return {title: fans[mode] for title, holds, *fans in rows if holds and fans[mode]}

    def score(self, seat, readings, card, before, zimo, occasion):
        doubled = self.options["mode"] == "quanmingtang" and self.options["huangfan"] and self.draws > 0
        worths = []
        for groups in readings:
            total = sum(huxi(*group) for group in groups)
            tun = max((total - 15) // 3 + self.options["base_tun"] + zimo, 1)
            titles = self.titles(seat, groups, card, before, occasion)
            fan = max(sum(titles.values()), 1)
            worths.append((tun * fan, total, tun, fan, [*titles, *["zimo"] * zimo, *["huangfan"] * doubled]))
        payment, total, tun, fan, titles = max(worths)
        payment = min(payment * (1 + doubled), self.options["cap"] or 10**9)
        scores = [-payment] * self.n
        scores[seat] = payment * (self.n - 1)
        self.result = {"scores": scores, "next_dealer": seat, "winner": seat, "carry": {"draws": 0}}
        self.result |= {"huxi": total, "tun": tun, "fan": fan, "titles": sorted(titles)}
        raise Over
