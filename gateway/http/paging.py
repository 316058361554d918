"""One page of a list. Fetch one row more than `limit`: if it comes, there is a next page."""

from engine.game import Json


def page_by_number(name: str, rows: list[tuple[int, Json]], limit: int) -> Json:
    """For rows that each come with the serial number that orders them."""
    return {name: [row for _, row in rows[:limit]], "next": rows[limit - 1][0] if len(rows) > limit else None}


def page_by_id(name: str, rows: list[Json], limit: int) -> Json:
    """For rows whose `id` is that serial number."""
    return page_by_number(name, [(row["id"], row) for row in rows], limit)


def page_by_time(name: str, rows: list[Json], limit: int, time: str = "created_at") -> Json:
    """For rows that are ordered by a time and then `id`. `TimePageQuery` reads the cursor back."""
    last = rows[limit - 1] if len(rows) > limit else None
    return {name: rows[:limit], "next": last and f"{float(last[time])!r}_{last['id']}"}
