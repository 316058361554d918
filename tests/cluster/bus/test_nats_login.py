"""Every way of logging in, against real NATS servers, and the one line that each mistake gets."""

import asyncio
import logging
import ssl
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from urllib.parse import quote

import pytest

from cluster.bus.nats_bus import NatsBus
from cluster.settings import Settings, SettingsError
from deploy.drills.fixtures.nats_cluster import NatsCluster
from deploy.launch.ports import free_port
from deploy.launch.preflight import check_certificates, check_nats_login
from tests.support.nats_logins import Key, Operator
from tests.support.real_cluster import eventually, make_certificate

SECRET = "hunter2 @:/,%#?"
ENCODED = quote(SECRET, safe="")
PASSWORD = {"user": "paizhuo", "password": SECRET}


@pytest.fixture
def serve():
    """Starts a server with this configuration, and returns its HOST:PORT."""
    with ExitStack() as stack:

        def started(**config):
            nats = stack.enter_context(NatsCluster(1, **config))
            nats.wait_until_listening()
            return nats.settings["nats_urls"][0].removeprefix("nats://")

        yield started


@pytest.fixture
def certificate(tmp_path):
    return make_certificate(tmp_path / "server", "IP:127.0.0.1")


def tls_config(certificate, **more):
    return {"cert_file": str(certificate[0]), "key_file": str(certificate[1]), "timeout": 10, **more}


async def assert_works(urls, **given):
    settings, got = Settings(nats_urls=urls, **given), []
    await check_nats_login(settings)
    bus = await asyncio.wait_for(NatsBus.connect(settings, "test"), 30)
    bus.subscribe("s", got.append)
    bus.publish("s", b"hello")
    assert await eventually(lambda: got) == [b"hello"]
    await bus.close()


async def refusal(urls, **given):
    with pytest.raises(SettingsError) as refused:
        await check_nats_login(Settings(nats_urls=urls, **given))
    [line] = str(refused.value).splitlines()
    assert "hunter2" not in line
    return line


async def test_a_password(serve):
    address = serve(authorization=PASSWORD)

    await assert_works(address, nats_password=SECRET)
    await assert_works(f"nats://paizhuo@{address}", nats_password=SECRET)
    assert await refusal(address, nats_password="hunter2") == "Settings nats_user and nats_password: NATS refuses them"


async def test_a_token(serve):
    address = serve(authorization={"token": SECRET})

    await assert_works(address, nats_token=SECRET, nats_password="")
    assert await refusal(address, nats_token="hunter2") == "Setting nats_token: NATS refuses it"


async def test_credentials_in_a_url_come_before_the_settings_and_each_set_is_checked(serve):
    one, two = serve(authorization=PASSWORD), serve(authorization={"token": SECRET})
    with_password, with_token = f"nats://paizhu%6F:{ENCODED}@{one}", f"nats://{ENCODED}@{two}"

    await assert_works(with_password, nats_token="for other servers")
    await assert_works(with_token, nats_password="for other servers")
    line = await refusal([with_password, f"nats://hunter2@{two}"])
    assert line == f"Setting nats_urls: nats://{two} refuses the token in its URL"
    line = await refusal([with_token, f"nats://paizhuo:hunter2@{one}"])
    assert line == f"Setting nats_urls: nats://{one} refuses the user and password in its URL"


async def test_each_server_gets_its_own_credentials_and_none_is_logged(caplog):
    caplog.set_level(logging.DEBUG)
    with NatsCluster(1, authorization=PASSWORD) as one, NatsCluster(1, authorization={"token": SECRET}) as two:
        urls = [
            one.settings["nats_urls"][0].replace("//", f"//paizhuo:{ENCODED}@"),
            two.settings["nats_urls"][0].replace("//", f"//{ENCODED}@"),
            f"nats://hunter2@127.0.0.1:{free_port()}",
        ]
        two.kill(0)
        bus, back = await NatsBus.connect(Settings(nats_urls=urls), "test"), asyncio.Event()
        bus.on_reconnect(back.set)

        one.kill(0)
        two.start(0)
        await back.wait()
        await bus.close()

    assert "is lost" in caplog.text
    assert "hunter2" not in caplog.text


async def test_an_nkey_seed_file(serve, tmp_path):
    key, file = Key(), tmp_path / "user.nk"
    address = serve(authorization={"users": [{"nkey": key.public}]})

    file.write_text(f"{key.seed}\n")
    await assert_works(address, nats_nkey=file)
    file.write_text(Key().seed)
    assert await refusal(address, nats_nkey=file) == "Setting nats_nkey: NATS refuses it"


async def test_a_creds_file(serve, tmp_path):
    operator, file = Operator(), tmp_path / "user.creds"
    address = serve(**operator.config)

    for newline in ("\n", "\r\n"):
        await assert_works(address, nats_creds=operator.write_creds(file, newline))
    assert await refusal(address, nats_creds=Operator().write_creds(file)) == "Setting nats_creds: NATS refuses it"


