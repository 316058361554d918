"""Local servers in place of WeChat, Amap and an operator's back office."""

import asyncio
import json
import secrets
from base64 import b64decode

from aiohttp import web
from yarl import URL

PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mPQUNb4DwACjAFzNqEJxQAAAABJRU5ErkJggg==")
APPS = {"wxaccount": "account-secret", "wxwebsite": "website-secret"}
TICKET = "a-ticket"


class StandIn:
    """`faults[path]` is "hang", or a function that makes the answer. `calls` has each request's path and query."""

    def __init__(self):
        self.faults, self.calls, self.released = {}, [], asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self.released.set()
        await self._runner.cleanup()

    async def _handle(self, request):
        self.calls.append((request.path, dict(request.query)))
        if (fault := self.faults.get(request.path)) == "hang":
            await self.released.wait()
        elif fault is not None:
            return fault()
        return await self.answer(request)


def as_wechat(**answer):
    """Always with status 200, and as plain text."""
    return web.Response(text=json.dumps(answer), content_type="text/plain")


class WeChat(StandIn):
    """The person in `visitor` authorises. With None, they say no."""

    def __init__(self):
        super().__init__()
        self.visitor = {"person": "xiaoli", "nickname": "微信小李"}
        self._codes, self._tokens, self._used = {}, {}, set()

    @property
    def settings(self):
        return {
            "wechat_app_id": "wxaccount",
            "wechat_secret": APPS["wxaccount"],
            "wechat_web_app_id": "wxwebsite",
            "wechat_web_secret": APPS["wxwebsite"],
            "wechat_api_url": self.url,
            "wechat_open_url": self.url,
        }

    async def answer(self, request):
        query = request.query
        if request.path.startswith("/connect/"):
            return self._authorise(request.path, query)
        if request.path == "/sns/oauth2/access_token":
            return self._trade(query)
        if request.path == "/sns/userinfo":
            about = self._tokens.get(query["access_token"])
            return as_wechat(**about) if about else as_wechat(errcode=40001, errmsg="invalid credential")
        if request.path == "/cgi-bin/stable_token":
            login = await request.json()
            assert APPS[login["appid"]] == login["secret"]
            return as_wechat(access_token="stable", expires_in=7200)
        if request.path == "/cgi-bin/ticket/getticket":
            assert dict(query) == {"access_token": "stable", "type": "jsapi"}
            return as_wechat(errcode=0, errmsg="ok", ticket=TICKET, expires_in=7200)
        return web.Response(body=PNG, content_type="application/octet-stream")

    def _authorise(self, path, query):
        assert list(query) == ["appid", "redirect_uri", "response_type", "scope", "state"]
        assert (path, query["appid"], query["scope"]) in {
            ("/connect/oauth2/authorize", "wxaccount", "snsapi_userinfo"),
            ("/connect/qrconnect", "wxwebsite", "snsapi_login"),
        }
        assert query["state"].isalnum() and len(query["state"]) <= 128
        granted = {}
        if self.visitor is not None:
            granted["code"] = secrets.token_hex(16)
            self._codes[granted["code"]] = query["appid"], self.visitor
        raise web.HTTPFound(URL(query["redirect_uri"]).with_query(**granted, state=query["state"]))

    def _trade(self, query):
        app_id, visitor = self._codes.get(query["code"], (None, None))
        if APPS.get(query["appid"]) != query["secret"]:
            return as_wechat(errcode=40125, errmsg="invalid appsecret")
        if app_id != query["appid"]:
            return as_wechat(errcode=40029, errmsg="invalid code")
        if query["code"] in self._used:
            return as_wechat(errcode=40163, errmsg="code been used")
        self._used.add(query["code"])
        ids = {"openid": f"o-{app_id}-{visitor['person']}", "unionid": f"u-{visitor['person']}"}
        token, picture = secrets.token_hex(16), visitor.get("headimgurl", f"{self.url}/picture")
        self._tokens[token] = {**ids, "nickname": visitor["nickname"], "headimgurl": picture}
        snapshot = {"is_snapshotuser": 1} if visitor.get("snapshot") else {}
        return as_wechat(access_token=token, expires_in=7200, **ids, **snapshot)


class Amap(StandIn):
    async def answer(self, _):
        return web.Response(body=PNG, content_type="image/png")


class BackOffice(StandIn):
    """`deliveries` has the headers and the body of each that it took."""

    def __init__(self):
        super().__init__()
        self.deliveries = []

    @property
    def events(self):
        return [event for _, body in self.deliveries for event in json.loads(body)["events"]]

    async def answer(self, request):
        self.deliveries.append((request.headers, await request.read()))
        return web.Response(status=204)
