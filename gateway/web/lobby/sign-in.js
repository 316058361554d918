/** Becoming a player: by a new name, or by the recovery code of an old one. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";

/** Ask the visitor to sign in, unless they have. @returns {Promise<boolean>} */
export function signedIn() {
  if (session.me) return Promise.resolve(true);
  return new Promise((resolve) => {
    let recovering = !session.info.open_signup;
    let busy = false;
    let problem = "";
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      const entered = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("entered")).trim();
      busy = true;
      dialog.redraw();
      try {
        await (recovering ? recover(entered) : signUp(entered));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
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
      title: recovering ? tr("用恢复码登录", "Sign in") : tr("取个名字就能玩", "Pick a name to play"),
      body: h(
        "form.stack.centred",
        { id: "sign-in", onsubmit },
        field(recovering),
        problem && h("p.problem", { role: "alert" }, problem),
        session.info.open_signup
          ? h("button.link", { type: "button", "data-act": "swap", onclick: swap }, other())
          : closedNote(),
      ),
      footer: h("button.button.primary", { form: "sign-in", "data-act": "enter", disabled: busy }, tr("进入", "Enter")),
    });
    const dialog = openDialog("sign-in", draw, { onClose: () => resolve(session.me !== null) });
  });
}

/** @param {boolean} recovering */
function field(recovering) {
  const label = recovering ? tr("恢复码", "Recovery code") : tr("你的昵称", "Your name");
  const plain = { required: true, autofocus: true, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("input.input", { key: recovering, name: "entered", placeholder: label, "aria-label": label, ...plain });
}

function closedNote() {
  const closed = tr("这里不开放注册，账号请向运营方索取。", "Sign-up is closed here. Ask the operator for an account.");
  return h("p.note", null, closed, " ", session.info.operator_contact);
}

/** @param {string} name */
async function signUp(name) {
  const { token, recovery_code } = await post("/players", { name });
  await session.signIn({ token, recoveryCode: recovery_code });
}

/** @param {string} recoveryCode */
async function recover(recoveryCode) {
  const { token } = await post("/players/recover", { recovery_code: recoveryCode });
  await session.signIn({ token, recoveryCode });
}
