"""The Compose file's command lines and settings, on hosts in network namespaces, with TLS on every link that has it.

Kubernetes runs the same command lines, as tests/deploy/test_deployment_files.py shows.
"""

import asyncio
import json
import os
import signal
import ssl
import subprocess
from contextlib import ExitStack, suppress

import aiohttp
import psutil
import pytest

from actors.fleet import is_guest
from deploy.client import Client
from deploy.drills.fixtures.postgres import Postgres
from deploy.launch.linux import end_with_parent
from deploy.launch.nats_server import find_nats_server
from tests.real.match import match_in_play
from tests.support.deployment_files import COMPOSE, SECRETS, compose_services
from tests.support.namespaces import Network, why_no_namespaces
from tests.support.real_cluster import (
    PAIZHUO,
    contacted,
    environment_with,
    eventually,
    make_certificate,
    recording_contacts,
    still_running,
)

pytestmark = pytest.mark.skipif(bool(reason := why_no_namespaces()), reason=reason or "")

HOSTS = ("head", "worker", "gateway-1")


class Machines:
    """PostgreSQL, NATS and the players are on the network's hub, and each role on a host of its own."""

    def __init__(self, folder, stack):
        self.folder, self._services = folder, compose_services()
        self.network = stack.enter_context(Network(folder, HOSTS, hub_names=["nats"]))
        self._database = stack.enter_context(Postgres(tls=True, host=Network.HUB, fsync="off")).fresh_database()
        gateway = self.network.addresses["gateway-1"]
        self._certificate, self._key = make_certificate(folder, "DNS:nats", f"IP:{gateway}")
        self.url, self.tls = f"https://{gateway}:8080", ssl.create_default_context(cafile=self._certificate)
        self.running = {}
        stack.callback(self._kill_all)

    def start_nats(self):
        _, *arguments = self._services["nats"]["command"]
        arguments[-1] = COMPOSE / "nats.conf"
        tls = ["--tls", "--tlscert", self._certificate, "--tlskey", self._key]
        self._start("nats", [find_nats_server(), *arguments, *tls], self._services["nats"]["environment"])

    def start(self, host, **changes):
        service = self._services[host]
        settings = {
            "database": self._database,
            "data": self.folder / host,
            # Nothing listens at the first, so every role has to go down the list.
            "nats_urls": f"nats://nats:4223,{service['environment']['PAIZHUO_NATS_URLS']}",
            "nats_ca": self._certificate,
            "tls_cert": self._certificate,
            "tls_key": self._key,
            "actors_per_node": 1,
            "commands_per_s": 1000,
            "vote_timeout_s": 0.5,
            **changes,
        }
        environment = service["environment"] | environment_with(**settings)
        command = [*recording_contacts(self.folder / f"{host}.trace"), *PAIZHUO, *service["command"]]
        self._start(host, self.network.on(host, command), environment)

    def output(self, name):
        return (self.folder / f"{name}.out").read_text()

    async def exit_status(self, name):
        return await asyncio.to_thread(self.running[name].wait, 90)

    def is_healthy(self, host):
        _, *command = self._services[host]["healthcheck"]["test"]
        return subprocess.run([word.replace("/data", str(self.folder / host)) for word in command]).returncode == 0

    def node_id(self, host):
        with suppress(FileNotFoundError):
            return json.loads((self.folder / host / "run.json").read_bytes())["nodes"][0]["id"]

    async def view(self):
        operator = Client(self.url, SECRETS["ADMIN_TOKEN"], tls=self.tls)
        return await operator.request("GET", "/admin/cluster")

    async def can_take_rooms(self, *hosts):
        view = await self.view()
        with_spares = {actor["node"] for actor in view["warm"] if actor["pid"]}
        if not {self.node_id(host) for host in hosts} <= with_spares:
            return False
        async with aiohttp.ClientSession() as http, http.get(f"{self.url}/readyz", ssl=self.tls) as answer:
            return answer.ok

    async def rooms_on(self, host):
        """The shards that serve rooms there."""
        shards = (await self.view())["shards"]
        return [s for s in shards if s["rooms"] and s["state"] == "serving" and s["node"] == self.node_id(host)]

    def processes(self, name):
        first = psutil.Process(self.running[name].pid)
        return [first, *first.children(recursive=True)]

    def _start(self, name, command, environment):
        with (self.folder / f"{name}.out").open("w") as output:
            self.running[name] = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, preexec_fn=end_with_parent
            )

    def _kill_all(self):
        for name, process in self.running.items():
            process.kill()
            process.wait()
            print(f"--- {name}\n{self.output(name)[-6000:]}")


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    with ExitStack() as stack:
        machines = Machines(tmp_path_factory.mktemp("machines"), stack)
        machines.start_nats()
        # In no particular order, as an orchestrator would.
        for host in reversed(HOSTS):
            machines.start(host)
        yield machines


