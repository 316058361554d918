"""The `waits` command (听牌提示), through a gateway and a room's actor."""

from engine.paohuzi import GAME
from engine.room import play
from tests.engine.paohuzi.deals import dealt
from tests.engine.paohuzi.test_seats import BYSTANDER, READY_ON_RUN, discard
from tests.support.playing import table


async def test_each_seat_is_told_its_own_waits_and_asking_again_costs_no_search(cluster, monkeypatch):
    monkeypatch.setattr(play, "deal_hand", lambda *_: dealt(BYSTANDER, READY_ON_RUN, wall="s6"))
    searches, search = [], GAME.waits
    monkeypatch.setattr(GAME, "waits", lambda *given: searches.append(given) or search(*given))
    async with table(cluster.urls, "paohuzi", options={"seats": 2}, hands=2, hints=False) as (dealer, other):
        assert (await other.send({"t": "waits"}))["ready"] == []
        for client in (dealer, other):
            await client.ready()
        state = await other.until(lambda state: state["view"])

        answers = [await other.send({"t": "waits"}) for _ in range(3)]
        assert [answer["seq"] for answer in answers] == [state["seq"]] * 3
        for answer in answers:
            (ready,) = answer["ready"]
            assert (ready["discard"], [wait["card"] for wait in ready["waits"]]) == (None, ["s3", "s6"])
        assert len(searches) == 1
        assert (await dealer.send({"t": "waits"}))["ready"] == []

        await dealer.move(discard("b1"))
        await other.until(lambda state: state["legal"])
        (ready,) = (await other.send({"t": "waits"}))["ready"]
        assert [wait["unseen"] for wait in ready["waits"]] == [4, 3]
        await other.move({"do": "hu"})
        assert (await other.send({"t": "waits"}))["ready"] == []
