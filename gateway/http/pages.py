"""The pages and files of the web client and the dashboard, invitations' QR codes, and the operator's voices."""

import gzip
import logging
import posixpath
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import orjson
import segno
from aiohttp import web

from cluster.settings import Settings, SettingsError
from cluster.web_addresses import sub_path_warning
from engine.registry import GAMES
from engine.words import Refusal
from gateway.http.compression import accepts_gzip
from gateway.http.context import computed, pay
from gateway.http.models.rooms import QrCodeQuery
from gateway.http.players.wechat import RETURN_PATH
from gateway.http.routing import SLOW
from gateway.rulebook.book import book_of
from gateway.wechat import SDK_URL

log = logging.getLogger(__name__)

WEB = Path(__file__).parents[1] / "web"

_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".png": "image/png"}
_CLIP_TYPES = {".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".wav": "audio/wav"}
_FILE_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}
# These obey the policy of the page that loads them. A copy of it with each would add a fifth to the first load.
_NEVER_DOCUMENTS = ("text/javascript", "text/css")
_VOICES = ("mandarin", "dialect")
_TABLE_MODULE = re.compile(r"games/[^/]+\.js")
_STATIC_IMPORT = re.compile(r'^(?:import|export)\s(?:[^;"]*\sfrom\s)?"(\.[^"]+)";', re.MULTILINE)
_HOST = re.compile(r"[A-Za-z0-9.-]+(:[0-9]+)?")

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
PageEditor = Callable[[web.Request, str], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class _Asset:
    body: bytes
    gzipped: bytes
    content_type: str
    etag: str

    @classmethod
    def of(cls, body: bytes, content_type: str) -> "_Asset":
        return cls(body, gzip.compress(body, mtime=0), content_type, sha256(body).hexdigest()[:24])


def add_pages(app: web.Application, settings: Settings, finish_page: PageEditor | None = None) -> None:
    """Raises `SettingsError` if `settings.voices` is not a folder of voices."""
    if warning := sub_path_warning(settings.public_url):
        log.warning("%s", warning)
    folder = WEB
    files = _static_files(folder)
    clips = _clips(settings.voices)
    tables = [Path(name).stem for name in files if _TABLE_MODULE.fullmatch(name)]
    site = orjson.dumps({"tables": tables, "clips": list(clips), "release": _release(folder)})
    site_file = _Asset.of(site, "application/json")

    def serving(find: Callable[[web.Request], _Asset]) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            asset = find(request)
            inert = asset.content_type in _NEVER_DOCUMENTS
            return _answer(request, asset, _FILE_HEADERS if inert else _safety_headers(settings, request))

        return handle

    def static(request: web.Request) -> _Asset:
        if (path := files.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        return _read(path, _FILE_TYPES[path.suffix])

    async def clip(request: web.Request) -> web.FileResponse:
        if (path := clips.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        content_type = _CLIP_TYPES[path.suffix.lower()]
        return web.FileResponse(path, headers={**_safety_headers(settings, request), "Content-Type": content_type})

    async def qr_code(request: web.Request) -> web.Response:
        await pay(request, SLOW)
        asset = await computed(request, lambda: _invitation_qr(request))
        return _answer(request, asset, _safety_headers(settings, request))

    async def client(request: web.Request) -> web.Response:
        page = _client_page(folder) if finish_page is None else await finish_page(request, _client_page(folder))
        return _answer(request, _page_asset(page), _safety_headers(settings, request))

    for route in ("/", "/r/{code}", "/c/{club_id}", "/s/{share_code}", RETURN_PATH):
        app.router.add_get(route, client)
    for route in ("/admin", "/admin/"):
        app.router.add_get(route, serving(lambda _: _read(folder / "admin" / "index.html", "text/html")))
    for route in ("/r/{code:[0-9]{6}}/qr.svg", "/c/{club_id:[0-9]{7}}/qr.svg"):
        app.router.add_get(route, qr_code)
    app.router.add_get("/rulebooks/{id}.json", serving(lambda request: _rulebook(request.match_info["id"])))
    app.router.add_get("/site.json", serving(lambda _: site_file))
    app.router.add_get("/static/{name:.+}", serving(static))
    app.router.add_get("/voices/{name:.+}", clip)


def _safety_headers(settings: Settings, request: web.Request) -> dict[str, str]:
    # Nothing of another site's runs beside a player's token, but WeChat's script in WeChat's own browser.
    in_wechat = settings.wechat_app_id and "MicroMessenger" in request.headers.get("User-Agent", "")
    scripts = f"'self' {SDK_URL}" if in_wechat else "'self'"
    # Before 15.4, Safari does not count a site's own sockets as 'self'.
    hosts = dict.fromkeys((request.host, request.headers.get("X-Forwarded-Host", "")))
    sockets = "".join(f" ws://{host} wss://{host}" for host in hosts if _HOST.fullmatch(host))
    return {
        "Content-Security-Policy": (
            f"default-src 'none'; script-src {scripts}; style-src 'self'; connect-src 'self'{sockets}; "
            # WeChat saves a picture that the page has drawn only from a data: address.
            "img-src 'self' data:; media-src 'self' blob:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
        ),
        "Referrer-Policy": "no-referrer",
        **_FILE_HEADERS,
    }


def _answer(request: web.Request, asset: _Asset, safety: dict[str, str]) -> web.Response:
    headers = {**safety, "ETag": f'W/"{asset.etag}"', "Vary": "Accept-Encoding"}
    if any(tag.value == asset.etag for tag in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    body = asset.body
    if accepts_gzip(request):
        body, headers["Content-Encoding"] = asset.gzipped, "gzip"
    charset = "utf-8" if asset.content_type.startswith("text/") else None
    return web.Response(body=body, content_type=asset.content_type, charset=charset, headers=headers)


@cache
def _static_files(folder: Path) -> dict[str, Path]:
    """Only names listed here are served, so no request can name a file elsewhere."""
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix in _FILE_TYPES)
    return {path.relative_to(folder).as_posix(): path for path in paths}


@cache
def _read(path: Path, content_type: str) -> _Asset:
    return _Asset.of(path.read_bytes(), content_type)


@cache
def _release(folder: Path) -> str:
    """Names what the players' browsers run. It is the same on every gateway that serves the same client."""
    digest = sha256((folder / "index.html").read_bytes())
    for name, path in _static_files(folder).items():
        if not name.startswith("admin/"):
            digest.update(name.encode() + sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]


def _first_modules(folder: Path) -> list[str]:
    """What the lobby imports, the games' tables included. A module that only `import()` names is left out."""
    files = _static_files(folder)
    found = ["main.js", *filter(_TABLE_MODULE.fullmatch, files)]
    for name in found:
        for relative in _STATIC_IMPORT.findall(files[name].read_text(encoding="utf-8")):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            if imported in files and imported not in found:
                found.append(imported)
    return found


@cache
def _client_page(folder: Path) -> str:
    """The page names its modules, so that a browser need not discover them one round trip at a time."""
    links = "".join(f'<link rel="modulepreload" href="/static/{name}">' for name in _first_modules(folder))
    release = f'<meta name="release" content="{_release(folder)}">'
    page = (folder / "index.html").read_text(encoding="utf-8")
    return page.replace("</head>", f"{release}{links}</head>")


@lru_cache(maxsize=16)
def _page_asset(page: str) -> _Asset:
    return _Asset.of(page.encode(errors="replace"), "text/html")


@cache
def _rulebook(game_id: str) -> _Asset:
    if game_id not in GAMES:
        raise web.HTTPNotFound
    return _Asset.of(orjson.dumps(book_of(GAMES[game_id])), "application/json")


def _invitation_qr(request: web.Request) -> _Asset:
    """Behind a proxy only the browser knows the public address, so it sends that as `origin`."""
    try:
        origin = QrCodeQuery.parse({"origin": request.query.get("origin", f"{request.scheme}://{request.host}")}).origin
    except Refusal as refusal:
        raise web.HTTPBadRequest(text=refusal.text.en) from None
    drawing = BytesIO()
    link = origin + request.path.removesuffix("/qr.svg")
    segno.make_qr(link, error="m").save(drawing, kind="svg", omitsize=True, light="#fff")
    return _Asset.of(drawing.getvalue(), "image/svg+xml")


def _clips(folder: Path | None) -> dict[str, Path]:
    """`dialect/GAME/CALL` and the like, each with its file."""
    if folder is None:
        return {}
    clips = {
        path.relative_to(folder).with_suffix("").as_posix(): path
        for voice in _VOICES
        for path in sorted(folder.glob(f"{voice}/*/*"))
        if path.suffix.lower() in _CLIP_TYPES and not path.name.startswith(".") and path.is_file()
    }
    if not clips:
        raise SettingsError(
            f"Setting voices: {folder} has no clips. They are named dialect/GAME/CALL.mp3 (or .m4a, .wav)"
        )
    return clips
