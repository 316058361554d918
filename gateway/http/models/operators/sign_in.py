"""Getting a player in from the operator's side."""

import re
from typing import Annotated

from engine.words import Text
from gateway.http.models.answers import Answer, Time
from gateway.http.models.inputs import Input, Rule, line, must, whole_number
from gateway.http.models.operators.actions import ActionReason

_PLACE = re.compile(r"/(?:[rcs]/[A-Za-z0-9]{1,64})?")
_WEEK_S = 7 * 86400

ExternalId = Annotated[str, line("外部编号", 200)]
Nickname = Annotated[str, Rule("昵称", Text("必须是文字", "must be text"), code="bad_name")]
_Next = Annotated[
    str,
    Rule(
        "返回页面",
        Text("必须是本站的大厅或一个邀请", "must be / or an invitation's path, such as /r/123456"),
        (must(_PLACE.fullmatch),),
        is_blank=lambda text: text == "",
    ),
]
_Lifetime = Annotated[int, whole_number("有效秒数", 1, _WEEK_S)]


class SiteSignIn(Input):
    external_id: ExternalId
    name: Nickname = ""
    """For a new player. It is cleaned, and never refused."""
    next: _Next = "/"
    """Where the link leads: the `next` that the visitor came to your site with."""
    expires_s: _Lifetime = 300


class LinkWish(ActionReason):
    next: _Next = "/"
    expires_s: _Lifetime = 86400


class NewExternalId(ActionReason):
    external_id: ExternalId


class SignInLink(Answer):
    id: str
    """The player's."""
    url: str
    path: str
    """`url` without the site's address."""
    expires_at: Time


class AttachedId(Answer):
    external_id: str
