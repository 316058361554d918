"""The two WebDriver protocols: WebKit speaks the classic one, and Firefox speaks BiDi with no driver in between."""

from playwright.async_api import Error

_KEEP_ERRORS = """(() => {
    if (window.keepsErrors || !location.protocol.startsWith("http")) return;
    window.keepsErrors = true;
    const keep = (what) => (sessionStorage.errors = `${sessionStorage.errors ?? ""}${what}\\0`);
    addEventListener("error", (event) => keep(event.message ?? `${event.target.outerHTML} did not load`), true);
    addEventListener("unhandledrejection", (event) => keep(event.reason));
    addEventListener("securitypolicyviolation", (event) => keep(`${event.blockedURI} breaks the policy`));
    console.error = keep;
})()"""
_TAKE_ERRORS = """(() => {
    if (!window.keepsErrors) return [];
    const kept = sessionStorage.errors ?? "";
    delete sessionStorage.errors;
    return kept.split("\\0").filter(Boolean);
})()"""


class ClassicSession:
    """The protocol has no console, so a script keeps each page's errors from the time that it has loaded."""

    def __init__(self, http, url):
        self._http, self._url = http, url

    @classmethod
    async def start(cls, http, port, capabilities):
        url = f"http://127.0.0.1:{port}/session"
        started = await cls(http, url)._command("POST", "", {"capabilities": {"alwaysMatch": capabilities}})
        return cls(http, f"{url}/{started['sessionId']}")

    async def end(self):
        await self._command("DELETE", "")

    async def take_errors(self):
        """The errors since this was last called."""
        return await self.evaluate(_TAKE_ERRORS)

    async def navigate(self, url):
        await self._command("POST", "/url", {"url": url})
        await self.evaluate(_KEEP_ERRORS)

    async def reload(self):
        await self._command("POST", "/refresh", {})
        await self.evaluate(_KEEP_ERRORS)

    async def evaluate(self, expression):
        return await self._command("POST", "/execute/sync", {"script": f"return {expression}", "args": []})

    async def perform(self, actions):
        await self._command("POST", "/actions", {"actions": actions})

    async def resize(self, size):
        window = await self._command("GET", "/window/rect")
        inner = await self.evaluate("{ width: innerWidth, height: innerHeight }")
        await self._command("POST", "/window/rect", {side: size[side] + window[side] - inner[side] for side in size})

    async def screenshot(self):
        return await self._command("GET", "/screenshot")

    async def _command(self, method, path, body=None):
        async with self._http.request(method, self._url + path, json=body) as response:
            value = (await response.json())["value"]
        if not response.ok:
            raise Error(f"{path}: {value}")
        return value


class BidiSession:
    def __init__(self, socket):
        self._socket, self._sent, self._tab = socket, 0, None
        self._errors = []

    @classmethod
    async def start(cls, http, port):
        session = cls(await http.ws_connect(f"ws://127.0.0.1:{port}/session", max_msg_size=0))
        await session._command("session.new", capabilities={})
        await session._command("session.subscribe", events=["log.entryAdded"])
        session._tab = (await session._command("browsingContext.create", type="tab"))["context"]
        return session

    async def take_errors(self):
        """What the console has shown as errors since this was last called."""
        await self.evaluate("0")
        errors, self._errors = self._errors, []
        return errors

    async def navigate(self, url):
        await self._command("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def reload(self):
        await self._command("browsingContext.reload", context=self._tab, wait="complete")

    async def evaluate(self, expression):
        target = {"context": self._tab}
        outcome = await self._command("script.evaluate", expression=expression, target=target, awaitPromise=True)
        if outcome["type"] == "exception":
            raise Error(outcome["exceptionDetails"]["text"])
        return outcome["result"]["value"]

    async def perform(self, actions):
        await self._command("input.performActions", context=self._tab, actions=actions)

    async def resize(self, size):
        await self._command("browsingContext.setViewport", context=self._tab, viewport=size)

    async def screenshot(self):
        return (await self._command("browsingContext.captureScreenshot", context=self._tab))["data"]

    async def _command(self, method, **params):
        self._sent += 1
        await self._socket.send_json({"id": self._sent, "method": method, "params": params})
        while (message := await self._socket.receive_json()).get("id") != self._sent:
            if message["type"] == "event" and message["params"]["level"] == "error":
                self._errors.append(message["params"]["text"])
        if message["type"] == "error":
            raise Error(f"{method}: {message['message']}")
        return message["result"]
