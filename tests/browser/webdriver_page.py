"""The part of Playwright's page that `Player` and `check_layout` use, for the browsers that Playwright cannot drive."""

import asyncio
import json
from base64 import b64decode
from types import SimpleNamespace

from playwright.async_api import TimeoutError as PlaywrightTimeout

_POLL_S = 0.02
# As in Playwright, a script that gives a function has it called.
_EVALUATE = "(async () => {{ const given = ({script}); return typeof given === 'function' ? given({arg}) : given; }})()"
_FIND = """(selectors) => selectors.reduce(
    (parents, selector) => parents.flatMap((parent) => [...parent.querySelectorAll(selector)]), [document])"""
# The middle of an element, once it is enabled, still and not covered.
_AIM = f"""async (selectors) => {{
    const [element] = ({_FIND})(selectors);
    if (!element || element.matches(":disabled")) return null;
    element.scrollIntoView({{ block: "nearest", inline: "nearest" }});
    const before = JSON.stringify(element.getBoundingClientRect());
    await new Promise(requestAnimationFrame);
    const box = element.getBoundingClientRect();
    const [x, y] = [Math.floor(box.x + box.width / 2), Math.floor(box.y + box.height / 2)];
    const hit = (element.closest("label") ?? element).contains(document.elementFromPoint(x, y));
    return hit && before === JSON.stringify(box) ? {{ x, y }} : null;
}}"""


class WebDriverPage:
    """`session` is one of those in webdriver.py."""

    def __init__(self, session):
        self._session = session
        self._init_scripts = []
        self._timeout_ms = 30_000
        self.context = self
        self.viewport_size = None

    def set_default_timeout(self, timeout_ms):
        self._timeout_ms = timeout_ms

    def on(self, event, listener):
        """No events are passed on. The session reads the console."""

    async def add_init_script(self, script):
        """It runs once each page has loaded, since WebDriver cannot run it sooner."""
        self._init_scripts.append(script)

    async def goto(self, url):
        await self._session.navigate(url)
        await self._run_init_scripts()

    async def reload(self):
        await self._session.reload()
        await self._run_init_scripts()

    async def evaluate(self, script, arg=None):
        expression = f"() => {{ {script} }}" if script.startswith(("if ", "{")) else script.strip().removesuffix(";")
        call = _EVALUATE.format(script=expression, arg=json.dumps(arg))
        return json.loads(await self._session.evaluate(f"{call}.then((value) => JSON.stringify(value ?? null))"))

    async def perform(self, source, actions):
        await self._session.perform([{"type": source, "id": source, "actions": actions}])

    async def until(self, script, arg=None, timeout_ms=None):
        try:
            async with asyncio.timeout((timeout_ms or self._timeout_ms) / 1000):
                while not (value := await self.evaluate(script, arg)):  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_S)
        except TimeoutError:
            raise PlaywrightTimeout(f"Never true for {arg}: {script}") from None
        return value

    async def wait_for_function(self, script, arg=None):
        value = await self.until(script, arg)
        return SimpleNamespace(json_value=lambda: asyncio.sleep(0, value))

    async def wait_for_selector(self, selector, state="visible"):
        shown = "(selector) => [...document.querySelectorAll(selector)].some((one) => one.getClientRects().length)"
        await self.until(f"(selector) => ({shown})(selector) === {json.dumps(state == 'visible')}", selector)

    def locator(self, selector):
        return _Locator(self, [selector])

    async def click(self, selector):
        await self.locator(selector).click()

    async def fill(self, selector, text):
        await self.click(selector)
        await self.perform("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    async def get_attribute(self, selector, name):
        await self.wait_for_selector(selector)
        return await self.evaluate("([one, name]) => document.querySelector(one).getAttribute(name)", [selector, name])

    async def set_viewport_size(self, size):
        await self._session.resize(size)
        await self.until("(size) => innerWidth === size.width && innerHeight === size.height", size)
        self.viewport_size = size

    async def screenshot(self, path):
        path.write_bytes(b64decode(await self._session.screenshot()))

    async def _run_init_scripts(self):
        for script in self._init_scripts:
            await self.evaluate(script)


class _Locator:
    """It acts on the first element that matches."""

    def __init__(self, page, selectors):
        self._page, self._selectors = page, selectors
        self.first = self

    def locator(self, selector):
        return _Locator(self._page, [*self._selectors, selector])

    async def count(self):
        return await self._page.evaluate(f"(selectors) => ({_FIND})(selectors).length", self._selectors)

    async def click(self, timeout=None):  # noqa: ASYNC109
        point = await self._page.until(_AIM, self._selectors, timeout)
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        await self._page.perform("pointer", [{"type": "pointerMove", **point}, *press])

    async def check(self):
        await self.set_checked(True)

    async def set_checked(self, checked):
        if await self._page.evaluate(f"(selectors) => ({_FIND})(selectors)[0]?.checked", self._selectors) != checked:
            await self.click()
