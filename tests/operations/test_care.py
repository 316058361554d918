"""Words, names, mutes, bans, reports, and who plays with whom."""

import pytest

from cluster.store import schema
from cluster.store.db.retention import prune_some
from cluster.word_list import WordList
from deploy.client import Client
from tests.operations.rig import seated, tables_with
from tests.rooms.rig import all_see, closed, dissolve, http, play_into_hand, purse, record, refused
from tests.support.operating import attempt, get, logged, post
from tests.support.playing import play


def say(player, text):
    return player.send({"t": "talk", "text": text})


def report(player, seat, /, **body):
    return player.request("POST", f"/matches/{player.state['match']}/report", {"seat": seat, **body})


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("你这个坏蛋！", "你这个**！"),
        ("坏 . 蛋", "*****"),
        ("坏\u200b\u3164蛋", "****"),
        ("ＡＳＳ, a.s.s 和 Ãss啊", "***, ***** 和 ***啊"),
        ("a class passes as seen", "a class passes as seen"),
        ("加VX123", "***123"),
        ("好💩", "好*"),
        ("蛋坏", "蛋坏"),
    ],
)
def test_words_are_found_however_they_are_typed(said, shown):
    words = WordList(["坏蛋", "ass", "加 vx", "💩"])
    assert (words.masked(said), words.is_in(said)) == (shown, said != shown)


async def test_blocked_words_and_reserved_names_hold_for_players_and_clubs(cluster):
    players = await seated(cluster)
    heard = record(players[0])
    await post(cluster, "/settings", blocked_words=["坏蛋", " ", "坏蛋"], reserved_names=["Admin"])

    assert (await say(players[1], "你是坏 蛋吗"))["text"] == "你是***吗"
    await players[0].wait(lambda: any(frame.get("text") == "你是***吗" for frame in heard))
    for name in ("小坏蛋", "ａｄｍｉｎ", "A d m i n!", "已注销玩家"):
        assert await refused(Client.sign_up(cluster.urls[1], name)) == "bad_name"
        assert await refused(players[1].request("POST", "/me/name", {"name": name})) == "bad_name"
        assert await refused(players[1].create_club(name)) == "bad_name"
    club = await players[1].create_club("Admin 的朋友")
    assert await refused(club.add_preset("坏蛋局", "laomazi")) == "bad_name"
    await club.post("/settings", notice="坏蛋免进")
    assert (await club.get())["notice"] == "**免进"
    assert (await get(cluster, "/log"))["entries"][0]["detail"]["changes"]["blocked_words"]["added"] == ["坏蛋"]


async def test_a_given_name_shows_at_the_table_at_once_and_can_be_locked(cluster_on_both):
    cluster = cluster_on_both
    players = await seated(cluster)
    await play_into_hand(players, 1)
    rename = f"/players/{players[1].player_id}/name"

    await post(cluster, rename, name="小李", lock=True, reason="不当昵称")

    await all_see(players, lambda state: state["seats"][1]["name"] == "小李(2)")
    await cluster.fail_over(players[0])
    assert players[0].state["seats"][1]["name"] == "小李(2)"
    assert await refused(players[1].request("POST", "/me/name", {"name": "阿强"})) == "name_locked"
    assert (await get(cluster, "/log"))["entries"][0]["detail"]["was"] == "阿强"
    assert await attempt(cluster, rename) == (400, "bad_name")
    assert await post(cluster, rename, remove_picture=True) == {"name": "小李", "name_locked": False}
    await players[1].request("POST", "/me/name", {"name": "阿强"})


async def test_a_mute_silences_chat_and_voice_until_its_time_and_no_move(cluster):
    players = await seated(cluster)
    loud, mute = players[1], f"/players/{players[1].player_id}/mute"

    await post(cluster, mute, seconds=600, reason="刷屏")

    for talk in ({"text": "喂"}, {"emoji": "👋"}):
        assert await refused(loud.send({"t": "talk", **talk})) == "muted"
    voice = f"/rooms/{loud.state['room']}/voice"
    status, answer = await http(
        "POST", cluster.url, voice, loud.token, headers={"Content-Type": "audio/wav"}, data=b"x"
    )
    assert (status, answer["error"]["until"]) == (403, (await loud.request("GET", "/me/account"))["muted_until"])
    await play_into_hand(players, 1)
    cluster.skip(601)
    assert (await say(loud, "回来了"))["text"] == "回来了"
    await post(cluster, mute, seconds=600)
    elsewhere = await cluster.socket(loud.token)
    assert (await elsewhere.ask({"t": "talk", "id": "1", "text": "喂"}))["code"] == "muted"
    await post(cluster, mute, seconds=0)
    assert (await elsewhere.ask({"t": "talk", "id": "2", "text": "喂"}))["t"] == "talk"
    assert await logged(cluster) == ["mute", "mute", "unmute"]


