"""WeChat's side of sign-in and share cards: web authorisation (网页授权), QR login, and the JS-SDK's signature."""

import asyncio
import json
import logging
import re
from hashlib import sha1
from typing import NamedTuple
from urllib.parse import urlencode

from yarl import URL

from cluster.settings import Settings
from cluster.store.accounts.identities import WeChatUser
from cluster.store.accounts.pictures import MOST_PICTURE_BYTES, Picture, as_picture
from cluster.web_addresses import is_web_address
from engine.game import Json
from engine.words import Refusal, Text
from gateway.outside import CallFailed, call

log = logging.getLogger(__name__)

SDK_URL = "https://res.wx.qq.com/open/js/jweixin-1.6.0.js"
TIMEOUT_S = 4

_MOST_ANSWER_BYTES = 64 * 1024
_PICTURE_HOSTS = ".qlogo.cn"
_ID = re.compile(r"[\w-]{1,128}", re.ASCII)
# The code is invalid, used or expired.
_STALE_CODE = (40029, 40163, 42003)
_TICKET_MARGIN_S = 300
_TICKET_RETRY_S = 60


class App(NamedTuple):
    id: str
    secret: str
    page: str
    scope: str


class Visitor(NamedTuple):
    user: WeChatUser
    nickname: str
    picture: Picture | None


class WeChat:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ticket: str | None = None
        self._ticket_until, self._fetching = 0.0, asyncio.Lock()

    def app(self, inside: bool) -> App:
        settings = self._settings
        if inside:
            app = App(settings.wechat_app_id, settings.wechat_secret, "oauth2/authorize", "snsapi_userinfo")
        else:
            app = App(settings.wechat_web_app_id, settings.wechat_web_secret, "qrconnect", "snsapi_login")
        if not app.id:
            raise Refusal("wechat_not_found", Text("没有开通这种微信登录", "This kind of WeChat sign-in is not set up"))
        return app

    def authorising_url(self, app: App, back_to: str, state: str) -> str:
        # WeChat refuses the parameters in any other order.
        asked = {"appid": app.id, "redirect_uri": back_to, "response_type": "code", "scope": app.scope, "state": state}
        return f"{self._settings.wechat_open_url.rstrip('/')}/connect/{app.page}?{urlencode(asked)}#wechat_redirect"

    async def visitor(self, app: App, code: str) -> Visitor:
        """Raises `Refusal`."""
        asked = {"appid": app.id, "secret": app.secret, "code": code, "grant_type": "authorization_code"}
        access = await self._ask("sns/oauth2/access_token", asked)
        if access.get("is_snapshotuser"):
            why = Text("请先点右下角“使用完整服务”，再登录", "This is WeChat's preview; tap 使用完整服务, then sign in")
            raise Refusal("wechat_snapshot", why)
        if (openid := _id_in(access, "openid")) is None or not isinstance(access.get("access_token"), str):
            raise _failed("sns/oauth2/access_token", "no openid or token")
        # Without this answer the unionid may be unknown, and a second account might be made.
        about = await self._ask(
            "sns/userinfo", {"access_token": access["access_token"], "openid": openid, "lang": "zh_CN"}
        )
        user = WeChatUser(app.id, openid, _id_in(access, "unionid") or _id_in(about, "unionid"))
        return Visitor(user, str(about.get("nickname") or ""), await self._picture(str(about.get("headimgurl"))))

    async def signature(self, page_url: str, now: float, nonce: str) -> Json:
        """For `wx.config` on that page. Raises `Refusal`."""
        app, stamp = self.app(inside=True), int(now)
        signed = (
            f"jsapi_ticket={await self._current_ticket(app, now)}&noncestr={nonce}&timestamp={stamp}&url={page_url}"
        )
        return {"app_id": app.id, "timestamp": stamp, "nonce": nonce, "signature": sha1(signed.encode()).hexdigest()}

    async def _current_ticket(self, app: App, now: float) -> str:
        """WeChat limits these calls, so a failure is remembered too."""
        async with self._fetching:
            if now >= self._ticket_until:
                self._ticket, self._ticket_until = None, now + _TICKET_RETRY_S
                # Unlike cgi-bin/token, this does not void the tokens of other gateways or the operator's own programs.
                login = {"grant_type": "client_credential", "appid": app.id, "secret": app.secret}
                token = (await self._ask("cgi-bin/stable_token", {}, login)).get("access_token")
                found = await self._ask("cgi-bin/ticket/getticket", {"access_token": str(token), "type": "jsapi"})
                if isinstance(found.get("ticket"), str) and isinstance(found.get("expires_in"), int):
                    self._ticket = found["ticket"]
                    self._ticket_until = now + max(found["expires_in"] - _TICKET_MARGIN_S, _TICKET_RETRY_S)
        if self._ticket is None:
            raise _not_reached()
        return self._ticket

    async def _ask(self, path: str, query: dict[str, str], body: Json | None = None) -> Json:
        """WeChat's errors come with status 200, and its JSON as text/plain."""
        url, method = f"{self._settings.wechat_api_url.rstrip('/')}/{path}", "GET" if body is None else "POST"
        try:
            raw = await call(method, url, TIMEOUT_S, _MOST_ANSWER_BYTES, params=query, json=body)
            # Nicknames come with bare control characters and half emoji, which orjson refuses.
            answer = json.loads(raw.decode(errors="replace"), strict=False)
        except (CallFailed, ValueError) as error:
            raise _failed(path, str(error)) from None
        if not isinstance(answer, dict):
            raise _failed(path, "not a JSON object")
        if answer.get("errcode") in _STALE_CODE:
            raise Refusal(
                "wechat_refused", Text("这次微信授权已失效，请重新登录", "This authorisation is used up; sign in again")
            )
        if answer.get("errcode"):
            raise _failed(path, f"errcode {answer['errcode']}, {str(answer.get('errmsg'))[:200]}")
        return answer

    async def _picture(self, url: str) -> Picture | None:
        """Only from WeChat's own hosts. Nobody is kept out for want of a picture."""
        if not is_web_address(url):
            return None
        if (
            not str(URL(url).host).endswith(_PICTURE_HOSTS)
            and URL(url).origin() != URL(self._settings.wechat_api_url).origin()
        ):
            return None
        try:
            return as_picture(await call("GET", url, TIMEOUT_S / 2, MOST_PICTURE_BYTES))
        except CallFailed as error:
            log.warning("A picture could not be fetched from WeChat: %s", error)
            return None


def _id_in(answer: Json, key: str) -> str | None:
    value = answer.get(key)
    return value if isinstance(value, str) and _ID.fullmatch(value) else None


def _failed(path: str, why: str) -> Refusal:
    log.warning("WeChat's %s failed: %s", path, why)
    return _not_reached()


def _not_reached() -> Refusal:
    return Refusal(
        "wechat_failed", Text("暂时连不上微信，请稍后再试", "WeChat did not answer properly; try again shortly")
    )
