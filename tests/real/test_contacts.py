"""The recorder on which the tests of a cluster's addresses rely: it misses no call, and hinders no stop."""

import signal
import subprocess
import sys

import psutil
import pytest

from deploy.drills.fixtures import temporary_cluster
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from tests.support.real_cluster import eventually, recorded_contacts, recording_contacts, still_running

EVERY_KIND_OF_CALL = """
import ctypes, os, socket, struct

def own_address(host):
    servers.append(server := socket.socket(type=socket.SOCK_DGRAM))
    server.bind((host, 0))
    return server.getsockname()

def sendmmsg(*places):
    names = [struct.pack("H", socket.AF_INET) + port.to_bytes(2) + socket.inet_aton(host) for host, port in places]
    buffers = [ctypes.create_string_buffer(name, 16) for name in names]
    messages = b"".join(struct.pack("PI52x", ctypes.addressof(each), 16) for each in buffers)
    assert ctypes.CDLL(None).sendmmsg(client.fileno(), ctypes.create_string_buffer(messages), 2, 0) == 2

if os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
servers, client = [], socket.socket(type=socket.SOCK_DGRAM)
client.sendto(b"", own_address("127.0.0.2"))
client.sendmsg([b""], [], 0, own_address("127.0.0.3"))
sendmmsg(own_address("127.0.0.4"), own_address("127.0.0.5"))
client.connect(own_address("127.0.0.6"))
socket.socket(socket.AF_INET6, socket.SOCK_DGRAM).connect(("::ffff:127.0.0.7", own_address("127.0.0.7")[1]))
os._exit(7)
"""

DEAF_LAUNCHER = """
import signal, subprocess, sys, time

signal.signal(signal.SIGTERM, signal.SIG_IGN)
busy = "import signal, threading\\nthreading.Timer(600, print).start()\\nprint('up', flush=True)\\n"
busy += "while True: signal.raise_signal(signal.SIGCHLD)"
subprocess.Popen([sys.executable, "-c", busy], start_new_session=True)
time.sleep(600)
"""


def test_each_kind_of_call_of_a_descendant_is_recorded(tmp_path):
    ended = subprocess.run([*recording_contacts(tmp_path / "log"), sys.executable, "-c", EVERY_KIND_OF_CALL])

    assert ended.returncode == 7
    assert [host for _, host, _ in recorded_contacts(tmp_path / "log")] == [f"127.0.0.{last}" for last in range(2, 8)]


@pytest.mark.parametrize("recorder_hangs", [False, True])
async def test_a_cluster_that_does_not_stop_leaves_no_process_behind(tmp_path, monkeypatch, recorder_hangs):
    monkeypatch.setattr(temporary_cluster, "_STOP_TIMEOUT_S", 0.1)
    program = [*recording_contacts(tmp_path / "log"), sys.executable, "-c", DEAF_LAUNCHER]
    cluster = TemporaryCluster(tmp_path, program=program)
    try:
        await cluster.start(wait=False)
        await eventually(lambda: "up" in cluster.output)
        recorder = psutil.Process(cluster._launcher.pid)
        processes = [recorder, *recorder.children(recursive=True)]
        if recorder_hangs:
            recorder.suspend()

        assert await cluster.stop() == -signal.SIGKILL
    finally:
        await cluster.__aexit__()

    assert len(processes) == 3
    await eventually(lambda: not still_running(processes), 30)
