"""The course of a hand: turns, claims, melds and its end."""

from collections.abc import Sequence

from engine.claim import Claim
from engine.game import Deal, Json
from engine.huashui import scoring
from engine.huashui.legal import DISCARD, PASS, PUNG, WIN, make_offers, strength, turn_moves
from engine.huashui.refusals import explained
from engine.huashui.state import OTHERS, State
from engine.huashui.tiles import copies, display_order
from engine.moves import Move
from engine.options import Options


def start(options: Options, carry: Json, deal: Deal) -> State:
    state = State(
        options=dict(options),
        stacks=list(carry["stacks"]),
        big=carry["big"],
        dealer=deal.dealer,
        hands=[sorted(hand, key=display_order) for hand in deal.hands],
        wall=list(deal.wall),
        turn=deal.dealer,
    )
    state.events.append({"e": "deal", "seat": deal.dealer})
    return state


def waiting(state: State) -> Sequence[int]:
    if state.claim is not None:
        return state.claim.waiting()
    return (state.turn,) if state.account is None else ()


def legal(state: State, seat: int) -> list[Move]:
    if state.claim is not None:
        return state.claim.legal(seat)
    if state.turn_moves is None:
        state.turn_moves = turn_moves(state)
    return state.turn_moves


def apply(state: State, seat: int, move: Move) -> None:
    cards = move.get("cards")
    # Most moves are discards, which can be checked without listing the legal moves.
    if state.claim is None and cards and cards[0] in state.hands[seat] and move == DISCARD[cards[0]]:
        _discard(state, seat, cards[0])
        return
    moves = legal(state, seat)
    if move not in moves:
        raise explained(state, seat, move)
    if state.claim is not None:
        _answer(state, state.claim, seat, moves[moves.index(move)])
    elif move == WIN:
        _win(state, [seat], "gangkai" if state.turn_from == "kong" else "zimo", state.drawn)
    else:
        _declare_kong(state, seat, move["cards"][0])


def _discard(state: State, seat: int, tile: str) -> None:
    state.take(seat, tile)
    state.discards[seat].append(tile)
    state.last_discarder, state.melded = seat, None
    state.events.append({"e": "discard", "seat": seat, "tile": tile, "say": tile})
    if len(state.opening) < 4:
        state.opening.append(tile)
        if state.opening.count(tile) == 4:
            state.followed = True
            state.side_debts += scoring.following_debts(state.dealer)
            state.events.append({"e": "genzhuang", "seat": state.dealer, "say": "genzhuang"})
    _offer(state, tile, robbing=False)


def _declare_kong(state: State, seat: int, tile: str) -> None:
    if copies(state.tallies[seat], tile) == 4:
        state.take(seat, tile, 4)
        state.melded = tile
        state.melds[seat].append({"kind": "concealed_kong", "cards": [tile] * 4, "down": 3})
        state.events.append({"e": "kong", "seat": seat, "tile": tile, "kind": "concealed_kong", "say": "kong"})
        _kong_made(state, seat, "concealed_kong", OTHERS[seat])
    else:
        state.take(seat, tile)
        state.events.append({"e": "adding", "seat": seat, "tile": tile, "say": "kong"})
        _offer(state, tile, robbing=True)


def _offer(state: State, tile: str, robbing: bool) -> None:
    state.drawn = None
    offers, bars = make_offers(state, tile, robbing)
    state.kept_from = [None] * 4
    for seat, why in bars.items():
        state.kept_from[seat] = {"tile": tile, "why": why}
        state.events.append({"e": "kept_from", "seat": seat, "to": seat, "tile": tile, "why": why})
    if offers:
        state.offer = {"seat": state.turn, "tile": tile, "kong": robbing}
        state.claim = Claim(offers)
        state.decision += 1
    else:
        _nobody_takes(state, tile, robbing)


def _answer(state: State, claim: Claim, seat: int, answer: Move) -> None:
    assert state.offer is not None
    tile, robbing = state.offer["tile"], state.offer["kong"]
    claim.answers[seat] = answer
    if answer == PASS:
        if WIN in claim.offers[seat]:
            state.missed_win[seat] = True
        if PUNG in claim.offers[seat]:
            state.missed_pungs[seat].append(tile)
        state.events.append({"e": "pass", "seat": seat, "to": seat, "say": "pass"})
    else:
        state.events.append({"e": "answer", "seat": seat, "to": seat, "do": answer["do"]})
    takers = claim.takers(strength)
    if takers is None:
        return
    state.claim = state.offer = None
    if not takers:
        _nobody_takes(state, tile, robbing)
    elif claim.answers[takers[0]] == WIN:
        state.outranked = [other for other in claim.offers if claim.answers.get(other) not in (WIN, PASS)]
        state.events += [{"e": "outranked", "seat": other, "to": other, "tile": tile} for other in state.outranked]
        if robbing:
            state.discards[state.turn].append(tile)
            state.last_discarder = state.turn
        _win(state, takers, "qianggang" if robbing else "dianpao", tile)
    else:
        _meld_discard(state, takers[0], tile, claim.answers[takers[0]])


def _nobody_takes(state: State, tile: str, robbing: bool) -> None:
    seat = state.turn
    if robbing:
        meld = next(meld for meld in state.melds[seat] if meld["cards"][0] == tile)
        state.melded = tile
        meld.update(kind="added_kong", cards=[tile] * 4)
        state.events.append({"e": "kong", "seat": seat, "tile": tile, "kind": "added_kong"})
        _kong_made(state, seat, "added_kong", OTHERS[seat])
    elif state.wall:
        _draw(state, (seat + 1) % 4, state.wall.pop(0), "draw")
    else:
        state.events.append({"e": "liuju", "seat": seat, "say": "liuju"})
        _end(state, scoring.drawn_account(state))


def _meld_discard(state: State, seat: int, tile: str, answer: Move) -> None:
    discarder = state.turn
    state.discards[discarder].pop()
    state.last_discarder, state.melded = None, tile
    verb = answer["do"]
    kind, size = ("pung", 3) if verb == "pung" else ("claimed_kong", 4)
    state.take(seat, tile, size - 1)
    state.melds[seat].append({"kind": kind, "cards": [tile] * size, "from": discarder})
    state.events.append({"e": verb, "seat": seat, "tile": tile, "kind": kind, "from": discarder, "say": verb})
    if verb == "pung":
        _start_turn(state, seat, "pung")
    else:
        _kong_made(state, seat, kind, (discarder,))


def _kong_made(state: State, seat: int, kind: str, payers: Sequence[int]) -> None:
    state.side_debts += scoring.kong_debts(seat, kind, payers)
    _draw(state, seat, state.wall.pop(), "kong")


def _draw(state: State, seat: int, tile: str, turn_from: str) -> None:
    state.give(seat, tile)
    state.drawn = tile
    state.events.append({"e": "draw" if turn_from == "draw" else "replacement", "seat": seat})
    _start_turn(state, seat, turn_from)


def _start_turn(state: State, seat: int, turn_from: str) -> None:
    state.turn, state.turn_from = seat, turn_from
    state.lift_bars(seat)
    state.turn_moves = None
    state.decision += 1


def _win(state: State, winners: list[int], way: str, tile: str | None) -> None:
    say = "win" if way == "dianpao" else way
    state.events += [{"e": "win", "seat": seat, "tile": tile, "way": way, "say": say} for seat in winners]
    _end(state, scoring.won_account(state, winners, way, tile))


def _end(state: State, account: Json) -> None:
    state.account = account
    state.decision += 1
