"""What everybody sees, what one seat sees, and the account of a finished hand."""

from engine.game import Json
from engine.huashui.table import Table
from engine.moves import Move

_LIT = {"win": "may_win", "kong": "may_kong", "pung": "may_pung"}


def public_view(table: Table) -> Json:
    """Nothing here changes while seats answer a claim."""
    account = table.account
    return {
        "dealer": table.dealer,
        "turn": table.turn if table.claim is None and account is None else None,
        "counts": list(map(len, table.hands)),
        "wall": len(table.wall),
        "discards": table.discards,
        "last": table.last_discarder,
        "melds": table.melds,
        "offer": table.offer,
        "stacks": table.stacks if account is None else account["result"]["carry"]["stacks"],
        "burst": table.burst,
        "big": table.big,
    }


def private_view(table: Table, seat: int, legal: list[Move]) -> Json:
    view: Json = {"hand": table.hands[seat]}
    if table.account is not None:
        return view
    prompts = _lit_buttons(legal) if legal else []
    if table.claim is not None:
        if seat in table.claim.answers:
            view["answer"] = table.claim.answers[seat]["do"]
            prompts.append("answered")
    elif legal:
        if prompts:
            view["dismiss"] = True
        if table.drawn is not None:
            view["drawn"] = table.drawn
        prompts.append("discard")
    kept_from = table.kept_from[seat]
    if kept_from is not None:
        view["kept_from"] = kept_from["tile"]
        prompts += kept_from["why"]
    if prompts:
        view["prompts"] = prompts
    return view


def summary(table: Table) -> Json:
    account = table.account
    assert account is not None
    result = account["result"]
    return {
        "scores": result["scores"],
        "hands": table.hands,
        "melds": table.melds,
        "wall": table.wall,
        "titles": result["titles"],
        "wins": account["wins"],
        "tile": account["tile"],
        "discarder": account["discarder"],
        "payments": account["payments"],
        "stacks": result["carry"]["stacks"],
        "next_big": result["carry"]["big"],
        "final": result["final"],
    }


def _lit_buttons(legal: list[Move]) -> list[str]:
    lit = []
    for move in legal:
        prompt = _LIT.get(move["do"])
        if prompt is None:
            break  # Discards and the pass are listed last.
        if prompt not in lit:
            lit.append(prompt)
    return lit