async def test_a_ban_can_end_the_room_and_charges_nobody(cluster_on_both):
    cluster = cluster_on_both
    players = await seated(cluster, hands=4)
    await play_into_hand(players, 2)
    ban, code = f"/players/{players[1].player_id}/ban", players[0].state["room"]

    for _ in range(2):
        assert await attempt(cluster, ban, "key", end_room=True) == (200, {"banned": True, "room": code})

    await closed([players[0], players[2]], "operator")
    assert (await purse(players[0]), await logged(cluster)) == ((20, 0), ["ban", "end_room"])
    assert await post(cluster, ban, end_room=True) == {"banned": True, "room": None}


async def test_a_report_carries_the_chat_from_the_table_and_from_the_history(cluster_on_both):
    cluster = cluster_on_both
    players = await seated(cluster)
    await play_into_hand(players, 1)
    await say(players[1], "<b>快点</b>")
    await cluster.fail_over(players[0])

    first = await report(players[0], 1, kind="abuse", note="骂人")
    await say(players[1], "再说一句")
    await dissolve(players)
    assert await report(players[0], 1, kind="abuse", note="还在骂") == first
    await report(players[2], 1)

    queue = await get(cluster, "/reports")
    assert [(each["by_name"], each["name"], each["note"]) for each in queue["reports"]] == [
        ("老王", "阿强", ""),
        ("小李", "阿强", "还在骂"),
    ]
    said = [(line["seat"], line.get("text") or line["emoji"]) for line in queue["reports"][1]["chat"]]
    assert (said, queue["open"]) == ([(1, "<b>快点</b>"), (0, "👋"), (1, "再说一句")], 2)
    resolve = f"/reports/{first['id']}/resolve"
    await post(cluster, resolve, reason="已禁言")
    assert await attempt(cluster, resolve) == (409, "already_resolved")
    [done] = (await get(cluster, f"/reports?show=resolved&player={players[1].player_id}"))["reports"]
    assert (done["resolved_by"], done["resolution"], (await get(cluster, "/reports"))["open"]) == ("admin", "已禁言", 1)

    await cluster.database.write(prune_some, cluster.now() + 8 * 86400, cluster.settings)
    assert await cluster.rows(schema.chat) == []
    assert len((await get(cluster, "/reports"))["reports"][0]["chat"]) == 3


async def test_only_a_player_of_the_match_reports_and_only_another_person(cluster):
    host, guest, stranger = [await cluster.player(name) for name in "甲乙丙"]
    await guest.join(await host.create_room("huashui"))
    await host.send({"t": "add_bot"})
    assert [await refused(report(host, seat)) for seat in (0, 2, 3, 9)] == ["bad_request"] * 2 + ["seat_empty"] * 2
    assert await refused(report(host, 1, player=stranger.player_id)) == "stale"
    assert (
        await refused(stranger.request("POST", f"/matches/{host.state['match']}/report", {"seat": 1}))
        == "match_not_found"
    )
    assert (await get(cluster, "/reports"))["open"] == 0


@pytest.mark.parametrize(("days", "tables"), [(7, {"chat"}), (0, set())])
async def test_chat_is_kept_in_one_place_or_none(start_cluster, days, tables):
    cluster = await start_cluster(chat_days=days)
    await say((await seated(cluster))[0], "悄悄话")
    assert await tables_with(cluster, "悄悄话") == tables


async def test_two_players_matches_show_their_scores_and_warnings_but_no_place(start_cluster, database_url):
    cluster = await start_cluster(database=database_url)
    players, scores = await seated(cluster), []
    one, other, third = (player.player_id for player in players)
    for player in players[:2]:
        await player.send({"t": "position", "lat": 29.0317, "lon": 111.6985})
    for number in range(2):
        await play(players)
        seats = (await closed(players, "finished"))["seats"]
        scores.insert(0, [next(seat["score"] for seat in seats if seat["player"] == each) for each in (other, one)])
        if number == 0:
            await seated(cluster, players[::-1])

    shared = await get(cluster, f"/players/{other}/with/{one}")

    assert [match["scores"] for match in shared["matches"]] == scores
    assert (shared["count"], shared["scores"]) == (2, [sum(each) for each in zip(*scores, strict=True)])
    assert (shared["same_network"], shared["matches"][1]["close"]) == (2, True)
    assert (await get(cluster, f"/players/{one}/with/{third}"))["close"] == 0
    first = await get(cluster, f"/players/{other}/with/{one}?limit=1")
    assert (await get(cluster, f"/players/{other}/with/{one}?before={first['next']}"))["matches"] == shared["matches"][
        1:
    ]
    assert [each["matches"] for each in (await get(cluster, f"/players/{one}/companions"))["companions"]] == [2, 2]
    assert await tables_with(cluster, "29.0317", "111.6985", "127.0.0.1") == set()


async def test_the_longest_word_list_fits_a_request(cluster):
    words = [f"不许说的词{number}号" for number in range(5000)]
    assert (await post(cluster, "/settings", blocked_words=words))["blocked_words"] == words
    assert await refused(Client.sign_up(cluster.url, words[-1])) == "bad_name"
    assert await attempt(cluster, "/settings", blocked_words=[*words, "多了"]) == (400, "bad_request")