async def test_a_renewed_file_is_used_without_a_restart(serve, tmp_path, caplog):
    operator, file = Operator(), tmp_path / "user.creds"
    settings = Settings(nats_urls=serve(**operator.config), nats_creds=Operator().write_creds(file))
    connecting = asyncio.create_task(NatsBus.connect(settings, "test"))
    await eventually(lambda: "nats_creds: NATS refuses it" in caplog.text)

    operator.write_creds(file)

    bus = await connecting
    assert bus.connected
    await bus.close()


async def test_tls(serve, certificate):
    plain, secure = serve(authorization=None), serve(authorization=None, tls=tls_config(certificate))

    await assert_works(secure, nats_ca=certificate[0])
    assert "nats_ca: NATS has a certificate that is not trusted" in await refusal(secure)
    assert "TLS, which NATS does not offer" in await refusal(f"tls://{plain}")
    assert "TLS, which NATS does not offer" in await refusal(plain, nats_ca=certificate[0])
    assert "nats_tls_first: NATS does not begin with" in await refusal(plain, nats_tls_first=True)


async def test_a_client_certificate_beside_a_password(serve, certificate, tmp_path):
    cert, key = make_certificate(tmp_path / "client", "DNS:client")
    other_cert, other_key = make_certificate(tmp_path / "stranger", "DNS:client")
    address = serve(authorization=PASSWORD, tls=tls_config(certificate, ca_file=str(cert), verify=True))
    given = {"nats_ca": certificate[0], "nats_password": SECRET}

    await assert_works(address, **given, nats_cert=cert, nats_key=key)
    # The server's alert and its reset race each other, and either must give the line.
    for _ in range(20):
        assert "wants a client certificate" in await refusal(address, **given)
    assert "wants a client certificate" in await refusal(address, **given, nats_cert=other_cert, nats_key=other_key)


async def test_a_client_certificate_as_the_login(serve, certificate, tmp_path):
    cert, key = make_certificate(tmp_path / "client", "DNS:client")
    tls = tls_config(certificate, ca_file=str(cert), verify_and_map=True)
    knows_us, does_not = (serve(authorization={"users": [{"user": user}]}, tls=tls) for user in ("client", "other"))
    given = {"nats_ca": certificate[0], "nats_cert": cert, "nats_key": key}

    await assert_works(knows_us, **given)
    assert await refusal(does_not, **given) == "Setting nats_cert: NATS does not accept it as a login"


@asynccontextmanager
async def tls_in_front_of(address, certificate):
    """To a client this is a server with `handshake_first`, which nats-server lacks before 2.10."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)

    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(*address.split(":"))
        await asyncio.gather(copy(from_client, to_server), copy(from_server, to_client))

    async with await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context) as front:
        yield f"127.0.0.1:{front.sockets[0].getsockname()[1]}"


async def test_a_server_that_begins_with_tls(serve, certificate):
    async with tls_in_front_of(serve(authorization=PASSWORD), certificate) as address:
        await assert_works(address, nats_password=SECRET, nats_ca=certificate[0], nats_tls_first=True)
        assert "not trusted" in await refusal(address, nats_password=SECRET, nats_tls_first=True)


@pytest.mark.parametrize(
    ("given", "line"),
    [
        ({"nats_password": "a", "nats_token": "b"}, "Settings nats_password and nats_token: give only one way to log"),
        ({"nats_nkey": "junk", "nats_creds": "junk"}, "Settings nats_nkey and nats_creds: give only one way to log"),
        ({"nats_nkey": "hunter2"}, "Setting nats_nkey: No such file or directory"),
        ({"nats_nkey": "junk"}, "Setting nats_nkey: not a file with a user's NKey seed"),
        ({"nats_creds": "."}, "Setting nats_creds: Is a directory"),
        ({"nats_creds": "seed"}, "Setting nats_creds: not a file with a user's JWT and seed"),
        ({"nats_ca": "junk"}, "Setting nats_ca: not a PEM certificate"),
        ({"nats_key": "junk"}, "Settings nats_cert and nats_key: give both or neither"),
        ({"nats_cert": "junk", "nats_key": "junk"}, "Settings nats_cert and nats_key: not a PEM certificate and its"),
        ({"nats_cert": "junk", "nats_key": "hunter2"}, "Settings nats_cert and nats_key: not a PEM certificate and"),
        ({"nats_cert": "hunter2", "nats_key": "junk"}, "Settings nats_cert and nats_key: No such file or directory"),
    ],
)
def test_a_mistake_that_needs_no_server_to_see(given, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "junk").write_bytes(b"hunter2\xff")
    (tmp_path / "seed").write_text(Key().seed)

    with pytest.raises(SettingsError, match=f"^{line}") as refused:
        check_certificates(Settings(nats_urls="127.0.0.1", **given))

    assert "hunter2" not in str(refused.value)
