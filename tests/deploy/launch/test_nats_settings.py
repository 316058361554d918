"""How the launcher treats the settings for NATS."""

import os
from pathlib import Path

import pytest

from cluster.settings import Settings, SettingsError, load_settings
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.drills.fixtures.temporary_cluster import TemporaryCluster
from deploy.launch.environment import ray_environment
from deploy.launch.nats_server import with_own_nats
from deploy.launch.preflight import check_joinable
from tests.support.nats_logins import Key, Operator
from tests.support.real_cluster import eventually, make_certificate

JOINING = {"database": "postgresql://db/paizhuo", "nats_urls": "one,two", "ray_token": "a", "admin_token": "b"}


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Settings that name files, by paths relative to the working folder."""
    monkeypatch.chdir(tmp_path)
    cert, key = make_certificate(Path("tls"), "IP:127.0.0.1")
    (nkey := Path("user.nk")).write_text(Key().seed)
    creds = Operator().write_creds(Path("user.creds"))
    return {"nats_nkey": nkey, "nats_creds": creds, "nats_ca": cert, "nats_cert": cert, "nats_key": key}


@pytest.mark.parametrize("command", ["node", "gateway"])
def test_a_role_accepts_any_one_way_to_log_in_to_every_server(command, files):
    for login in [
        {"nats_password": "a"},
        {"nats_token": "a"},
        {"nats_urls": "nats://me:a@one,nats://token@two"},
        {"nats_nkey": files["nats_nkey"]},
        {"nats_creds": files["nats_creds"]},
        {"nats_cert": files["nats_cert"], "nats_key": files["nats_key"]},
    ]:
        check_joinable(Settings(**JOINING | login), command)

    with pytest.raises(SettingsError, match=r"needs PAIZHUO_NATS_PASSWORD \(or another way to log in to NATS\)$"):
        check_joinable(Settings(**JOINING | {"nats_urls": "nats://me:a@one,nats://two"}), command)


def test_actors_get_the_settings_with_absolute_paths(files, tmp_path, monkeypatch):
    given = {"nats_urls": ["nats://me:a%2Cb@one", "tls://[::1]"], "nats_token": "a,b", "nats_tls_first": True}
    monkeypatch.setattr(os, "environ", ray_environment(Settings(**given, **files)))

    inherited = load_settings()

    assert inherited.model_dump(include={*given, *files}) == given | {k: tmp_path / v for k, v in files.items()}


def test_the_launchers_own_server_is_reached_by_its_password_alone(files):
    settings = with_own_nats(Settings(**files, nats_token="a", nats_tls_first=True))

    in_use = {name for name, value in settings if name.startswith("nats_") and value}
    assert in_use == {"nats_urls", "nats_user", "nats_password"}


async def test_a_whole_cluster_logs_in_with_creds_and_a_client_certificate(files, tmp_path):
    operator, cert, key = Operator(), str(tmp_path / files["nats_cert"]), str(tmp_path / files["nats_key"])
    operator.write_creds(files["nats_creds"])
    del files["nats_nkey"]
    tls = {"cert_file": cert, "key_file": key, "ca_file": cert, "verify": True, "timeout": 10}

    with NatsCluster(1, tls=tls, **operator.config) as nats:
        async with TemporaryCluster(nats_urls=nats.settings["nats_urls"], actors_per_node=1, **files) as cluster:

            async def room_actors_heard():
                return [actor for actor in (await cluster.cluster())["warm"] if actor["pid"]]

            assert await eventually(room_actors_heard)
