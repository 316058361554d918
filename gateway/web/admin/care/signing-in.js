/** A player's ways in: a link, an external id, and their tokens. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask, reasonField } from "../ask.js";
import { actButton } from "../parts.js";
import { showSecret } from "../secret.js";
import { session } from "../session.js";
import { whenSettledLater } from "../unsettled.js";
import { counted, dayAndTime, lengthOfTime } from "../words.js";

/** @import {Player} from "../types.js" */

whenSettledLater("/admin/players/*/sign-in-link", showLink);

/** @param {Player} player */
export const signInButtons = (player) => [
  !player.banned && actButton("sign-in-link", tr("登录链接…", "Sign-in link…"), () => makeLink(player)),
  actButton("external-id", tr("绑定外部 ID…", "Attach an external id…"), () => attach(player)),
  actButton("revoke", tr("吊销令牌…", "Revoke tokens…"), () => revoke(player)),
];

/** @param {Player} player */
function makeLink({ id, name }) {
  const choices = [3600, 86400, 7 * 86400].map((value) => ({ value, label: lengthOfTime(value) }));
  ask("sign-in-link", {
    title: tr("生成登录链接", "Make a sign-in link"),
    says: [
      tr("第一个打开链接的人会登录为 ", "Whoever opens it first is signed in as "),
      h("bdi", null, name),
      tr("，并能使用其房卡。请先确认对方的身份。", ", with their cards. Be sure who is asking."),
    ],
    fields: [{ name: "expires_s", label: tr("有效期", "Valid for"), choices, initial: 86400 }, reasonField()],
    yes: tr("生成", "Make it"),
    path: `/admin/players/${id}/sign-in-link`,
    done: showLink,
  });
}

/** @param {{url: string, expires_at: number}} link @returns {undefined} */
function showLink({ url, expires_at }) {
  const until = `${dayAndTime(expires_at).join(" ").slice(0, -3)} (${session.timeZone})`;
  const terms = tr(
    `只能用一次，${until} 前有效。请不要自己打开。`,
    `It works once, until ${until}. Do not open it yourself.`,
  );
  showSecret("new-link", tr("登录链接", "The sign-in link"), url, terms);
}

/** @param {Player} player */
function attach({ id, name, external_id }) {
  const old = external_id !== null && [
    tr("它会取代 ", " It takes the place of "),
    h("bdi.code", null, external_id),
    tr("。", "."),
  ];
  ask("external-id", {
    title: tr("绑定外部 ID", "Attach an external id"),
    says: [
      tr("你的网站上有这个 ID 的用户，以后会登录为 ", "The user with this id on your own site then signs in as "),
      h("bdi", null, name),
      tr("。", "."),
      old,
    ],
    fields: [
      { name: "external_id", label: tr("外部 ID", "Id"), input: { required: true, maxlength: 200 } },
      reasonField(),
    ],
    yes: tr("绑定", "Attach"),
    path: `/admin/players/${id}/external-id`,
    done: () => tr("已绑定", "Attached"),
  });
}

/** @param {Player} player */
function revoke({ id, name }) {
  const effect = tr(
    " 会在所有设备上退出，未用的登录链接作废。之后可以用恢复码、微信、新链接或你自己的登录系统回来。",
    " is signed out on every device, and unused links are void. They can return with the recovery code, WeChat, a new link or your own sign-in.",
  );
  ask("revoke", {
    title: tr("吊销全部令牌", "Revoke every token"),
    says: [h("bdi", null, name), effect],
    fields: [reasonField()],
    yes: tr("吊销", "Revoke"),
    danger: true,
    path: `/admin/players/${id}/tokens/revoke`,
    done: ({ revoked }) => tr("已吊销 ", "Revoked ") + counted(revoked, "个令牌", "token"),
  });
}
