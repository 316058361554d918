"""A club's fund. No route takes cards out of it."""

from aiohttp import web
from sqlalchemy import Connection

from cluster.store.accounts import funds
from cluster.store.accounts.players import Player
from cluster.store.clubs import reports
from cluster.store.clubs.access import Membership
from cluster.store.clubs.refusals import club_refusal
from engine.game import Json
from gateway.http.auth import PLAYER
from gateway.http.clubs.common import (
    MANAGERS_ONLY,
    read_as,
    write_as,
)
from gateway.http.context import GATEWAY
from gateway.http.models.clubs import (
    ClubPath,
    Deposit,
    FundCards,
    FundStatement,
)
from gateway.http.models.common import PageQuery
from gateway.http.paging import page_by_id
from gateway.http.routing import RouteGroup

routes = RouteGroup("clubs")


@routes.post(
    "/clubs/{id}/fund",
    "Put the manager's own free cards into the fund, for good",
    access=PLAYER,
    answer=FundCards,
    refusals=[*MANAGERS_ONLY, "insufficient_cards", "club_suspended"],
)
async def deposit(request: web.Request, player: Player, path: ClubPath, body: Deposit) -> Json:
    def move(db: Connection, now: float, by: Membership) -> Json:
        if by.club_suspended:
            raise club_refusal("club_suspended")
        cards = funds.deposit(db, now, player.id, funds.fund_of(path.id), body.amount)
        by.log(db, now, "fund", amount=body.amount)
        return {"cards": cards}

    answer = await write_as(request, player, path.id, "manager", move)
    request.app[GATEWAY].recheck_everywhere(player.id)
    return answer


@routes.get(
    "/clubs/{id}/statement",
    "The fund's cards in and out, newest first",
    access=PLAYER,
    answer=FundStatement,
    refusals=MANAGERS_ONLY,
)
async def statement(request: web.Request, player: Player, path: ClubPath, query: PageQuery) -> Json:
    entries = await read_as(
        request, player, path.id, "manager", lambda db, _: reports.statement(db, path.id, query.before, query.limit + 1)
    )
    return page_by_id("entries", entries, query.limit)
