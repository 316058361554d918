"""A player at a browser, who does everything by clicks and knows no game's rules."""

import json
import time
from collections import Counter

from playwright.async_api import TimeoutError as ControlGone
from playwright.async_api import expect

from deploy.client import Client
from gateway.sockets.deflate import Inflater

LAN_HOST = "table.test"
"""A name for the loopback that browsers do not trust: to a page it is a plain-HTTP LAN address."""

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)

_ASK = "document.querySelector('.felt')?.dataset.ask"
_TURN_OR_END = (
    f"() => {_ASK} ?? (document.querySelector('[data-phase=between], [data-phase=closed]') ? 'over' : undefined)"
)
_NEXT_CONTROL = f"""(ask) => {_ASK} !== ask ? 'none' :
    ['dialog[open] [data-act=confirm]', '[data-hinted]:enabled'].find((control) => document.querySelector(control))"""
_CATCH_TOAST = """() => {
    document.querySelector(".toast")?.remove();
    window.caughtToast = null;
    const look = () => (window.caughtToast ??= document.querySelector(".toast")?.textContent);
    new MutationObserver(look).observe(document.body, { childList: true });
}"""
_SET_SPEED = "localStorage.setItem('paizhuo.speed', JSON.stringify('{}'))"
_UNHURRIED_TAPS = """{
    // A script clicks faster than any finger, so the page is told that each click came seconds after the last.
    const real = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
    let lateMs = 0;
    addEventListener("click", () => (lateMs += window.tapsInRealTime ? 0 : 5000), true);
    Object.defineProperty(MouseEvent.prototype, "timeStamp", { get() { return real.call(this) + lateMs; } });
}"""
_DOUBLE_TAP_S = 0.25
_MOST_CLICKS_A_MOVE = 20
_CLICK_MS = 5000


