"""Which player each WeChat user is. An openid belongs to one app, and a unionid is shared by an operator's apps."""

from typing import NamedTuple

from sqlalchemy import Connection, and_, func, or_, select

from cluster.store.accounts import players
from cluster.store.db.database import insert_if_new
from cluster.store.schema import identities
from engine.words import Refusal, Text

UNION = "unionid"
_LOCKS = 0x77656368


class WeChatUser(NamedTuple):
    app_id: str
    openid: str
    unionid: str | None

    @property
    def keys(self) -> dict[str, str]:
        return {self.app_id: self.openid, **({UNION: self.unionid} if self.unionid else {})}


def find(db: Connection, user: WeChatUser) -> str | None:
    """Other transactions about this user wait for this one, so that two sign-ins at once make one player."""
    if db.dialect.name == "postgresql":
        db.execute(select(func.pg_advisory_xact_lock(_LOCKS, func.hashtext(user.unionid or user.openid))))
    known = (and_(identities.c.issuer == issuer, identities.c.subject == id_) for issuer, id_ in user.keys.items())
    # The openid comes first: its player is the one whom this app has always signed in.
    found: str | None = db.scalar(
        select(identities.c.player_id).where(or_(*known)).order_by(identities.c.issuer == UNION).limit(1)
    )
    return found


def remember(db: Connection, user: WeChatUser, player_id: str) -> None:
    for issuer, subject in user.keys.items():
        insert_if_new(db, identities, {"issuer": issuer, "subject": subject, "player_id": player_id})


def link(db: Connection, user: WeChatUser, player_id: str) -> None:
    if find(db, user) not in (None, player_id):
        why = Text("这个微信已有自己的账号，请退出后用微信登录", "This WeChat user has an account; sign in with WeChat")
        raise Refusal("wechat_taken", why)
    players.locked(db, player_id)
    if any(user.keys.get(issuer, subject) != subject for issuer, subject in of_player(db, player_id).items()):
        raise Refusal("wechat_taken", Text("这个账号已绑定另一个微信", "This account is linked to another WeChat user"))
    remember(db, user, player_id)


def of_player(db: Connection, player_id: str) -> dict[str, str]:
    """By issuer."""
    theirs = select(identities.c.issuer, identities.c.subject).where(identities.c.player_id == player_id)
    return {row.issuer: row.subject for row in db.execute(theirs)}
