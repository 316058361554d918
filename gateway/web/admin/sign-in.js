/** The sign-in screen. */

import { redraw } from "../app/screen.js";
import { Refused } from "../core/api.js";
import { h } from "../core/dom.js";
import { language, setLanguage, tr } from "../core/i18n.js";
import { session } from "./session.js";

let problem = "";
let busy = false;

/** @param {string} token */
export async function signIn(token) {
  const wrong = tr("令牌不正确，或已被吊销", "That token is wrong, or has been revoked");
  [busy, problem] = [true, ""];
  try {
    // No header can carry anything else.
    if (/^[ -~]+$/.test(token)) await session.signIn(token);
    else problem = wrong;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    problem = error.code === "unauthorized" ? wrong : error.message;
  }
  busy = false;
  redraw();
}

export function languageButton() {
  const onclick = () => {
    setLanguage(language() === "zh" ? "en" : "zh");
    redraw();
  };
  return h("button.button.small", { key: "language", "data-act": "language", onclick }, tr("English", "中文"));
}

export function logo() {
  return h(
    "div.logo",
    null,
    h("span.seal", null, "牌"),
    h("span", null, h("b", null, tr("牌桌", "Paizhuo")), h("small", null, tr("运营控制台", "Operations"))),
  );
}

export function signInScreen() {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(String(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)).get("token")).trim());
    redraw();
  };
  const field = { type: "password", name: "token", required: true, autofocus: true, autocomplete: "current-password" };
  const where = tr(
    ["管理员令牌在数据目录的 ", " 文件里，", " 启动时会显示它的位置。也可以用管理员发给你的令牌。"].join("\n"),
    ["The admin token is in the data folder's ", " file; ", " says where as it starts. A named token works too."].join(
      "\n",
    ),
  ).split("\n");
  return h(
    "main.console.gate",
    { key: "gate" },
    h(
      "form.stack",
      { onsubmit },
      logo(),
      h("label.stack", null, h("span.field-label", null, tr("令牌", "Token")), h("input.input", field)),
      problem && h("p.problem", { role: "alert" }, problem),
      h("button.button.primary", { "data-act": "sign-in", disabled: busy }, tr("登录", "Sign in")),
      h("p.note", null, where[0], h("code", null, "admin-token"), where[1], h("code", null, "paizhuo up"), where[2]),
    ),
    languageButton(),
  );
}
