"""Duties (必须出牌): when a seat may not pass, or may not choose its single or its pair."""

from engine.laomazi.cards import ACE, KING, ONE, RANKS, TWO, at_least, bomb_ranks, count_of, highest
from engine.laomazi.patterns import BOMB, PAIR, SINGLE, Play
from engine.moves import Move
from engine.options import Options

# A duty's id is both its prompt and the code of the refusal that enforces it.
MUST_OPEN_WITH_THREE = "must_open_with_three"
KING_FORCES_ACE = "king_forces_ace"
KINGS_FORCE_ACES = "kings_force_aces"
ACE_FORCES_TWO = "ace_forces_two"
HIGHEST_SINGLE = "highest_single"
HIGHEST_PAIR = "highest_pair"
NO_PAIR_LEAD = "no_pair_lead"


def lead_duties(held: int, next_count: int) -> list[str]:
    """What limits a lead, where the next seat (下家) holds `next_count` cards."""
    if next_count == 1:
        return [HIGHEST_SINGLE]
    if next_count == 2 and held != 2 * ONE[highest(held)]:
        return [NO_PAIR_LEAD]
    return []


def answer_duties(held: int, table: Play, next_count: int, options: Options) -> list[str]:
    """What binds a seat that answers the table, the strictest first. Each of them forbids a pass."""
    duties = []
    top = table.top
    if table.shape == SINGLE:
        if next_count == 1 and highest(held) > top:
            duties.append(HIGHEST_SINGLE)
        if top == KING and options[KING_FORCES_ACE] and count_of(held, ACE) in (1, 2):
            duties.append(KING_FORCES_ACE)
        elif top == ACE and count_of(held, TWO):
            duties.append(ACE_FORCES_TWO)
    elif table.shape == PAIR:
        if next_count == 2 and highest(at_least(held, 2)) > top:
            duties.append(HIGHEST_PAIR)
        if top == KING and options[KINGS_FORCE_ACES] and count_of(held, ACE) == 2:
            duties.append(KINGS_FORCE_ACES)
    return duties


def allowed_by(duty: str, plays: list[Move], held: int) -> list[Move]:
    """The plays that the duty leaves open. One card is always a single, and two are always a pair."""
    if duty == MUST_OPEN_WITH_THREE:
        return [play for play in plays if "3" in play["cards"]]
    if duty == NO_PAIR_LEAD:
        return [play for play in plays if len(play["cards"]) != 2]
    if duty in (HIGHEST_SINGLE, HIGHEST_PAIR):
        copies = 1 if duty == HIGHEST_SINGLE else 2
        best = [RANKS[highest(at_least(held, copies))]] * copies
        return [play for play in plays if len(play["cards"]) != copies or play["cards"] == best]
    return plays


def forfeited_by_pass(held: int, table: Play) -> int:
    """The set of ranks whose bombs a pass makes void (作废)."""
    if table.shape == BOMB:
        return bomb_ranks(held) & table.beaten_from
    return bomb_ranks(held) if table.top == TWO else 0
