/** Named tokens, so that each operator has one of their own. */

import { copy } from "../../app/links.js";
import { openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { load } from "../loading.js";
import { actButton, once, panel, particulars, sheet, tag } from "../parts.js";
import { session } from "../session.js";
import { whenSettledLater } from "../unsettled.js";
import { moment } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @typedef {{name: string, read_only: boolean, created_at: number}} Token */

/** @param {boolean} readOnly */
const accessName = (readOnly) => (readOnly ? tr("只读", "Read-only") : tr("完全权限", "Full access"));

whenSettledLater("/admin/tokens", ({ token }) => void showToken(token));

export function accessPage() {
  const loaded = load("tokens", "/admin/tokens", 3000);
  const manages = session.operator?.manages_tokens;
  /** @type {Column<Token>[]} */
  const columns = [
    [tr("名字", "Name"), (token) => h("bdi", null, token.name), "grow"],
    [tr("权限", "Access"), (token) => tag(accessName(token.read_only), token.read_only ? "plain" : "notice")],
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
        [tr("权限", "Access"), accessName(!session.mayAct)],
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
  ];
}

function add() {
  const choices = [true, false].map((value) => ({ value, label: accessName(value) }));
  ask("add-token", {
    title: tr("新建令牌", "New token"),
    says: tr(
      "只读令牌能看到一切，但不能改动。完全权限能做管理令牌以外的一切。",
      "A read-only token sees everything and changes nothing. A full one does all but manage tokens.",
    ),
    fields: [
      { name: "name", label: tr("名字", "Name"), input: { required: true, maxlength: 24 } },
      { name: "read_only", label: tr("权限", "Access"), choices },
    ],
    yes: tr("新建", "Create"),
    path: "/admin/tokens",
    done: ({ token }) => void showToken(token),
  });
}

/** @param {string} token */
function showToken(token) {
  const warning = tr("它只显示这一次，请现在保存。", "It is shown only this once, so keep it now.");
  openDialog("new-token", () => ({
    title: tr("新令牌", "The new token"),
    body: h("div.stack", null, h("p.code.caution.is-notice", null, token), h("p", null, warning)),
    footer: h("button.button.primary", { onclick: () => copy(token) }, tr("复制", "Copy")),
  }));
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
