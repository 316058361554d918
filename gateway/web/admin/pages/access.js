/** Named tokens, so that each operator has one of their own, and what a back office needs. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { load } from "../loading.js";
import { actButton, once, panel, particulars, sheet, tag } from "../parts.js";
import { showSecret } from "../secret.js";
import { session } from "../session.js";
import { whenSettledLater } from "../unsettled.js";
import { accessName, moment } from "../words.js";
import { feedPanel, webhooksPanel } from "./webhooks.js";

/** @import {Column} from "../parts.js" */
/** @typedef {{name: string, read_only: boolean, scope: string | null, created_at: number}} Token */

whenSettledLater("/admin/tokens", showToken);

export function accessPage() {
  const loaded = load("tokens", "/admin/tokens", 3000);
  const manages = session.operator?.manages_tokens;
  /** @type {Column<Token>[]} */
  const columns = [
    [tr("名字", "Name"), (token) => h("bdi", null, token.name), "grow"],
    [tr("权限", "Access"), (token) => tag(accessName(token), token.read_only ? "plain" : "notice")],
    [tr("创建于", "Created"), (token) => moment(token.created_at), "num wide"],
    ["", (token) => manages && actButton("revoke-token", tr("吊销…", "Revoke…"), () => revoke(token)), "num"],
  ];
  const tools = manages && actButton("add-token", tr("新建令牌…", "New token…"), add, { class: "primary" });
  const leave = h(
    "button.button.small",
    { "data-act": "sign-out", onclick: () => session.signOut() },
    tr("退出", "Sign out"),
  );
  const none = tr(
    "还没有。给每位同事发一个，操作记录里就能看到是谁做的。",
    "None yet. Give each colleague one, and the audit log will say who did what.",
  );
  return [
    panel(
      "me",
      { title: tr("当前登录", "You"), tools: leave },
      particulars([
        [tr("名字", "Name"), h("bdi", null, session.operator?.name)],
        [tr("权限", "Access"), accessName({ read_only: !session.mayAct })],
        [
          tr("管理令牌", "Manages tokens"),
          manages ? tr("可以", "Yes") : tr("只有管理员令牌可以", "Only the admin token does"),
        ],
      ]),
    ),
    panel(
      "tokens",
      { title: tr("具名令牌", "Named tokens"), tools, stale: loaded.stale },
      once(loaded, ({ tokens }) => sheet(columns, tokens, none)),
    ),
    webhooksPanel(),
    feedPanel(),
  ];
}

function add() {
  /** @type {Record<string, {read_only: boolean, scope?: string}>} */
  const kinds = {
    read: { read_only: true },
    full: { read_only: false },
    sign_in: { read_only: false, scope: "sign_in" },
  };
  const choices = Object.entries(kinds).map(([value, kind]) => ({ value, label: accessName(kind) }));
  ask("add-token", {
    title: tr("新建令牌", "New token"),
    says: tr(
      "只读令牌能看到一切，但不能改动。完全权限能做管理令牌和回调以外的一切。登录令牌给你自己的网站用，只能让玩家登录。",
      "A read-only token sees everything and changes nothing. A full one does all but manage tokens and webhooks. A sign-in token is for your own site, and only signs players in.",
    ),
    fields: [
      { name: "name", label: tr("名字", "Name"), input: { required: true, maxlength: 24 } },
      { name: "access", label: tr("权限", "Access"), choices },
    ],
    body: ({ name, access }) => ({ name, ...kinds[access] }),
    yes: tr("新建", "Create"),
    path: "/admin/tokens",
    done: showToken,
  });
}

/** @param {{token: string, scope: string | null}} made @returns {undefined} */
function showToken({ token, scope }) {
  const route = `POST ${location.origin}/api/v1/admin/sign-in`;
  const use = tr(
    `你的服务器用它调用 ${route}。它能登录任何有外部 ID 的玩家，不要放进网页。`,
    `Your server sends it to ${route}. It can sign in any player with an external id, so keep it out of web pages.`,
  );
  showSecret("new-token", tr("新令牌", "The new token"), token, scope ? use : undefined);
}

/** @param {Token} token */
function revoke({ name }) {
  ask("revoke-token", {
    title: tr("吊销令牌", "Revoke the token"),
    says: [
      h("bdi", null, name),
      tr(" 会马上失效，用它打开的控制台会退出。", " stops working at once, and a dashboard opened with it signs out."),
    ],
    body: () => ({ name }),
    yes: tr("吊销", "Revoke"),
    danger: true,
    path: "/admin/tokens/revoke",
    done: () => tr("已吊销", "Revoked"),
  });
}
