"""Every setting. `foo_bar` comes from a flag, then `PAIZHUO_FOO_BAR`, then the TOML file, then its default."""

import json
import os
import re
import tomllib
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from cluster.bus.nats_urls import NatsUrl, parse_nats_url
from cluster.days import DEFAULT_TIME_ZONE, is_time_zone
from cluster.web_addresses import is_web_address
from engine.room.terms import price_of_seat

ENV_PREFIX = "PAIZHUO_"
_MOST_CONFIG_BYTES = 2**20
# Kubernetes makes these for each service whose name starts with "paizhuo".
_SERVICE_LINK = re.compile(r".*_(SERVICE_(HOST|PORT\w*)|PORT_\d+_(TCP|UDP)\w*)")


class SettingsError(Exception):
    """One line that tells the operator what to change."""


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        # The list may be in brackets, but a bracket at one end alone belongs to an IPv6 address.
        listed = value[1:-1] if value.startswith("[") and value.endswith("]") else value
        return [part for raw in listed.split(",") if (part := raw.strip(" \"'"))]
    return value


def _must_be_a_web_address(url: str) -> str:
    if url and not is_web_address(url):
        raise ValueError("it must be an address that starts with https:// or http://")
    return url


Strings = Annotated[list[str], NoDecode, BeforeValidator(_split_commas)]
WebAddress = Annotated[str, AfterValidator(_must_be_a_web_address)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    # Where things are
    host: str = Field(default="127.0.0.1", description="The address that gateways listen on.")
    port: int = Field(default=8080, ge=0, le=65535, description="The port that gateways listen on.")
    data: Path = Field(default=Path("data"), description="The folder for the SQLite store, secrets and logs.")
    database: str | None = Field(default=None, repr=False, description="A PostgreSQL URL. Without one, SQLite.")
    database_wait_s: float = Field(default=60, ge=0, description="How long a start waits for the database to answer.")
    nats_server: str | None = Field(default=None, description="The nats-server program, if it is not on PATH.")
    nats_urls: Strings = Field(default=[], repr=False, description="The NATS servers of a cluster of several machines.")
    nats_user: str = Field(default="paizhuo", description="The user on NATS.")
    nats_password: str | None = Field(default=None, repr=False, description="Its password.")
    nats_token: str | None = Field(default=None, repr=False, description="Log in to NATS with this token.")
    nats_nkey: Path | None = Field(default=None, repr=False, description="Log in with the NKey seed in this file.")
    nats_creds: Path | None = Field(default=None, repr=False, description="Log in with this creds (JWT) file.")
    nats_ca: Path | None = Field(default=None, description="Use TLS to NATS, and trust this authority's certificate.")
    nats_cert: Path | None = Field(default=None, description="Use TLS to NATS, and show this client certificate.")
    nats_key: Path | None = Field(default=None, description="The client certificate's private key.")
    nats_tls_first: bool = Field(default=False, description="Begin with TLS, for servers with `handshake_first`.")
    ray_head: str | None = Field(default=None, description="The head's HOST or HOST:PORT, for `node` to join.")
    ray_port: int = Field(default=6379, ge=1, le=65535, description="The port that the head listens on for nodes.")
    ray_token: str | None = Field(default=None, repr=False, description="The secret that all nodes share.")
    node_address: str | None = Field(default=None, description="This node's address, as the other nodes reach it.")
    node_drain_s: float = Field(default=60, ge=0, description="The longest that a node drains after SIGTERM.")
    tls_cert: Path | None = Field(default=None, description="Serve HTTPS with this certificate chain.")
    tls_key: Path | None = Field(default=None, description="The certificate's private key.")
    public_url: WebAddress = Field(default="", description="The site's address in links. Else, that of the request.")

    # The size of the cluster
    nodes: int = Field(default=1, ge=1, description="Ray nodes that `up` starts.")
    gateways: int = Field(default=1, ge=1, description="Gateways that `up` starts.")
    actors_per_node: int | None = Field(default=None, ge=1, description="Room actors a node, the standby aside.")
    rooms_per_actor: int = Field(default=2000, ge=1, description="The most rooms in one shard.")
    search_workers: int = Field(default=1, ge=0, description="Actors a node that search for strong bots and reviews.")
    dead_after_s: float = Field(default=2, gt=0, description="Silence after which a room actor is replaced.")
    gateway_dead_after_s: float = Field(default=3, gt=0, description="Silence after which its players are offline.")
    gateway_drain_s: float = Field(default=5, ge=0, description="A stopping gateway closes sockets over this long.")
    outage_s: float = Field(default=5, gt=0, description="After a longer outage, every room's clocks start afresh.")

    # Access
    admin_token: str | None = Field(default=None, repr=False, description="Else made and kept in the data folder.")
    scrape_token: str | None = Field(default=None, repr=False, description="A token that opens /metrics alone.")
    open_signup: bool = Field(default=True, description="Anyone may create a player.")
    trusted_proxies: Strings = Field(default=[], description="Addresses or networks whose X-Forwarded-For counts.")
    sign_in_url: WebAddress = Field(default="", description="The operator's own page that signs visitors in.")

    # WeChat
    wechat_app_id: str = Field(default="", description="The official account (服务号) that signs in inside WeChat.")
    wechat_secret: str = Field(default="", repr=False, validate_default=True, description="Its AppSecret.")
    wechat_web_app_id: str = Field(default="", description="The website app (网站应用) for QR login outside WeChat.")
    wechat_web_secret: str = Field(default="", repr=False, validate_default=True, description="Its AppSecret.")
    wechat_api_url: WebAddress = Field(default="https://api.weixin.qq.com", description="Where gateways call WeChat.")
    wechat_open_url: WebAddress = Field(default="https://open.weixin.qq.com", description="Where players authorise.")

    # Room cards
    welcome_cards: int = Field(default=20, ge=0, le=10**6, description="Cards that a player gets on signing up.")
    welcomes_per_address: int = Field(default=0, ge=0, description="New players a day who get them; 0 is any number.")
    cards_per_seat: int = Field(default=1, ge=0, le=1000, description="The price of a seat for each block of hands.")
    hands_per_card: int = Field(default=8, ge=1, description="The hands in such a block.")
    practice: bool = Field(default=True, description="Players may practise against bots, free of charge.")
    operator_contact: str = Field(default="", description="Shown to a player who has too few cards.")

    # Clocks
    lobby_grace_s: float = Field(default=60, gt=0, description="How long an offline guest keeps a seat in a lobby.")
    keep_offline_guests: bool = Field(default=False, description="Offline guests never lose their seats.")
    lobby_expiry_s: float = Field(default=3600, gt=0, description="A room that has not started by then is closed.")
    vote_timeout_s: float = Field(default=300, gt=0, description="A seat silent or offline this long agrees.")
    vote_limit_s: float = Field(default=900, gt=0, description="No vote lasts longer.")
    vote_retry_s: float = Field(default=30, ge=0, description="A failed proposer's first wait in a hand.")
    stall_s: float = Field(default=300, gt=0, description="A seat awaited this long counts as agreeing to dissolve.")
    rematch_keep_s: float = Field(default=120, ge=0, description="How long a rematch keeps its players' seats.")
    abandon_s: float = Field(default=86400, gt=0, description="A started room with nobody online ends after this.")
    claim_clock_s: float = Field(default=10, gt=0, description="The time for a timed choice among several winners.")
    bot_pause_s: float = Field(default=0.9, ge=0, description="A bot's average pause before it moves.")
    search_wait_s: float = Field(default=2, gt=0, description="A strong bot's longest wait for the search pool.")

    # What is kept
    history_days: float = Field(default=90, ge=0, description="How long finished matches are kept; 0 is for ever.")
    chat_days: float = Field(default=7, ge=0, description="How long chat is kept for reports; 0 keeps none.")
    event_days: float = Field(default=30, gt=0, description="How long the back office's feed keeps an event.")
    clip_expiry_s: float = Field(default=600, gt=0, description="How long a voice clip can be fetched.")

    # Limits
    commands_per_s: float = Field(default=20, gt=0, description="Socket commands a player.")
    talk_per_min: float = Field(default=30, gt=0, description="Chat lines, phrases, clips and positions a player.")
    requests_per_s: float = Field(default=200, gt=0, description="HTTP requests an address.")
    sockets_per_address: int = Field(default=500, ge=1, description="Open sockets an address, on each gateway.")
    connections_per_address: int | None = Field(
        default=None,
        ge=1,
        description="TCP connections an address, on each gateway. Else, 1,000 more than its sockets.",
    )
    voice_total_mb: float = Field(default=64, gt=0, description="The memory for all voice clips, on each gateway.")
    signups_per_hour: float = Field(default=600, gt=0, description="New players an address.")
    reviews_per_hour: float = Field(default=60, gt=0, description="New reviews a player; a sixth of them at once.")
    wrong_codes_per_min: float = Field(default=20, gt=0, description="Wrong codes a player; ten times it an address.")
    socket_silence_s: float = Field(default=25, gt=0, description="A socket that answers no ping this long is closed.")

    # The web client
    site_name: str = Field(default="", description="The site's name, in place of 牌桌.")
    footer: str = Field(default="", description="A line at the foot of the lobby, such as an ICP number.")
    time_zone: str = Field(default=DEFAULT_TIME_ZONE, description="Where days begin, for reports and exports.")
    voices: Path | None = Field(default=None, description="A folder of clips for the spoken calls.")
    amap_key: str | None = Field(default=None, repr=False, description="An Amap key, to show positions on a map.")
    amap_url: WebAddress = Field(default="https://restapi.amap.com", description="Where gateways fetch that map.")
    close_seats_m: float = Field(default=100, ge=0, description="The table is warned of seats nearer than this.")

    @field_validator("trusted_proxies")
    @classmethod
    def _must_be_networks(cls, networks: list[str]) -> list[str]:
        for network in networks:
            ip_network(network, strict=False)
        return networks

    @field_validator("nats_urls")
    @classmethod
    def _must_be_nats_urls(cls, urls: list[str]) -> list[str]:
        for url in urls:
            parse_nats_url(url)
        return urls

    @field_validator("time_zone")
    @classmethod
    def _must_be_a_time_zone(cls, name: str) -> str:
        if not is_time_zone(name):
            raise ValueError("it must be the name of a time zone, such as Asia/Shanghai")
        return name

    @field_validator("wechat_secret", "wechat_web_secret")
    @classmethod
    def _must_come_with_its_app(cls, secret: str, info: ValidationInfo) -> str:
        app_id = str(info.field_name).replace("secret", "app_id")
        if bool(secret) != bool(info.data.get(app_id)):
            raise ValueError(f"it and {app_id} must be set together")
        return secret

    @property
    def waits_for_playback(self) -> bool:
        """Bots and clocks allow for the time that clients take to show a move. Bots too quick to watch are a test's."""
        return self.bot_pause_s >= 0.2

    def seat_price(self, hands: int | None) -> int:
        return price_of_seat(hands, self.cards_per_seat, self.hands_per_card)

    @property
    def nats_servers(self) -> list[NatsUrl]:
        return [parse_nats_url(url) for url in self.nats_urls]

    @property
    def database_url(self) -> str:
        return self.database or sqlite_url(self.data.resolve() / "paizhuo.db")


def sqlite_url(path: Path | str) -> str:
    # In a URL, these two would start an escape or end the path.
    return "sqlite:///" + str(path).replace("%", "%25").replace("?", "%3F")


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        return Settings(**{**_read_toml(config), **EnvSettingsSource(Settings)(), **given})
    except ValidationError as error:
        problem = error.errors()[0]
        name, reason = str(problem["loc"][0]), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            meant = nearest_setting(name)
            reason = "there is no such setting" + (f". Did you mean {meant}?" if meant else "")
        raise SettingsError(f"Setting {name}: {reason}") from None


def nearest_setting(name: str) -> str | None:
    return next(iter(get_close_matches(name.lower().replace("-", "_"), Settings.model_fields, n=1, cutoff=0.7)), None)


def unknown_variables() -> list[str]:
    """A warning for each environment variable that looks like a setting and is none."""
    warnings = []
    for variable, value in sorted(os.environ.items()):
        name = variable.lower().removeprefix(ENV_PREFIX.lower())
        if name == variable.lower() or name in Settings.model_fields:
            continue
        if not _SERVICE_LINK.fullmatch(variable) and not (variable.endswith("_PORT") and value.startswith("tcp://")):
            meant = nearest_setting(name)
            advice = f" Did you mean {ENV_PREFIX}{meant.upper()}?" if meant else ""
            warnings.append(f"{variable} is not a setting, and has no effect.{advice}")
    return warnings


def _read_toml(config: Path | None) -> dict[str, Any]:
    if config is None:
        return {}
    try:
        with config.open("rb") as file:
            raw = file.read(_MOST_CONFIG_BYTES + 1)
        if len(raw) > _MOST_CONFIG_BYTES:
            raise SettingsError(f"{config} is larger than 1 MB, which is too large for a file of settings")
        return tomllib.loads(raw.decode(json.detect_encoding(raw)))
    except OSError as error:
        raise SettingsError(f"Cannot read {config}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{config} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise SettingsError(f"{config} has lists or tables that are nested too deeply") from None
