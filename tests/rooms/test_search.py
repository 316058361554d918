"""Strong bots, reviews and practice, through the whole cluster."""

import asyncio

import orjson
import pytest

from actors.search import worker as searching
from cluster import refusals
from cluster.bus import subjects
from cluster.bus.mailbox import Mailbox
from cluster.messages.search import ChooseMove
from cluster.store import schema
from cluster.store.db.retention import prune_some
from engine.registry import GAMES
from engine.room.terms import PRACTICE_KEPT_S
from engine.search import review as reviewing
from engine.search.advice import finish, knowledge_at_end, strong_move
from engine.search.sampler import is_forced
from engine.verify import verify
from engine.words import Refusal
from tests.rooms.rig import Cluster, closed, http, match_of, play_into_hand, purse, refused, statement
from tests.support.operating import post
from tests.support.playing import play, table

FEW_PLAY_OUTS = 36


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    for game in GAMES.values():
        monkeypatch.setattr(game.sampler, "play_outs", FEW_PLAY_OUTS)
    monkeypatch.setattr(reviewing, "_BUDGETS_A_HAND", 1)


@pytest.fixture
async def cluster(tmp_path, request):
    async with Cluster(tmp_path, **{"search_wait_s": 60} | getattr(request, "param", {})) as running:
        yield running


async def against_bots(cluster, *levels, game="laomazi"):
    host = await cluster.player()
    await host.create_room(game, hands=1)
    # By its next heartbeat, the room's actor has heard every worker too.
    for worker in cluster.search_workers:
        worker._tick()
    for level in levels:
        await host.send({"t": "add_bot", "level": level})
    return host


def moves_of(record, seat):
    """For each of the seat's choices: what it played, what the normal bot would, and what the strong one would."""
    for step, made in enumerate(record["moves"]):
        if made["seat"] == seat:
            game, known = knowledge_at_end({**record, "moves": record["moves"][:step]}, seat)
            if not is_forced(known.legal):
                bare = {key: made[key] for key in made if key not in ("seat", "groups")}
                yield bare, game.bot(known.view, known.legal), finish(strong_move(game, known))


async def test_each_bot_plays_at_the_level_that_the_host_gave_it_and_keeps_it_in_a_rematch(cluster):
    worker = await cluster.start_search_worker()
    host = await against_bots(cluster, "strong", "normal", "strong", game="baifen")
    assert [seat.get("level") for seat in host.state["seats"]] == [None, "strong", None, "strong"]
    await play([host])
    await closed([host], "finished")
    match = await match_of(host)
    by_strong = [each for seat in (1, 3) for each in moves_of(match["hands"][0], seat)]
    assert [made for made, _, _ in by_strong] == [strong for _, _, strong in by_strong]
    assert all(made == normal for made, normal, _ in moves_of(match["hands"][0], 2))
    assert (worker.answered, worker.missed) == (len(by_strong), 0)

    await host.rematch(bots=True)
    assert [seat.get("level") for seat in host.state["seats"]] == [None, "strong", None, "strong"]


async def test_an_unknown_level_is_refused_and_the_level_survives_a_failover(cluster):
    host = await against_bots(cluster, "strong")
    assert await refused(host.send({"t": "add_bot", "level": "genius"})) == "bad_frame"
    await cluster.fail_over(host)
    await host.send({"t": "add_bot"})
    assert [seat.get("level") for seat in host.state["seats"]] == [None, "strong", None]


@pytest.mark.parametrize("cluster", [{"search_wait_s": 0.05}], indirect=True)
@pytest.mark.parametrize("trouble", ["no worker", "never answers", "full", "illegal move", "nonsense", "throws"])
async def test_the_normal_bot_moves_when_the_pool_fails(cluster, monkeypatch, trouble):
    asked = []

    async def choose(self, message):
        asked.append(message)
        if trouble == "never answers":
            await asyncio.Event().wait()
        if trouble == "throws":
            raise refusals.internal()
        return {"do": "play", "cards": ["2", "2"]} if trouble == "illegal move" else {"cards": 7}

    if trouble == "full":
        monkeypatch.setattr(searching, "MOST_MOVES", 0)
    else:
        monkeypatch.setattr(searching.SearchWorker, "_choose", choose)
    worker = None if trouble == "no worker" else await cluster.start_search_worker()
    host = await against_bots(cluster, "strong", "strong", "strong", game="baifen")
    await play([host])
    await closed([host], "finished")
    [record] = (await match_of(host))["hands"]
    assert all(made == normal for made, normal, _ in moves_of(record, 1))
    assert worker is None or asked or worker.missed
    assert [row.flag for row in await cluster.rows(schema.rooms)] == [None]


async def test_a_workers_queue_is_bounded_and_a_late_move_is_dropped(cluster):
    worker, mailbox = await cluster.start_search_worker(), Mailbox(cluster.wiring("asker"))
    record = orjson.dumps(await finished_hand(cluster) | {"moves": []}).decode()
    seat = next(seat for seat, cards in enumerate(orjson.loads(record)["deal"]["hands"]) if "3H" in cards)

    def ask(within_s):
        return mailbox.call(subjects.search_worker("search-0"), ChooseMove(record, seat, within_s), 60)

    answers = await asyncio.gather(*(ask(60) for _ in range(searching.MOST_MOVES + 20)), return_exceptions=True)
    busy = [answer.code for answer in answers if isinstance(answer, Exception)]
    assert set(busy) == {"search_busy"}
    assert worker.answered == len(answers) - len(busy) >= searching.MOST_MOVES
    with pytest.raises(Refusal, match="busy"):
        await ask(-1)


async def finished_hand(cluster):
    async with table(cluster.url) as clients:
        await play(clients)
        await closed(clients, "finished")
        return (await match_of(clients[0]))["hands"][0]


