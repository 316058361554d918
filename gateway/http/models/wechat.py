"""Signing in through WeChat, and its share cards."""

from typing import Annotated

from gateway.http.models.accounts import SignedIn
from gateway.http.models.answers import Answer
from gateway.http.models.inputs import Input, line, switch, web_address
from gateway.http.models.rooms import QrCodeQuery


class WeChatStart(Input):
    inside: Annotated[bool, switch("微信内打开")]
    """True in WeChat's own browser. False gives QR login."""
    link: Annotated[bool, switch("绑定")] = False
    """Link WeChat to the player whose token comes with this request and with the finish."""
    origin: Annotated[str | None, QrCodeQuery.rules()["origin"]] = None
    """The site's address as the browser knows it."""


class WeChatStarted(Answer):
    url: str
    """Send the browser there. It comes back to `/wechat?code=…&state=…`, without `code` if the person said no."""
    state: str
    proof: str
    """Keep it in the browser, for the finish."""


class WeChatFinish(Input):
    code: Annotated[str, line("微信授权码", 200)]
    state: Annotated[str, line("登录状态", 128)]
    proof: Annotated[str, line("登录凭据", 100)]
    link: Annotated[bool, switch("绑定")] = False
    """As at the start."""


class WeChatFinished(SignedIn):
    created: bool
    """The player is new."""


class SignatureQuery(Input):
    url: Annotated[str, web_address("页面网址")]
    """The page's address, up to the #."""


class Signature(Answer):
    app_id: str
    timestamp: int
    nonce: str
    signature: str
    sdk_url: str
