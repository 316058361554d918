"""Exporting and erasing a player, for operators."""

from sqlalchemy import Connection

from cluster.store.care import erasure
from cluster.store.operators import directory
from engine.game import Json
from gateway.http.models.care import Erased, PersonalData
from gateway.http.models.operators.actions import ActionReason
from gateway.http.models.operators.players import PlayerPath
from gateway.http.operators.actions import OPERATOR_ACTION, OperatorAction
from gateway.http.operators.sign_in import OF_A_PLAYER
from gateway.http.personal_data import exported, finish_erasing
from gateway.http.routing import ADMIN_API, RouteGroup

routes = RouteGroup("operators: player care", ADMIN_API)


@routes.post(
    "/players/{id}/export",
    "All that is stored about a player",
    access=OPERATOR_ACTION,
    answer=PersonalData,
    refusals=["player_not_found"],
)
async def export(action: OperatorAction, path: PlayerPath, body: ActionReason) -> Json:
    def check(db: Connection) -> Json:
        directory.must_be_a_player(db, path.id)
        return {}

    await action.in_store(action.entry("export_player", path.id, reason=body.reason), check)
    return await exported(action.gateway, path.id)


@routes.post(
    "/players/{id}/erase",
    "Erase a player for good",
    access=OPERATOR_ACTION,
    answer=Erased,
    refusals=[*OF_A_PLAYER, "player_in_room"],
)
async def erase(action: OperatorAction, path: PlayerPath, body: ActionReason) -> Json:
    entry = action.entry("erase", path.id, reason=body.reason)
    begun = await action.unlogged(lambda db: {"clubs": erasure.begin(db, entry, hands_clubs_over=True)})
    return await finish_erasing(action.gateway, path.id, begun["clubs"])