class Player:
    """`errors` has the page's console errors. `frames` and `sent` have what its sockets received and sent."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.errors, self.frames, self.sent = [], [], []
        self.api = None
        self._prepared = False
        self._expected_refusals = Counter()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.errors.append(error.stack or f"{error.name}: {error.message}"))
        page.on("websocket", self._on_socket)

    def expect_refusal(self, status):
        """Chromium logs every 4xx as an error. Let one pass."""
        self._expected_refusals[status] += 1

    @property
    def state(self):
        return next(frame for frame in reversed(self.frames) if frame["t"] == "state")

    async def sign_up(self, api_url, name):
        await self.prepare()
        self.api = await Client.sign_up(api_url, name)

    async def open(self, path="/"):
        await self.prepare()
        await self.page.goto(self.url + path + (f"#token={self.api.token}" if self.api else ""))
        await self.page.wait_for_selector(".player, .at-table" if self.api else ".lobby")

    async def set_speed(self, speed):
        """Unless this is called, the table shows each frame at once."""
        await self.prepare()
        await self._on_every_page(_SET_SPEED.format(speed))

    async def double_tap(self, control, between=None, position=None):
        """Two touches on one spot, stamped 250 ms apart however long `between()` and a busy machine take."""
        await control.tap(trial=True, position=position)
        box = await control.bounding_box()
        offset = position or {"x": box["width"] / 2, "y": box["height"] / 2}
        point = {"x": box["x"] + offset["x"], "y": box["y"] + offset["y"]}
        session, start = await self.page.context.new_cdp_session(self.page), time.time() - 2 * _DOUBLE_TAP_S

        async def touch(at):
            for kind, points, stamp in (("touchStart", [point], at), ("touchEnd", [], at + 0.04)):
                await session.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": stamp}
                )
            await self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

        await touch(start)
        if between:
            await between()
        await self.page.evaluate("window.tapsInRealTime = true")
        await touch(start + _DOUBLE_TAP_S)
        await self.page.evaluate("window.tapsInRealTime = false")
        await session.detach()

    def dialog(self, name):
        return self.page.locator(f"dialog[data-name={name}]")

    async def press(self, act, dialog=None):
        """Click the control with this `data-act`, in a dialog or else on the screen."""
        await (self.dialog(dialog) if dialog else self.page.locator("#app")).locator(f"[data-act={act}]").first.click()

    async def toast_after(self, act, dialog=None):
        """Press a control, and return the toast that follows, however briefly it shows."""
        await self.page.evaluate(_CATCH_TOAST)
        await self.press(act, dialog)
        return await (await self.page.wait_for_function("() => window.caughtToast")).json_value()

    async def close(self, dialog):
        await self.dialog(dialog).locator("header .close").click()

    async def choose(self, field, value):
        if await (box := self.page.locator(f"dialog [type=checkbox][name={field}]")).count():
            await box.set_checked(value)
            return
        shown = json.dumps(value) if isinstance(value, bool) else value
        await self.page.locator(f"dialog [name={field}][value='{shown}']").check()

    async def create_room(self, game, hands=1, **choices):
        """`choices` are the game's options, and `pay`. Returns the room's code."""
        await self.page.click(f".game-tile[data-game={game}]")
        for field, value in choices.items():
            await self.choose(field, value)
        if await self.page.locator("dialog [data-field=hands]").count():
            await self.choose("hands", 4)
            for _ in range(abs(hands - 4)):
                await self.press("more" if hands > 4 else "fewer", "create")
        await self.press("create", "create")
        return await self.page.get_attribute("[data-room]", "data-room")

    async def join(self, code):
        await self.open(f"/r/{code}")
        await self.press("sit", "invitation")
        await self.page.wait_for_selector("[data-room]")

    async def start_with_bots(self):
        await self.press("fill")
        await self.press("confirm", "confirm")
        await self.page.wait_for_selector("[data-phase]:not([data-phase=waiting])")

    async def turn(self):
        """Wait for this seat's next decision, and name it. None once the hand is over."""
        ask = await (await self.page.wait_for_function(_TURN_OR_END)).json_value()
        return None if ask == "over" else ask

    async def move(self, ask, after_hint=None):
        """Press the hint button, then each control that it marks, until this decision is made."""
        control = "[data-act=hint]"
        for _ in range(_MOST_CLICKS_A_MOVE):
            try:
                await self.page.locator(control).first.click(timeout=_CLICK_MS)
            except ControlGone:
                # Another seat's stronger claim may take the decision away.
                if await self.page.evaluate(_ASK) != ask:
                    return
                continue
            control = await (await self.page.wait_for_function(_NEXT_CONTROL, arg=ask)).json_value()
            if control == "none":
                return
            if after_hint:
                await after_hint()
                after_hint = None
        raise AssertionError(f"Clicking {control} does not lead to a move")

    async def play_hand(self, each_turn=None, after_hint=None, most_moves=300):
        """Play to the end of the hand, awaiting `each_turn()` before each decision. Returns how many there were."""
        for made in range(most_moves):
            if (ask := await self.turn()) is None:
                return made
            if each_turn:
                await each_turn()
            await self.move(ask, after_hint)
        raise AssertionError(f"The hand is not over after {most_moves} moves")

    async def prepare(self):
        """From now on, pages show each frame at once and take no two clicks for a double tap."""
        if not self._prepared:
            self._prepared = True
            await self._on_every_page(_UNHURRIED_TAPS)
            await self._on_every_page(_SET_SPEED.format("instant"))

    async def _on_every_page(self, script):
        script = f"if (location.protocol.startsWith('http')) {{ {script} }}"
        await self.page.context.add_init_script(script)
        await self.page.evaluate(script)

    def _on_console(self, message):
        if message.type != "error":
            return
        for status, allowed in self._expected_refusals.items():
            if allowed and f"status of {status}" in message.text:
                self._expected_refusals[status] -= 1
                return
        self.errors.append(f"{message.text} ({message.location['url']})")

    def _on_socket(self, socket):
        inflater = Inflater()

        def received(data):
            self.frames.append(json.loads(data if isinstance(data, str) else inflater.inflated(data)))

        socket.on("framereceived", received)
        socket.on("framesent", lambda text: self.sent.append(json.loads(text)))
