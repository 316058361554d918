"""The process that holds one Ray node, and on the head the supervisors. It exits when any of Ray's processes does.

A node other than the head first waits until its shards have moved away. The launcher then starts it anew.

Arguments: `head` or `node`, a private folder with a short path, and how many nodes share the machine.
SIGTERM drains the node first. SIGINT only lets its room actors commit and take snapshots.
"""

import asyncio
import logging
import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import ray
from ray.exceptions import AuthenticationError

from actors.fleet.ray_shells import NAMESPACE, RoomShell, short_node_id
from actors.supervisors.ray_supervisors import RaySupervisors, SupervisorShell
from cluster.runtime.logs import start_logging
from cluster.settings import Settings, load_settings
from deploy.launch.child_process import announce
from deploy.launch.environment import ray_folder, remove_old_ray_logs
from deploy.launch.ports import join_address, split_address
from deploy.launch.ray_node import RayNode, head_has_moved, start_ray_node, wait_for_head
from deploy.launch.reaper import members_of

log = logging.getLogger(__name__)

_RELEASE_TIMEOUT_S = 5
_POLL_S = 0.5
_LOG_CLEANUP_EVERY_S = 600


def main() -> None:
    role, scratch, sharing = sys.argv[1:]
    settings = load_settings()
    start_logging(role, settings.data)
    # Until there are actors, there is nothing to stop gently.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        node = _start_node(settings, role == "head", Path(tempfile.mkdtemp(dir=scratch)), int(sharing))
    except AuthenticationError:
        print("the head refuses its ray_token", file=sys.stderr)
        sys.exit(os.EX_CONFIG)
    supervisors = _start_supervisors(node, settings) if role == "head" else None
    running = _run_until_stopped(node, supervisors, settings, shares_launcher=int(sharing) > 1)
    status = asyncio.new_event_loop().run_until_complete(running)
    # Ray's own exit handlers, and threads that are in a call to it, wait for a head that may be gone.
    os._exit(status)


def _start_node(settings: Settings, is_head: bool, sockets: Path, sharing: int) -> RayNode:
    head, address = None, settings.node_address
    if not is_head:
        host, port = split_address(settings.ray_head or "", settings.ray_port)
        log.info("Waiting for the head at %s", join_address(host, port))
        head_address, own_address = wait_for_head(host, port)
        head, address = join_address(head_address, port), address or own_address
    return start_ray_node(
        address=address or "",
        head=head,
        port=settings.ray_port,
        sharing=sharing,
        logs=ray_folder(settings.data),
        sockets=sockets,
    )


def _start_supervisors(node: RayNode, settings: Settings) -> RaySupervisors:
    # Ray puts the current folder on every actor's import path.
    os.chdir(ray_folder(settings.data))
    ray.init(
        node.gcs_address,
        namespace=NAMESPACE,
        log_to_driver=False,
        logging_level=logging.WARNING,
        _node_ip_address=node.node_ip_address,
    )
    # The launcher writes a line once the store is migrated and names the namespace on the bus.
    sys.stdin.readline()
    return RaySupervisors(node.node_id)


async def _run_until_stopped(
    node: RayNode, supervisors: RaySupervisors | None, settings: Settings, *, shares_launcher: bool
) -> int:
    # Imported late, while the supervisors start.
    from cluster.runtime.tasks import Tasks
    from deploy.launch.node_control import drain, is_under_another_head, mind_supervisors

    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    node_id = short_node_id(node.node_id)
    log.info("The node has started", extra={"node": node_id})
    announce(node_id)
    background = Tasks()
    background.every(_LOG_CLEANUP_EVERY_S, lambda: asyncio.to_thread(remove_old_ray_logs, settings.data))
    if supervisors is not None:
        background.spawn(mind_supervisors(settings, supervisors))

    is_astray = asyncio.Event()

    async def check_head() -> None:
        if await is_under_another_head(settings, node_id):
            is_astray.set()

    if not node.head:
        background.spawn(check_head())

    signalled = asyncio.create_task(signals.get())
    broken = asyncio.create_task(_until_broken(node, settings, is_astray))
    await asyncio.wait([signalled, broken], return_when=asyncio.FIRST_COMPLETED)
    if broken.done():
        print(broken.result(), file=sys.stderr, flush=True)
    elif signalled.result() == signal.SIGTERM:
        await drain(settings, node_id)
    background.cancel()
    if supervisors is not None and not broken.done():
        # Otherwise they would replace each actor that leaves. On SIGINT, `paizhuo up` stops the other nodes next.
        supervisors.stop(standbys_too=shares_launcher and signalled.result() == signal.SIGINT)
    for standby in _actors(SupervisorShell) if supervisors is None else ():
        with suppress(psutil.Error):
            standby.kill()
    await _release_actors()
    return 1 if broken.done() else 0


async def _until_broken(node: RayNode, settings: Settings, is_astray: asyncio.Event) -> str:
    while (why := await _why_out_of_ray(node, settings)) is None:
        if is_astray.is_set():
            return "Setting ray_head: that head belongs to another cluster than the database does"
        await asyncio.sleep(_POLL_S)
    if not node.head:
        await _until_free_to_rejoin(settings, short_node_id(node.node_id), why)
    return why


async def _why_out_of_ray(node: RayNode, settings: Settings) -> str | None:
    if ended := node.ended_processes():
        return f"Ray's {ended[0]} has ended; its logs are in {ray_folder(settings.data)}"
    if not node.head:
        joined_address, _ = split_address(node.gcs_address, 0)
        host, _ = split_address(settings.ray_head or "", settings.ray_port)
        if await asyncio.to_thread(head_has_moved, host, joined_address):
            return "The head has a new address"
    return None


async def _until_free_to_rejoin(settings: Settings, node_id: str, why: str) -> None:
    from deploy.launch.node_control import wait_for_turn_to_rejoin

    log.warning("%s. This node plays on, and rejoins once its shards have moved", why, extra={"node": node_id})
    turn, actors = asyncio.create_task(wait_for_turn_to_rejoin(settings, node_id)), _actors(RoomShell)
    try:
        while not turn.done() and any(map(_is_working, actors)):
            await asyncio.wait([turn], timeout=_POLL_S)
    finally:
        turn.cancel()


def _actors(shell: type) -> list[psutil.Process]:
    """Found by the session, since they outlive their raylet."""
    found = []
    for process in members_of({os.getpid()}):
        with suppress(psutil.Error):
            if shell.__name__ in "".join(process.cmdline()[:1]):
                found.append(process)
    return found


async def _release_actors() -> None:
    actors = _actors(RoomShell)
    for actor in actors:
        with suppress(psutil.Error):
            actor.terminate()
    with suppress(TimeoutError):
        async with asyncio.timeout(_RELEASE_TIMEOUT_S):
            while any(_is_working(actor) for actor in actors):  # noqa: ASYNC110
                await asyncio.sleep(0.02)


def _is_working(process: psutil.Process) -> bool:
    try:
        return process.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    except psutil.Error:
        return False


if __name__ == "__main__":
    main()