def review_path(client, number=1):
    return f"/matches/{client.state['match']}/hands/{number}/review"


async def test_a_review_is_worked_out_once_for_each_player_and_only_for_a_finished_hand(cluster):
    worker, stranger = await cluster.start_search_worker(), await cluster.player()
    async with table(cluster.url, hands=2) as clients:
        first, second, _ = clients
        await play_into_hand(clients, 1)
        assert await refused(first.request("GET", review_path(first))) == "not_found"
        await play_into_hand(clients, 2)
        assert await refused(first.request("GET", review_path(first, 2))) == "not_found"
        assert await refused(stranger.request("GET", review_path(first))) == "match_not_found"
        assert not worker._known_reviews

        asked = await asyncio.gather(*(http("GET", cluster.url, review_path(first), first.token) for _ in range(3)))
        assert [(status, set(body)) for status, body in asked] == [(202, {"progress"})] * 3
        reviews = [await client.review(first.state["match"], 1) for client in (first, second)]
        [record] = (await match_of(first))["hands"]
        assert reviews == [finish(reviewing.review(record, seat)) for seat in (0, 1)]
        assert len(worker._known_reviews) == 2

        worker.stop()
        assert await first.request("GET", review_path(first)) == reviews[0]
        await play(clients)
        await closed(clients, "finished")
    assert len(await cluster.rows(schema.reviews)) == 2
    await cluster.database.write(prune_some, cluster.now() + 91 * 86400, cluster.settings)
    assert await cluster.rows(schema.reviews) == await cluster.rows(schema.hands) == []


@pytest.mark.parametrize("cluster", [{"reviews_per_hour": 6}], indirect=True)
async def test_only_new_reviews_count_against_the_limit(cluster):
    async with table(cluster.url, hands=2) as clients:
        await play(clients)
        await closed(clients, "finished")
        player = clients[0]
        assert await refused(player.request("GET", review_path(player))) == "search_away"
        await cluster.start_search_worker()
        review = await player.review(player.state["match"], 1)
        assert await refused(player.request("GET", review_path(player, 2))) == "rate_limited"
        assert await player.request("GET", review_path(player)) == review
        assert (await clients[1].review(player.state["match"], 2))["seat"] == 1


async def test_a_review_whose_worker_dies_is_finished_by_another(cluster, monkeypatch):
    doomed = await cluster.start_search_worker()
    monkeypatch.setattr(doomed._has_work, "set", lambda: None)
    async with table(cluster.url) as clients:
        await play(clients)
        await closed(clients, "finished")
        assert await clients[0].request("GET", review_path(clients[0])) == {"progress": 0}
        doomed.stop()
        await cluster.start_search_worker()
        async with asyncio.timeout(60):
            while not await cluster.rows(schema.reviews):  # noqa: ASYNC110
                await asyncio.sleep(0.05)


@pytest.mark.parametrize("game_id", GAMES)
async def test_practice_is_one_free_and_fair_hand_with_a_coach(cluster, game_id):
    player = await cluster.player(cards=0)
    before = await statement(player)
    await player.practise(game_id)
    assert (player.state["practice"], player.state["price"], player.state["hands"]) == (True, 0, 1)
    assert [seat["bot"] for seat in player.state["seats"]][1:] == [True] * (len(player.state["seats"]) - 1)
    assert await refused(player.send({"t": "coach"})) == "not_your_turn"
    await player.ready()
    while (state := await player.until(lambda state: state["legal"] or state["phase"] == "closed"))["legal"]:
        if state["view"]["turn"] == state["you"]:
            coach, hint = await player.send({"t": "coach"}), await player.send({"t": "hint"})
            assert (coach["ask"], coach["choices"][0]["move"]) == (state["ask"], hint["move"])
            assert len(coach["choices"]) == len(state["legal"])
        await play([player], moves=1)
    match = await match_of(player)
    assert (match["practice"], match["reason"], match["rematch"], len(match["hands"])) == (True, "finished", None, 1)
    assert not [finding for finding in verify(match) if finding.mismatches]
    assert (await statement(player), await purse(player)) == (before, (0, 0))
    assert await refused(player.rematch()) == "no_rematch"


async def test_practice_is_one_at_a_time_takes_no_guests_and_can_be_left_at_once(cluster):
    player, friend = await cluster.player(), await cluster.player("小王")
    code = await player.practise("laomazi", "strong")
    assert [seat.get("level") for seat in player.state["seats"]] == [None, "strong", "strong"]
    assert await refused(player.practise("baifen")) == "already_seated"
    assert await refused(player.kick(1)) == "practice_room"
    assert await refused(friend.join(code)) == "room_full"
    await player.send({"t": "leave"})

    await player.practise("baifen")
    await player.ready()
    await player.until(lambda state: state["legal"])
    await player.send({"t": "leave"})
    await closed([player], "dissolved")
    await player.create_room("baifen")
    assert await refused(player.send({"t": "coach"})) == "coach_off"


async def test_a_practice_room_that_was_walked_away_from_soon_closes(cluster):
    player = await cluster.player()
    await player.practise("baifen")
    cluster.skip(PRACTICE_KEPT_S + 1)
    await closed([player], "expired")


async def test_the_operator_can_turn_practice_off(cluster):
    player = await cluster.player()
    await post(cluster, "/settings", practice=False)
    assert (await player.request("GET", "/info"))["practice"] is False
    assert await refused(player.practise("laomazi")) == "practice_off"
    await post(cluster, "/settings", practice=None, games={"laomazi": {"open": False}})
    assert await refused(player.practise("laomazi")) == "game_closed"
    await player.practise("baifen")
