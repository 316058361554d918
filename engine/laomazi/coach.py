"""What a move does, in words."""

from engine.coaching import Explanation, counted, listing
from engine.game import Json
from engine.laomazi.cards import DECK, RANKS, TALLY_OF_RANK, at_least, bomb_ranks, count_of, ranks_in, tally_of
from engine.laomazi.choices import answers
from engine.laomazi.patterns import BOMB, SINGLE, Play, play_of
from engine.laomazi.words import WORDS
from engine.moves import Move
from engine.words import Text

_SETS = {2: Text("对{}", "pair of {}s"), 3: Text("三张{}", "three {}s")}
_A_BOMB = Text("{}的炸弹", "bomb of {}s")


def explain(view: Json, move: Move) -> Explanation:
    warnings = [WORDS[each["prompt"]] for each in view.get("warnings", ()) if each["move"] == move]
    if move["do"] == "pass":
        lead = Text("对方得到出牌权", "the player before takes the lead") if view["passed"] else None
        return Explanation(
            WORDS["pass"], [*warnings, lead or Text("留着牌，看下家压不压", "leaves it to the next player")]
        )
    held, play = tally_of(view["hand"]), play_of(sum(TALLY_OF_RANK[rank] for rank in move["cards"]))
    shape, ranks, left = WORDS[play.shape], " ".join(play.cards), len(view["hand"]) - len(play.cards)
    label = Text(f"{shape.zh} {ranks}", f"{shape.en} {ranks}")
    if not left:
        return Explanation(label, [Text("一手出完，赢下这局", "goes out and wins the hand")])
    played = sum(TALLY_OF_RANK[rank] for _, ranks in view["plays"] for rank in ranks)
    effects = [*warnings, _beaters(tally_of(DECK) - held - played, play), *_broken(held, play)]
    if play.shape == BOMB and play.cards[0] not in view.get("void", ()):
        effects.append(Text("不被压就向每家收10分", "collects 10 from each player unless beaten"))
    return Explanation(label, [*effects, Text(f"还剩{left}张", f"leaves {counted(left, 'card')}")])


def _beaters(unseen: int, play: Play) -> Text:
    beaters = answers(unseen, play)
    if not beaters:
        return Text("没人压得住，下一手还是你出", "nobody can beat it, so you lead again")
    if len(beaters) == bomb_ranks(unseen).bit_count() and play.shape != BOMB:
        return Text("只有炸弹压得住", "only a bomb can beat it")
    if play.shape != SINGLE:
        return Text("可能被压", "may be beaten")
    higher = sum(count_of(unseen, rank) for rank in range(play.top + 1, len(RANKS)))
    return Text(f"外面还有{higher}张更大的", f"{counted(higher, 'higher card')} still out")


def _broken(held: int, play: Play) -> list[Text]:
    names = []
    for rank in ranks_in(at_least(play.tally, 1) & at_least(held - play.tally, 1)):
        form = _A_BOMB if count_of(bomb_ranks(held), rank) else _SETS[count_of(held, rank)]
        names.append(Text(form.zh.format(RANKS[rank]), form.en.format(RANKS[rank])))
    sets = listing(names)
    return [Text(f"拆了{sets.zh}", f"breaks your {sets.en}")] if names else []
