"""What `nats_urls` accepts."""

import traceback
from dataclasses import astuple

import pytest
from pydantic import ValidationError

from cluster.settings import Settings, SettingsError, load_settings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nats://one:4223", ("one", 4223, False, None, None)),
        ("tls://one", ("one", 4222, True, None, None)),
        ("one", ("one", 4222, False, None, None)),
        ("one:4223", ("one", 4223, False, None, None)),
        ("NATS://One:4223/", ("one", 4223, False, None, None)),
        ("nats://one:", ("one", 4222, False, None, None)),
        ("nats://nats_1.internal.", ("nats_1.internal.", 4222, False, None, None)),
        ("nats://[::1]", ("::1", 4222, False, None, None)),
        ("[::1]:4223", ("::1", 4223, False, None, None)),
        ('["nats://[::1]"]', ("::1", 4222, False, None, None)),
        ("nats://m%65:p%40ss%2C%2F%E7%89%8C@one", ("one", 4222, False, "me", "p@ss,/牌")),
        ("me:p@s:s@one", ("one", 4222, False, "me", "p@s:s")),
        ("nats://to%3Aken@one", ("one", 4222, False, "to:ken", None)),
    ],
)
def test_accepted_forms(text, expected):
    assert [astuple(server) for server in load_settings(nats_urls=text).nats_servers] == [expected]


@pytest.mark.parametrize(
    "url",
    [
        "http://hunter2@one",
        "nats://",
        "nats:/one",
        "nats://one:99999",
        "nats://me:hunter2",
        "nats://me:1/hunter2@one",
        "nats://me:1#hunter2@one",
        "nats://me:hunter2,@one",
        "nats://:hunter2@one",
        "nats://me:hunter2%ff@one",
        "nats://one two",
        "nats://one..two",
        "nats://[::1",
    ],
)
def test_a_malformed_url_gets_the_one_message_which_does_not_quote_it(url):
    with pytest.raises(SettingsError, match=r"^Setting nats_urls: not a list like nats://one:4222,") as refused:
        load_settings(nats_urls=["nats://good", url])
    with pytest.raises(ValidationError) as invalid:
        Settings(nats_urls=[url])

    assert "hunter2" not in "".join(traceback.format_exception(refused.value)) + str(invalid.value)


def test_no_secret_is_in_a_repr():
    settings = Settings(nats_urls="tls://me:hunter2@[::1],hunter2@two", nats_token="hunter2", nats_nkey="hunter2")

    assert "hunter2" not in repr([settings, settings.nats_servers])
    assert [str(server) for server in settings.nats_servers] == ["tls://[::1]:4222", "nats://two:4222"]
