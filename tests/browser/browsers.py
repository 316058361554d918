"""Starts Debian's Chromium, Firefox and WebKit. None of them can reach anything but the loopback."""

import asyncio
import json
import os
import shutil
import signal
import socket
from contextlib import asynccontextmanager, contextmanager, suppress

import aiohttp
from playwright.async_api import async_playwright

from tests.browser.player import LAN_HOST
from tests.browser.webdriver import BidiSession, ClassicSession
from tests.support.real_cluster import recorded_contacts, recording_contacts

_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--use-fake-device-for-media-stream",
    # As on a phone, a page is silent until it has been touched.
    "--autoplay-policy=document-user-activation-required",
    # No other name resolves, so the browser cannot leave this machine.
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_START_S = 120


@asynccontextmanager
async def chromium(microphone="allow"):
    """Gives Playwright's browser."""
    # The headless shell opens a page in half the time that the whole browser takes.
    program = _program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    flags = [*_CHROMIUM_FLAGS, f"--use-fake-ui-for-media-stream={microphone}"]
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        await browser.close()


@asynccontextmanager
async def firefox(folder):
    """Gives a WebDriver session."""
    with _confined(folder) as (proxy_port, recorder):
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": proxy_port,
            "network.proxy.socks5_remote_dns": True,
            "network.proxy.allow_bypass": False,
            "network.proxy.failover_direct": False,
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "intl.accept_languages": "zh-CN",
            "ui.prefersReducedMotion": 1,
        }
        (profile := folder / "profile").mkdir()
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
        (profile / "user.js").write_text("".join(lines))
        port = _free_port()
        command = [*recorder, _program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
        async with _running([*command, f"--remote-debugging-port={port}"], folder), aiohttp.ClientSession() as http:
            yield await _once_listening(lambda: BidiSession.start(http, port))


@asynccontextmanager
async def webkit(folder):
    """Gives a WebDriver session in WebKitGTK's own small browser, which has a screen of its own."""
    (gtk := folder / ".config" / "gtk-3.0").mkdir(parents=True)
    (gtk / "settings.ini").write_text("[Settings]\ngtk-enable-animations=0\n")
    # The toolbar would keep the window wider than a phone.
    (gtk / "gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0; font-size: 6px; }")
    with _confined(folder) as (proxy_port, recorder):
        port, proxy = _free_port(), f"127.0.0.1:{proxy_port}"
        command = [_program("xvfb-run"), "--auto-servernum", "--server-args=-screen 0 1400x1100x24 -nolisten tcp"]
        command += [*recorder, _program("WebKitWebDriver"), f"--port={port}"]
        capabilities = {
            "webkitgtk:browserOptions": {"args": ["--automation"]},
            "proxy": {"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]},
        }
        running = _running(command, folder, WEBKIT_DISABLE_COMPOSITING_MODE="1", LANGUAGE="zh_CN")
        async with running, aiohttp.ClientSession() as http:
            session = await _once_listening(lambda: ClassicSession.start(http, port, capabilities))
            yield session
            await session.end()


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"This test needs {names[0]} on PATH. `make tools` installs it, or names its package"
    return found


@contextmanager
def _confined(folder):
    """Gives the port of a proxy that refuses all, and a command's prefix. Then checks what that command contacted."""
    log = folder / "contacts.log"
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        yield dead_end.getsockname()[1], recording_contacts(log)
    contacts = {(host, port) for _, host, port in recorded_contacts(log) if host != "-"}
    assert {host for host, _ in contacts} - {"::1"} == {"127.0.0.1"}
    assert 53 not in {port for _, port in contacts}


@asynccontextmanager
async def _running(command, folder, **environment):
    """With `folder` as its home, and none of the desktop's services."""
    environment |= {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}
    environment |= dict.fromkeys(["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], "disabled:")
    with (folder / "output.log").open("w") as output:
        process = await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            await process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


async def _once_listening(connect):
    async with asyncio.timeout(_START_S):
        while True:
            with suppress(aiohttp.ClientConnectorError, aiohttp.WSServerHandshakeError):
                return await connect()
            await asyncio.sleep(0.05)
