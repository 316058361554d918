"""What a move does, in words."""

from engine.coaching import Explanation, counted, listing, waiting_for
from engine.game import Json
from engine.huashui.bot import distance
from engine.huashui.scoring import KONG_POINTS, value_lines
from engine.huashui.tiles import KINDS, ONE, copies, tally_of
from engine.huashui.waits import ready_hands, seen_tiles
from engine.huashui.words import CALLS, WORDS
from engine.moves import Move
from engine.options import Options
from engine.waits import unseen
from engine.words import Text


def explain(view: Json, seat: int, options: Options, move: Move) -> Explanation:
    verb, tally, sets = move["do"], tally_of(view["hand"]), len(view["hand"]) // 3
    offered = view["offer"] and view["offer"]["tile"]
    if verb == "win":
        return Explanation(CALLS["win"], [_win(view, seat, options, offered)])
    if verb == "kong":
        return _kong(move["cards"][0], tally, bool(offered))
    if verb == "pung":
        now, after = distance(tally, sets), distance(tally - 2 * ONE[offered], sets - 1)
        closer = Text("离胡牌近一步", "brings you a step nearer") if after < now else Text("不会更快", "is no faster")
        no_pairs = [Text("不能再胡七对", "rules out seven pairs")] * (not view["melds"][seat])
        return Explanation(CALLS["pung"], [closer, _steps(after), *no_pairs])
    if verb == "pass":
        missed = [WORDS["missed_win"]] * ("may_win" in view["prompts"])
        return Explanation(
            CALLS["pass"], [*missed, Text("手牌不变", "keeps your hand as it is"), _steps(distance(tally, sets))]
        )
    [tile], name = move["cards"], CALLS[move["cards"][0]]
    effects = [Text("放弃胡牌", "gives up your win")] * ("may_win" in view["prompts"])
    return Explanation(Text(f"打{name.zh}", f"Discard {name.en}"), effects + _discard(view, seat, options, tile))


def _discard(view: Json, seat: int, options: Options, tile: str) -> list[Text]:
    tally, sets, seen = tally_of(view["hand"]), len(view["hand"]) // 3, seen_tiles(view)
    after = distance(tally - ONE[tile], sets)
    ready = [each for each in ready_hands(view, seat, options) if each["discard"] == tile] if after == 1 else []
    if ready:
        return [waiting_for(ready[0], CALLS)]
    helpful = sum(unseen(kind, seen) for kind in KINDS if distance(tally - ONE[tile] + ONE[kind], sets) < after)
    setback = [Text("拆了有用的牌，慢一步", "sets you back a step")] * (after > distance(tally, sets))
    return [*setback, _steps(after), Text(f"{helpful}张牌能进张", f"{counted(helpful, 'unseen tile')} would help")]


def _steps(tiles_to_win: int) -> Text:
    if tiles_to_win <= 1:
        return Text("听牌", "you are ready")
    return Text(f"差{tiles_to_win - 1}张听牌", f"{counted(tiles_to_win - 1, 'tile')} from ready")


def _win(view: Json, seat: int, options: Options, offered: str | None) -> Text:
    way = "qianggang" if offered and view["offer"]["kong"] else "zimo"
    lines = value_lines(options, view["melds"][seat], view["hand"] + [offered] * bool(offered), way, view["big"])
    titles, points = listing(WORDS[line["title"]] for line in lines), sum(line["points"] for line in lines)
    if offered:
        return Text(f"{titles.zh}，点炮的人付{points}分", f"{titles.en}: the discarder pays {points}")
    return Text(f"{titles.zh}，三家各付至少{points}分", f"{titles.en}: all three pay at least {points}")


def _kong(tile: str, tally: int, is_claimed: bool) -> Explanation:
    kind = "claimed_kong" if is_claimed else "concealed_kong" if copies(tally, tile) == 4 else "added_kong"
    payer, points = Text("放杠的人", "the discarder") if is_claimed else Text("每家", "each player"), KONG_POINTS[kind]
    effects = [
        Text(f"不流局就收{payer.zh}{points}分", f"collects {points} from {payer.en} unless the hand is drawn"),
        Text("再摸一张", "draws another tile"),
        *[Text("可能被抢杠", "may be robbed")] * (kind == "added_kong"),
    ]
    return Explanation(Text(f"杠{CALLS[tile].zh}", f"Kong {CALLS[tile].en}"), effects)
