"""Links that sign a player in, once and until they expire. Only their hashes are stored."""

from sqlalchemy import Connection, delete, insert, select

from cluster import refusals
from cluster.store.accounts import players
from cluster.store.schema import sign_in_links
from engine.words import Refusal, Text


def add(db: Connection, player_id: str, link_hash: str, expires_at: float) -> None:
    if players.locked(db, player_id).banned:
        raise refusals.banned()
    db.execute(insert(sign_in_links), {"hash": link_hash, "player_id": player_id, "expires_at": expires_at})


def use(db: Connection, now: float, link_hash: str) -> str:
    """Returns its player's id."""
    valid = sign_in_links.c.hash == link_hash, sign_in_links.c.expires_at > now
    player_id: str | None = db.scalar(select(sign_in_links.c.player_id).where(*valid))
    if player_id is not None and players.locked(db, player_id).banned:
        raise refusals.banned()
    if player_id is None or not db.execute(delete(sign_in_links).where(*valid)).rowcount:
        raise Refusal("bad_link", Text("登录链接已用过或已过期", "This sign-in link has been used, or has expired"))
    return player_id


def revoke(db: Connection, player_id: str) -> None:
    db.execute(delete(sign_in_links).where(sign_in_links.c.player_id == player_id))