@pytest.fixture
async def match(machines):
    """In play on the worker."""
    if machines.running["worker"].poll() is not None:
        machines.start("worker")
    await eventually(lambda: machines.can_take_rooms("head", "worker"))
    operator = Client(machines.url, SECRETS["ADMIN_TOKEN"], tls=machines.tls)
    head = f"/admin/nodes/{machines.node_id('head')}"
    await operator.request("POST", f"{head}/drain")
    async with match_in_play(machines.url, tls=machines.tls) as match:
        await eventually(lambda: machines.rooms_on("worker"))
        await operator.request("POST", f"{head}/undrain")
        await eventually(lambda: machines.can_take_rooms("head"))
        yield match


async def test_a_room_goes_on_when_its_node_is_cut_off_and_the_old_owner_exits_on_its_return(machines, match):
    assert machines.is_healthy("head")
    assert machines.is_healthy("worker")
    [shard] = await machines.rooms_on("worker")
    old_owner = psutil.Process(shard["pid"])
    with machines.network.cut_off("worker"):
        await match.play(3)
        [moved] = await eventually(lambda: machines.rooms_on("head"))
        assert (moved["id"], moved["epoch"] > shard["epoch"]) == (shard["id"], True)
    await eventually(lambda: not still_running([old_owner]))
    await match.finish()
    assert [client.connections for client in match.clients] == [1, 1, 1]


async def test_nodes_contact_only_the_clusters_own_hosts(machines):
    await eventually(lambda: machines.is_healthy("head") and machines.is_healthy("worker"))
    for host in ("head", "worker"):
        addresses = contacted(machines.folder / f"{host}.trace")
        assert Network.HUB in addresses
        assert [address for address in addresses if not address.startswith(("10.77.0.", "127.0.0."))] == []


async def test_all_goes_on_without_the_head_and_the_worker_joins_a_new_one_by_a_live_move(machines, match):
    worker, earlier_id = machines.running["worker"], machines.node_id("worker")
    operator = Client(machines.url, SECRETS["ADMIN_TOKEN"], tls=machines.tls)

    async def status_shows(wanted):
        return wanted(await operator.request("GET", "/admin/status"))

    async def failovers():
        events = (await operator.request("GET", "/admin/timeline"))["events"]
        return [event for event in events if event["kind"] == "failover"]

    [shard] = await machines.rooms_on("worker")
    await operator.request("POST", f"/admin/shards/{shard['id']}/move", {"node": machines.node_id("head")})
    await eventually(lambda: machines.rooms_on("head"))
    await eventually(lambda: status_shows(lambda now: all(each["standbys"] for each in now["supervisors"])))

    with machines.network.cut_off("head"):
        await match.play(2)
        # The room has the worker's one warm actor now. Ray can start no other, so the next is a guest.
        await eventually(lambda: status_shows(lambda now: any(is_guest(actor["id"]) for actor in now["warm"])))
        await operator.request("POST", f"/admin/shards/{shard['id']}/move", {"node": earlier_id})
        await eventually(lambda: status_shows(lambda now: any(is_guest(each["actor"] or "") for each in now["shards"])))
        async with match_in_play(machines.url, tls=machines.tls) as another:
            host, *guests = another.clients
            for guest in guests:
                await guest.close()
            await host.until(lambda state: sum(seat["online"] for seat in state["seats"]) == 1)
            await host.send({"t": "dissolve"})
            await host.until(lambda state: state["phase"] == "closed")
        status = await operator.request("GET", "/admin/status")
        assert "head_away" in [problem["code"] for problem in status["health"]["problems"]]
        assert {each["node"] for each in status["supervisors"]} == {earlier_id}
        for process in machines.processes("head"):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        await machines.exit_status("head")

    before = await failovers()
    machines.network.move("head", "10.77.0.100")
    machines.start("head")
    await eventually(lambda: machines.node_id("worker") not in (None, earlier_id))
    await match.finish()
    await eventually(lambda: machines.can_take_rooms("head", "worker"))
    assert (await failovers(), worker.poll()) == (before, None)
    assert [client.connections for client in match.clients] == [1, 1, 1]


async def test_sigterm_moves_a_nodes_rooms_away_before_it_exits(machines, match):
    processes = machines.processes("worker")
    os.kill(processes[0].pid, signal.SIGTERM)
    assert await machines.exit_status("worker") == 0
    assert not still_running(processes)
    assert await machines.rooms_on("head")
    await match.finish()
    assert [client.connections for client in match.clients] == [1, 1, 1]
    logged = [json.loads(line) for line in machines.output("worker").splitlines()]
    assert "Drained" in [line["message"] for line in logged]
    assert any(line["role"].startswith("actor-") and "shard" in line for line in logged)


async def test_a_node_names_the_secret_that_is_wrong(machines):
    await eventually(lambda: machines.can_take_rooms("head"))
    machines.running["worker"].kill()
    await machines.exit_status("worker")
    stranger, _ = make_certificate(machines.folder / "stranger", "DNS:nats")
    for change, complaint in [
        ({"nats_password": "wrong"}, "nats_password: NATS refuses them"),
        ({"nats_ca": stranger}, "nats_ca: NATS has a certificate that is not trusted"),
        ({"ray_token": "wrong"}, "the head refuses its ray_token"),
    ]:
        machines.start("worker", **change)
        assert await machines.exit_status("worker") == 1
        assert complaint in machines.output("worker").splitlines()[-1]
