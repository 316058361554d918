"""Which process runs each supervisor. The term is the fence, as the epoch is for a shard. No time is stored."""

from sqlalchemy import Connection, bindparam, or_, select, update

from cluster.store.db.database import insert_if_new
from cluster.store.db.statements import Statement
from cluster.store.rooms.shards import Fenced
from cluster.store.schema import leases

_IS_CURRENT = Statement(
    select(leases.c.term).where(leases.c.name == bindparam("name"), leases.c.term == bindparam("term"))
)


def claim(db: Connection, name: str, holder: str, seen_term: int | None) -> tuple[int, bool]:
    """Raises the term from `seen_term`, or from any if that is None. Returns the term now, and whether it is ours."""
    if insert_if_new(db, leases, {"name": name, "term": 1, "holder": holder}):
        return 1, True
    raising = update(leases).where(leases.c.name == name).values(term=leases.c.term + 1, holder=holder)
    if seen_term is not None:
        # An earlier claim that seemed to fail may have committed.
        raising = raising.where(or_(leases.c.term == seen_term, leases.c.holder == holder))
    term: int | None = db.scalar(raising.returning(leases.c.term))
    return (holding(db, name)[0], False) if term is None else (term, True)


def holding(db: Connection, name: str) -> tuple[int, str | None]:
    """The term and its holder."""
    row = db.execute(select(leases.c.term, leases.c.holder).where(leases.c.name == name)).first()
    return (0, None) if row is None else (row.term, row.holder)


def check_term(db: Connection, name: str, term: int) -> None:
    """The transaction fails with `Fenced` unless the term is current. A frozen caller holds no lock on the lease."""
    _IS_CURRENT.require(db, Fenced(f"the {name} supervisor of term {term} has been replaced"), name=name, term=term)
