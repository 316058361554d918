"""Frames from the real engine, played by the real client under a clock that the test winds."""

import json
from pathlib import Path

import orjson

from engine.registry import GAMES
from engine.room.frames import Viewer, state_frame
from tests.engine.room.rig import Table

_OPEN = Path(__file__).with_suffix(".js").read_text(encoding="utf-8").split("\n", 1)[1].rstrip(";\n")


class Feed(Table):
    """A room that keeps each frame which one seat is sent. `frames[0]` is the waiting table.

    `made` has that seat's moves, by the `seq` of the frame that answered each.
    """

    def __init__(self, game, seat=0, **fields):
        self.seat, self.frames, self.made = seat, [], {}
        super().__init__(game, **({} if GAMES[game].plays_pot else {"hands": 2}) | fields)
        self.frames = [self.frame(seat)]

    def apply(self, index, command):
        effects = super().apply(index, command)
        if self.frames and self.seat in effects.told:
            self.frames.append(orjson.loads(state_frame(self.room, Viewer(self.seat), effects.events)))
            if index == self.seat and command.t == "move":
                self.made[self.frames[-1]["seq"]] = command.move
        return effects


class Theatre:
    def __init__(self, player):
        self.page = player.page

    async def open(self, frame, speed="normal"):
        await self.page.evaluate(_OPEN, [frame, speed])

    async def _call(self, name, given=None):
        # As text, which Playwright passes far faster than nested objects.
        script = f"(given) => JSON.stringify(theatre.{name}(JSON.parse(given)))"
        return json.loads(await self.page.evaluate(script, json.dumps(given)))

    async def receive(self, *frames):
        return await self._call("receive", frames)

    async def wind(self, ms):
        return await self._call("wind", ms)

    async def play_out(self):
        return await self._call("playOut")

    async def watch(self, frames):
        """For each frame, the steps in which it was shown."""
        return await self._call("watch", frames)

    async def play_through(self, feed):
        """For each frame after the first, its `steps`, and the `settled` table after them."""
        await self.open(feed.frames[0])
        frames = [frame | {"made": feed.made.get(frame["seq"])} for frame in feed.frames[1:]]
        return await self._call("playThrough", frames)
