"""Players' pictures and the site's logo."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from cluster.store.db.database import upsert_into
from cluster.store.schema import pictures

LOGO = "logo"
MOST_PICTURE_BYTES = 256 * 1024

# No SVG, which can hold scripts.
_STARTS = {b"\xff\xd8\xff": "image/jpeg", b"\x89PNG\r\n\x1a\n": "image/png", b"GIF8": "image/gif"}


class Picture(NamedTuple):
    media_type: str
    image: bytes


def as_picture(image: bytes) -> Picture | None:
    """None unless it is JPEG, PNG, GIF or WebP, whatever its sender calls it."""
    if image[:4] + image[8:12] == b"RIFFWEBP":
        return Picture("image/webp", image)
    return next((Picture(media_type, image) for start, media_type in _STARTS.items() if image.startswith(start)), None)


def save(db: Connection, picture_id: str, picture: Picture) -> None:
    add = upsert_into(db.dialect.name, pictures).values(id=picture_id, **picture._asdict())
    db.execute(add.on_conflict_do_update(index_elements=["id"], set_=picture._asdict()))


def find(db: Connection, picture_id: str) -> Picture | None:
    row = db.execute(select(pictures.c.media_type, pictures.c.image).where(pictures.c.id == picture_id)).first()
    return None if row is None else Picture(*row)


def remove(db: Connection, picture_id: str) -> None:
    db.execute(delete(pictures).where(pictures.c.id == picture_id))
