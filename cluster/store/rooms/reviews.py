"""The stored reviews (复盘), one for each seat of a finished hand that has asked."""

from sqlalchemy import Connection, select

from cluster.store.db.database import inserting_new
from cluster.store.schema import hands, reviews


def stored(db: Connection, match_id: str, number: int, seat: int) -> bytes | None:
    key = (reviews.c.room_id == match_id, reviews.c.number == number, reviews.c.seat == seat)
    review: bytes | None = db.scalar(select(reviews.c.review).where(*key))
    return review


def keep(db: Connection, match_id: str, number: int, seat: int, review: bytes) -> None:
    """The first stands. A hand that has been pruned meanwhile gets none."""
    if db.scalar(select(hands.c.number).where(hands.c.room_id == match_id, hands.c.number == number)) is not None:
        inserting_new(reviews).send(db, room_id=match_id, number=number, seat=seat, review=review)
