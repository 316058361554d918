"""A `RoomGroup` in a process of its own, since one process has only so many files and one core.

Calls and answers are pickles on the child's standard input and output. It clears up and exits when its input ends.
"""

import asyncio
import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from subprocess import PIPE
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import uvloop

from cluster.runtime.tasks import Tasks
from deploy.drills.load.group import RoomGroup
from deploy.drills.load.plan import LoadPlan
from deploy.drills.load.room import LoadStats
from deploy.errors import CommandError
from deploy.launch.child_process import python_module
from engine.registry import GAMES

P = ParamSpec("P")
T = TypeVar("T")


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @classmethod
    async def start(cls, plan: LoadPlan, url: str, admin_token: str) -> Self:
        # In a session of its own, Ctrl-C does not cut its clearing up short.
        program = python_module("deploy.drills.load.worker")
        worker = cls(await asyncio.create_subprocess_exec(*program, stdin=PIPE, stdout=PIPE, start_new_session=True))
        worker._input.write(_packed((replace(plan, games=[]), [game.id for game in plan.games], url, admin_token)))
        return worker

    async def call(
        self, method: Callable[Concatenate[RoomGroup, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """One at a time."""
        self._input.write(_packed((method, args, kwargs)))
        try:
            answer: T | CommandError = await _read(self._output)
        except EOFError:
            raise CommandError(f"A process of the driver ended with status {await self._process.wait()}") from None
        if isinstance(answer, CommandError):
            raise answer
        return answer

    async def close(self) -> None:
        self._input.close()
        await self._process.wait()


def _packed(value: object) -> bytes:
    pickled = pickle.dumps(value)
    return len(pickled).to_bytes(4) + pickled


async def _read(stream: asyncio.StreamReader) -> Any:
    return pickle.loads(await stream.readexactly(int.from_bytes(await stream.readexactly(4))))


async def _serve() -> None:
    loop, calls, tasks = asyncio.get_running_loop(), asyncio.StreamReader(), Tasks()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(calls), sys.stdin)
    answers, _ = await loop.connect_write_pipe(asyncio.Protocol, sys.stdout)
    plan, game_ids, url, admin_token = await _read(calls)
    group = RoomGroup(replace(plan, games=[GAMES[each] for each in game_ids]), url, admin_token, LoadStats())

    async def answer(method: Callable[..., Awaitable[object]], args: Any, kwargs: Any) -> None:
        try:
            answers.write(_packed(await method(group, *args, **kwargs)))
        except Exception as error:
            answers.write(_packed(error if isinstance(error, CommandError) else CommandError(repr(error))))

    with suppress(EOFError):
        while True:
            tasks.spawn(answer(*await _read(calls)))
    tasks.cancel()
    await group.close()


if __name__ == "__main__":
    uvloop.run(_serve())
