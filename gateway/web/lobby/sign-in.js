/** Becoming a player: by a new name, by the recovery code of an old one, or through another site. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { wayButtons } from "../entry/ways.js";
import { codeIsUnsaved, showRecoveryCode } from "./recovery.js";

/** Ask the visitor to sign in, unless they have. @returns {Promise<boolean>} */
export function signedIn() {
  return session.me ? Promise.resolve(true) : showSignIn(false);
}

/** @param {boolean} returning the visitor is likely to have an account @returns {Promise<boolean>} */
export function showSignIn(returning) {
  return new Promise((resolve) => {
    let recovering = returning || !session.info.open_signup;
    let busy = false;
    let problem = "";
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      if (busy) return;
      const entered = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("entered")).trim();
      busy = true;
      dialog.redraw();
      try {
        await (recovering ? recover(entered) : signUp(entered));
        dialog.close();
        if (codeIsUnsaved()) showRecoveryCode();
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        if (error.code === "signup_closed") {
          await session.refreshSite();
          recovering = true;
        }
        [busy, problem] = [false, error.message];
        dialog.redraw();
      }
    };
    const swap = () => {
      [recovering, problem] = [!recovering, ""];
      dialog.redraw();
    };
    const other = () =>
      recovering ? tr("我是新玩家", "I am new here") : tr("已有账号？用恢复码登录", "Sign in with a recovery code");
    const draw = () => ({
      title: heading(recovering),
      body: h(
        "form.stack.centred",
        { id: "sign-in", onsubmit },
        otherWays(recovering),
        field(recovering),
        problem && h("p.problem", { role: "alert" }, problem),
        recovering &&
          h(
            "p.note",
            null,
            tr(
              "保存过恢复码图片？扫图上的二维码也能登录。",
              "If you saved the code as a picture, scanning its QR code signs you in too.",
            ),
          ),
        session.me && switchNote(session.me.name),
        !session.me &&
          session.info.open_signup &&
          h("button.link", { type: "button", "data-act": "swap", onclick: swap }, other()),
        !session.info.open_signup && !wayButtons().length && closedNote(),
      ),
      footer: h("button.button.primary", { form: "sign-in", "data-act": "enter", disabled: busy }, tr("进入", "Enter")),
    });
    const dialog = openDialog("sign-in", draw, { address: "sign-in", onClose: () => resolve(session.me !== null) });
  });
}

/** @param {boolean} recovering */
function heading(recovering) {
  if (wayButtons().length) return tr("登录", "Sign in");
  return recovering ? tr("用恢复码登录", "Sign in") : tr("取个名字就能玩", "Pick a name to play");
}

/** @param {boolean} recovering */
function otherWays(recovering) {
  const ways = wayButtons();
  const or = recovering
    ? tr("或用恢复码登录", "Or use a recovery code")
    : tr("或取个名字就能玩", "Or pick a name to play");
  return ways.length > 0 && [h("div.row.centred", null, ways), h("p.note", null, or)];
}

/** @param {boolean} recovering */
function field(recovering) {
  const label = recovering ? tr("恢复码", "Recovery code") : tr("你的昵称", "Your name");
  // A phone's keyboard would cover the other ways in.
  const autofocus = !wayButtons().length;
  const plain = { required: true, autofocus, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input.input", { key: recovering, name: "entered", placeholder: label, "aria-label": label, ...plain });
}

/** @param {string} name */
function switchNote(name) {
  const warning = tr(
    `这会退出“${name}”，回到它需要它自己的恢复码。`,
    `This signs ${name} out. Switching back takes that account's own recovery code.`,
  );
  return h("p.note", null, warning);
}

function closedNote() {
  const closed = tr("这里不开放注册，账号请向运营方索取。", "Sign-up is closed here. Ask the operator for an account.");
  const { operator_contact, wechat } = session.info;
  const inside = wechat.inside && tr("在微信里打开这个链接就能登录。", "Open this link in WeChat to sign in. ");
  const whom = operator_contact || tr("邀请你的人知道怎么联系。", "Whoever invited you knows how to reach them.");
  return h("p.note", null, inside, closed, " ", whom);
}

/** @param {string} name */
async function signUp(name) {
  const { token, recovery_code } = await post("/players", { name });
  await session.signIn({ token, recoveryCode: recovery_code });
}

/** Throws `Refused`. @param {string} recoveryCode */
export async function recover(recoveryCode) {
  const { token } = await post("/players/recover", { recovery_code: recoveryCode });
  await session.signIn({ token, recoveryCode: recoveryCode.normalize("NFKC").toUpperCase(), saved: true });
}
