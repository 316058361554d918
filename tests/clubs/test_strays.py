"""A removed member leaves a waiting table, whether the vote supervisor is told or finds out by itself."""

import pytest

from actors.supervisors import votes
from actors.supervisors.looking import Sweep
from tests.clubs.rig import found, unseated


@pytest.mark.parametrize("way", ["told at the third try", "never told"])
async def test_a_suspended_member_is_unseated(cluster_on_both, monkeypatch, way):
    cluster, lost = cluster_on_both, []
    founded = await found(cluster, 2)
    await founded.sit(*founded.members)
    if way == "never told":
        monkeypatch.setattr(votes, "_ROOMS_A_HURRIED_PAGE", 1)
    else:
        monkeypatch.setattr(Sweep, "page", lambda _: None)

    def loses(sender, receiver, subject, payload):
        if b"club_rules_changed" in payload and (way == "never told" or len(lost) < 2):
            lost.append(payload)
            return True
        return False

    cluster.network.loses = loses
    stays, goes = founded.members
    # The new supervisor has heard of none of the club's earlier changes.
    cluster.stop_supervisor("votes")
    await founded.club.post(f"/members/{goes.player_id}/suspend", suspended=True)
    cluster.start_supervisor("votes")

    await unseated(goes)
    await stays.until(lambda state: state["seats"].count(None) == 2)
