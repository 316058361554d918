"""C6: what managers and members read the next morning."""

import csv
import io
from collections import Counter
from datetime import datetime

import pytest

from cluster.store.clubs.reports import top_winners
from cluster.store.db.retention import prune_some
from tests.clubs.rig import found
from tests.rooms.rig import dissolve, play_into_hand, refused


def rows_of(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize(("totals", "top"), [([5, -2, -3], [1, 0, 0]), ([4, 4, -8], [1, 1, 0]), ([0, 0, 0], [0, 0, 0])])
def test_the_top_winners_share_the_highest_gain(totals, top):
    assert top_winners(totals) == top


async def test_it_adds_up_each_days_matches_by_the_sites_clock(start_cluster, database_url):
    cluster = await start_cluster(database=database_url)
    cluster.skip(datetime.fromisoformat("2099-03-01T23:40:00+08:00").timestamp() - cluster.now())
    founded = await found(cluster, 4)
    club, m = founded.club, founded.members
    await m[0].request("POST", "/me/name", {"name": "=1+1"})
    await club.post(f"/members/{m[0].player_id}/remark", remark="@表哥")

    ended = [await founded.play_a_match(*m[:3]), await founded.play_a_match(*m[1:])]
    await founded.sit(*m[:3])
    await play_into_hand(m[:3], 1)
    await dissolve(m[:3])
    cluster.skip(1800)
    ended.append(await founded.play_a_match(*m[1:]))
    await club.set_role(m[3].player_id, None)

    def expected(states):
        matches, top, total = Counter(), Counter(), Counter()
        for state in states:
            best = max(seat["score"] for seat in state["seats"])
            for seat in state["seats"]:
                matches[seat["player"]] += 1
                top[seat["player"]] += seat["score"] == best > 0
                total[seat["player"]] += seat["score"]
        return {player: (matches[player], top[player], total[player]) for player in matches}

    def figures(rows):
        return {each["player"]: tuple(int(each[key]) for key in ("matches", "top", "total")) for each in rows}

    for days, states in ((("2099-03-01", "2099-03-01"), ended[:2]), (("", ""), ended[2:]), (("2099-03-01", ""), ended)):
        report = await club.report(*days)
        assert (report["matches"], report["cards_used"]) == (len(states), 3 * len(states))
        assert figures(report["members"]) == expected(states)
    assert (report["from"], report["to"]) == ("2099-03-01", "2099-03-02")

    both, theirs = {"from": "2099-03-01"}, m[0].club(founded.id)
    own = await theirs.report("2099-03-01")
    assert (own["matches"], own["cards_used"], list(figures(own["members"]))) == (1, None, [m[0].player_id])
    for asking in (
        theirs.get("/matches", **both, player=m[1].player_id),
        club.get("/matches", **both, player=m[0].player_id),
    ):
        assert [match["id"] for match in (await asking)["matches"]] == [ended[0]["match"]]
    page = await club.get("/matches", **both, limit=2)
    rest = await club.get("/matches", **both, before=page["next"])
    assert [match["id"] for match in page["matches"] + rest["matches"]] == [state["match"] for state in ended[::-1]]

    path = f"/matches/{ended[1]['match']}"
    assert (await founded.owner.request("GET", path))["you"] is None
    assert (await founded.owner.request("GET", f"{path}/hands/1/replay"))["complete"]
    assert await refused(m[0].request("GET", path)) == "match_not_found"
    assert await refused(founded.owner.request("POST", f"{path}/rematch")) == "match_not_found"

    members = rows_of(await founded.owner.download(f"/clubs/{club.id}/report.csv?from=2099-03-01"))
    assert figures({**row, "player": row["player"].lstrip("'")} for row in members) == expected(ended)
    assert [(row["name"], row["remark"]) for row in members if row["remark"]] == [("'=1+1", "'@表哥")]
    [own_row] = rows_of(await m[0].download(f"/clubs/{club.id}/report.csv?from=2099-03-01"))
    assert own_row["remark"] == ""
    seats = rows_of(await founded.owner.download(f"/clubs/{club.id}/matches.csv?from=2099-03-01"))
    assert (len(seats), *(sum(int(row[key]) for row in seats) for key in ("cards", "score"))) == (9, 9, 0)
    assert len(rows_of(await m[0].download(f"/clubs/{club.id}/matches.csv?from=2099-03-01"))) == 3
    assert await refused(m[3].download(f"/clubs/{club.id}/matches.csv")) == "not_member"

    await cluster.database.write(prune_some, cluster.now() + 91 * 86400, cluster.settings)
    report = await club.report("2099-03-01")
    assert (report["members"], report["cards_used"]) == ([], 9)


async def test_bad_days_are_named(cluster):
    club = (await found(cluster, 0)).club
    for first, last in (("2026-02-30", ""), ("", "today"), ("2026-03-02", "2026-03-01"), ("2024-01-01", "2025-01-01")):
        assert await refused(club.report(first, last)) == "bad_request"
    assert (await club.report("0001-01-01", "0001-01-02"))["members"] == []
    assert (await club.report("9999-12-31", "9999-12-31"))["to"] == "9999-12-31"
