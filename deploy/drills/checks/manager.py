"""What the club's owner does next. It is the only manager and asks one thing at a time, so the order is known."""

from random import Random

from deploy.drills.checks import policy
from deploy.drills.checks.board import Board
from deploy.drills.checks.requests import HttpRequest
from engine.game import Json

_PRESETS = 2


class ClubManager:
    def __init__(self, rng: Random, board: Board) -> None:
        self._rng, self._board = rng, board
        self._members: dict[str, bool] = {}
        """Each with whether it is suspended."""
        self._group: str | None = None
        self._deposits: list[HttpRequest] = []

    def choose(self, hall: Json | None) -> HttpRequest | None:
        rng, board = self._rng, self._board
        if board.club is None:
            return HttpRequest("found", {"name": "演练"})
        if len(board.presets) < _PRESETS:
            return self._ask("add_preset", self._preset(len(board.presets)))
        if rng.random() < (0.2 if hall is not None and hall["low"] else 0.01) or not self._deposits:
            return self._deposit(hall)
        if board.applicants and rng.random() < 0.7:
            return self._ask("set_role", {"role": "member"}, next(iter(board.applicants)))
        return self._change_rules() or self._clear_a_table()

    def answered(self, request: HttpRequest, status: int, body: Json) -> None:
        board, verb, target = self._board, request.verb, request.target or ""
        if verb == "set_role" and request.body["role"] is not None:
            board.applicants.pop(target, None)
        if status != 200:
            return
        if verb == "found":
            board.club = body["id"]
        elif verb == "add_preset":
            board.presets.append(body["id"])
        elif verb == "change_preset":
            board.presets[board.presets.index(target)] = body["id"]
        elif verb == "deposit":
            self._deposits.append(request)
        elif verb == "set_role" and request.body["role"] is None:
            del self._members[target]
        elif verb == "set_role":
            self._members.setdefault(target, False)
        elif verb == "suspend":
            self._members[target] = request.body["suspended"]
        elif verb in ("keep_apart", "allow_together"):
            self._group = body.get("id")

    def _deposit(self, hall: Json | None) -> HttpRequest:
        """Little at a time, so that the fund runs low. Now and then an old request again, with its key."""
        if self._deposits and self._rng.random() < 0.2:
            return self._rng.choice(self._deposits)
        is_low = hall is not None and hall["cards"] - hall["held"] < 4
        return self._ask("deposit", {"amount": self._rng.randint(2, 12 if is_low or not self._deposits else 4)})

    def _change_rules(self) -> HttpRequest | None:
        rng, members, chance = self._rng, list(self._members), self._rng.random()
        if len(members) < 2:
            return None
        if chance < 0.02:
            return self._ask("set_role", {"role": None}, rng.choice(members))
        if chance < 0.03:
            return self._ask("suspend", {"suspended": True}, rng.choice(members))
        if chance < 0.035:
            place = rng.randrange(_PRESETS)
            return self._ask("change_preset", self._preset(place), self._board.presets[place])
        if chance < 0.045 and self._group is not None:
            return self._ask("allow_together", {}, self._group)
        if chance < 0.15 and self._group is None:
            return self._ask("keep_apart", {"players": rng.sample(members, max(2, len(members) // 4))})
        if chance < 0.15 and (suspended := [player for player in members if self._members[player]]):
            return self._ask("suspend", {"suspended": False}, suspended[0])
        return None

    def _clear_a_table(self) -> HttpRequest | None:
        tables = [state for state in self._board.lobbies.values() if "club" in state]
        return policy.choose_hosting(self._rng, self._rng.choice(tables), 0.015) if tables else None

    def _preset(self, place: int) -> Json:
        return {**policy.choose_terms(self._rng, self._board.extras_share), "name": f"玩法{place}"}

    def _ask(self, verb: str, body: Json, target: str | None = None) -> HttpRequest:
        return HttpRequest(verb, body, club=self._board.club, target=target)
