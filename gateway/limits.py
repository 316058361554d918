"""Rate limits. Each gateway counts for itself."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cluster.settings import Settings
from engine.words import Refusal, Text

_WRONG_CODES = ("room_not_found", "match_not_found", "club_not_found", "bad_recovery_code", "bad_link")
_MOST_KEYS = 100_000
_NEW_CLUBS_PER_HOUR = 30
_REPORTS_PER_HOUR = 20
_EXPORTS_PER_HOUR = 6
_MAPS_PER_MIN = 10
_PRACTICES_PER_HOUR = 120
_MOST_PAUSE_S = 1.0


class RateLimited(Refusal):
    def __init__(self, what: Text, retry_after_s: float) -> None:
        super().__init__("rate_limited", Text(f"{what.zh}太频繁，请稍后再试", f"Too many {what.en}; try again shortly"))
        self.retry_after_s = retry_after_s


class Limit:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, what: Text, per_s: float, burst: float) -> None:
        self._what, self._interval_s = what, 1 / per_s
        self._slack_s = (max(burst, 1) - 1) / per_s
        self._clock = asyncio.get_running_loop().time
        self._full_at: dict[str, float] = {}

    def check(self, key: str, patience_s: float = 0) -> float:
        """How long the bucket stays empty. Raises `RateLimited` if that is longer than `patience_s`."""
        wait_s = self._full_at.get(key, 0) - self._slack_s - self._clock()
        if wait_s > patience_s:
            raise RateLimited(self._what, wait_s - patience_s)
        return max(wait_s, 0)

    def take(self, key: str, cost: float = 1, patience_s: float = 0) -> None:
        """A bucket that is not empty pays any cost, and then owes the rest."""
        now, full_at = self._clock(), self._full_at.get(key)
        if full_at is None and len(self._full_at) >= _MOST_KEYS:
            self._full_at.clear()
        if full_at is None or full_at < now:
            full_at = now
        elif full_at - now > self._slack_s + patience_s:
            raise RateLimited(self._what, full_at - now - self._slack_s - patience_s)
        self._full_at[key] = full_at + cost * self._interval_s

    def forget_full(self) -> None:
        now = self._clock()
        self._full_at = {key: full_at for key, full_at in self._full_at.items() if full_at > now}


class Budget:
    """A limit for each address, and a smaller one for each caller, so that one cannot use up what its friends share."""

    def __init__(self, of_address: Limit, of_caller: Limit) -> None:
        self._of_address, self._of_caller = of_address, of_caller

    async def pay(self, cost: int, address: str, caller: str | None) -> None:
        """A client that asks for one thing after another is slowed down. Only one that does not wait is refused."""
        buckets = [(self._of_address, address), (self._of_caller, caller)]
        counted = [(limit, key) for limit, key in buckets if key is not None]
        # Nothing is taken for a refused request, or one caller's flood would empty the bucket of the whole address.
        pause_s = max(limit.check(key, _MOST_PAUSE_S) for limit, key in counted)
        for limit, key in counted:
            limit.take(key, cost, _MOST_PAUSE_S)
        if pause_s:
            await asyncio.sleep(pause_s)

    def forget_full(self) -> None:
        self._of_address.forget_full()
        self._of_caller.forget_full()


class Limits:
    def __init__(self, settings: Settings) -> None:
        commands, requests, wrong = settings.commands_per_s, settings.requests_per_s, settings.wrong_codes_per_min
        self.commands = Limit(Text("操作", "commands"), commands, 2 * commands)
        self.flood = Limit(Text("操作", "refused commands"), 5 * commands, 50 * commands)
        self.talk = Limit(Text("发言", "messages"), settings.talk_per_min / 60, settings.talk_per_min / 3)
        self.requests = Limit(Text("请求", "requests"), requests, 2 * requests)
        costly, changes = Text("查询", "costly requests"), Text("操作", "changes")
        self.costs = Budget(Limit(costly, requests, 20 * requests), Limit(costly, requests / 2, 2.5 * requests))
        self.changes = Budget(
            Limit(changes, requests / 10, 20 * requests), Limit(changes, requests / 200, 2 * requests)
        )
        self.pictures = Limit(Text("请求", "pictures"), requests, 5 * requests)
        self.signups = Limit(Text("注册", "sign-ups"), settings.signups_per_hour / 3600, settings.signups_per_hour)
        self.new_clubs = Limit(Text("创建亲友圈", "new clubs"), _NEW_CLUBS_PER_HOUR / 3600, _NEW_CLUBS_PER_HOUR)
        self.reports = Limit(Text("举报", "reports"), _REPORTS_PER_HOUR / 3600, _REPORTS_PER_HOUR)
        self.exports = Limit(Text("导出", "exports"), _EXPORTS_PER_HOUR / 3600, _EXPORTS_PER_HOUR)
        self.reviews = Limit(Text("复盘", "reviews"), settings.reviews_per_hour / 3600, settings.reviews_per_hour / 6)
        self.practice = Limit(Text("练习", "practice hands"), _PRACTICES_PER_HOUR / 3600, _PRACTICES_PER_HOUR / 4)
        self.maps = Limit(Text("刷新地图", "maps"), _MAPS_PER_MIN / 60, _MAPS_PER_MIN)
        self.wechat = Limit(Text("微信登录", "sign-ins"), settings.signups_per_hour / 3600, settings.signups_per_hour)
        self.wrong_codes_of_player = Limit(Text("输错号码", "wrong codes"), wrong / 60, wrong)
        self.wrong_codes_of_address = Limit(Text("输错号码", "wrong codes"), wrong / 6, 10 * wrong)
        self.wrong_operator_tokens = Limit(Text("输错令牌", "wrong tokens"), wrong / 60, wrong)

    @contextmanager
    def guessing(self, player_id: str | None, address: str | None = None) -> Iterator[None]:
        """Wrap a look-up by a code in this. Only wrong codes count against the limit."""
        buckets = [(self.wrong_codes_of_address, address), (self.wrong_codes_of_player, player_id)]
        counted = [(limit, key) for limit, key in buckets if key is not None]
        for limit, key in counted:
            limit.check(key)
        try:
            yield
        except Refusal as refusal:
            for limit, key in counted if refusal.code in _WRONG_CODES else ():
                with suppress(RateLimited):
                    limit.take(key)
            raise

    def forget_full(self) -> None:
        for limit in vars(self).values():
            limit.forget_full()
