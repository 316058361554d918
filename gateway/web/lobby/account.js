/** The player's name, ways of signing in, devices, data and room cards. */

import { currentRoom } from "../app/connection.js";
import { copy } from "../app/links.js";
import { showPaged } from "../app/paged.js";
import { session } from "../app/session.js";
import { get, post } from "../core/api.js";
import { closeDialogs, confirmed, onDemand, openDialog, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { dateTime, text, tr } from "../core/i18n.js";
import { facts, mark, points } from "../core/widgets.js";
import { goToWeChat, wechatWorksHere } from "../entry/ways.js";
import { section } from "../table/summary.js";
import { mutedInWords } from "../talk/chat.js";
import { CheckedCode, codeIsUnsaved, showRecoveryCode } from "./recovery.js";
import { freeInWords, isClosed, rateOf } from "./site.js";
import { roomCards } from "./terms.js";

/** @typedef {{id: string, created_at: number, current: boolean}} Token */
/** @typedef {{at: number, kind: string, amount: number, room: string | null, reason: string | null, by?: {name: string} | null}} Entry */

/** @param {string} act @param {string} label @param {(() => void) | null} onclick */
const smallButton = (act, label, onclick) => h("button.button.small", { "data-act": act, onclick }, label);

export function showAccount() {
  /** @type {Token[]} */
  let tokens = [];
  const checked = new CheckedCode();
  const readTokens = async () => {
    tokens = (await orToast(get("/me/tokens")))?.tokens ?? tokens;
    dialog.redraw();
  };
  /** @param {string} [id] */
  const revoke = async (id) => {
    await orToast(post("/me/tokens/revoke", { id }));
    await readTokens();
  };
  const signOut = async () => {
    const warning = [
      session.credentials?.vouched
        ? tr("退出后，重新登录就能回到这个账号。", "You can sign in to this account again. ")
        : tr(
            "退出后只能凭恢复码找回账号和房卡。",
            "After signing out, only the recovery code brings your account back. ",
          ),
      codeIsUnsaved() && tr("你还没有保存恢复码。", "You have not saved it yet. "),
      currentRoom()?.closed === false &&
        tr("你的座位还在，同桌会等你。", "You keep your seat, and the table will wait for you."),
    ];
    if (!(await confirmed(warning, tr("退出登录", "Sign out")))) return;
    const id = tokens.find((token) => token.current)?.id;
    const revoking = id && post("/me/tokens/revoke", { id });
    closeDialogs();
    session.signOut();
    if (revoking) await orToast(revoking);
  };
  const draw = () => ({
    title: tr("我的账号", "Your account"),
    body: h("div.stack", null, nameForm(), otherWays(), recovery(checked), devices(tokens, revoke), ownData()),
    footer: h("button.button", { "data-act": "sign-out", onclick: signOut }, tr("退出登录", "Sign out")),
  });
  const dialog = openDialog("account", draw, { address: "account", onClose: () => checked.dispose() });
  checked.check();
  readTokens();
  session.readAccount();
  // An operator may have changed the name.
  session.refresh();
}

function nameForm() {
  const { account } = session;
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (!(await orToast(post("/me/name", { name: new FormData(form).get("name") })))) return session.readAccount();
    form.reset();
    toast(tr("昵称已修改", "Your name is changed"));
    await session.refresh();
  };
  const field = { name: "name", required: true, placeholder: session.me?.name, "aria-label": tr("新昵称", "New name") };
  return section(
    tr("昵称", "Name"),
    account?.name_locked
      ? [
          h("b", null, h("bdi", null, session.me?.name)),
          h("p.note", null, tr("运营方已锁定你的昵称，不能修改。", "The operator has locked your name.")),
        ]
      : h("form.inline", { onsubmit }, h("input.input", field), smallButton("rename", tr("修改", "Change"), null)),
    account?.muted_until && h("p.problem", null, mutedInWords(account.muted_until)),
    currentRoom() &&
      !account?.name_locked &&
      h("p.note", null, tr("新昵称从下一个房间起生效。", "A new name shows from your next room on.")),
    h("p.note", null, tr("玩家ID：", "Player ID: "), h("span.code", null, session.me?.id)),
  );
}

function otherWays() {
  const { account } = session;
  if (!account) return null;
  /** @param {string} way @param {import("../core/dom.js").Child} state */
  const row = (way, state) => h("li.line", { key: way }, h("span", null, way), state);
  const linked = () => mark(tr("已绑定", "Linked"), "green");
  const link = smallButton("link-wechat", tr("绑定微信", "Link WeChat"), () => goToWeChat(true));
  const rows = [
    (account.wechat || wechatWorksHere()) && row(tr("微信", "WeChat"), account.wechat ? linked() : link),
    account.external && row(session.info.site_name || tr("运营方的网站", "The operator's site"), linked()),
  ].filter(Boolean);
  return rows.length > 0 && section(tr("登录方式", "Ways to sign in"), h("ul.list.ways", null, rows));
}

function ownData() {
  const exportData = async () => (await onDemand(import("../care/export.js")))?.showExport();
  const erase = async () => (await onDemand(import("../care/erase.js")))?.showErase();
  return section(
    tr("我的数据", "Your data"),
    h(
      "div.row",
      null,
      smallButton("export", tr("导出我的数据", "Export my data"), exportData),
      smallButton("erase", tr("注销账号…", "Erase my account…"), erase),
    ),
  );
}

/** @param {CheckedCode} checked */
function recovery(checked) {
  const code = checked.current?.code;
  const renew = async () => {
    const warning = tr(
      "生成新恢复码后，旧的立即失效，保存过的图片也一样。",
      "The old recovery code will stop working, and so will any picture of it.",
    );
    if (!(await confirmed(warning))) return;
    const made = await orToast(post("/me/recovery-code"));
    if (made) session.keep({ recoveryCode: made.recovery_code, saved: false });
    // Even after a failure: the server may have replaced the code, and only its answer been lost.
    await checked.check();
  };
  const advice = session.credentials?.vouched
    ? tr("你有别的登录方式，可以不用它。", "You have another way to sign in, and can do without one.")
    : tr(
        "换手机或在第二台设备登录时要用它。请保存好，不要告诉别人。",
        "It signs you in on a new or second device. Save it and keep it secret.",
      );
  return section(
    tr("恢复码", "Recovery code"),
    h(
      "div.stack",
      null,
      checked.view(),
      h("p.note", null, advice),
      h(
        "div.row",
        null,
        code &&
          h(
            "button.button.small",
            { class: codeIsUnsaved() && "primary", "data-act": "picture", onclick: showRecoveryCode },
            tr("存为图片", "Save as a picture"),
          ),
        code && smallButton("copy", tr("复制", "Copy"), () => copy(code)),
        smallButton("renew", tr("生成新恢复码", "Make a new code"), renew),
      ),
    ),
  );
}

/** @param {Token[]} tokens @param {(id?: string) => void} revoke */
function devices(tokens, revoke) {
  /** @param {Token} token */
  const row = ({ id, created_at, current }) =>
    h(
      "li.line",
      { key: id },
      h("span", null, dateTime(created_at)),
      current
        ? mark(tr("本机", "This device"), "green")
        : smallButton("revoke", tr("下线", "Revoke"), () => revoke(id)),
    );
  return section(
    tr("已登录的设备", "Signed-in devices"),
    h("ul.list", null, tokens.map(row)),
    tokens.length > 2 &&
      h("button.link", { onclick: () => revoke() }, tr("让其他设备全部下线", "Revoke all the others")),
  );
}

/** What the player has, what a room costs, and where more cards come from. */
function balance() {
  const { me, info } = session;
  const hands = info.price.hands_per_card;
  const games = session.games.filter(({ id }) => !isClosed(id));
  const [cards = 0, ...otherRates] = new Set(games.map(({ id }) => rateOf(id)));
  const byGame = [
    h(
      "p.note",
      null,
      tr(
        `房费：每人每${hands}局的房卡数，由房主支付或AA。`,
        `Room cards per seat for every ${hands} hands. The owner pays, or the seats split it.`,
      ),
    ),
    facts(games.map(({ id, names }) => [text(names), rateOf(id) || tr("免费", "Free")])),
  ];
  const price = tr(
    `房费：每人每${hands}局${roomCards(cards)}，由房主支付或AA。`,
    `A room costs ${roomCards(cards)} per seat for every ${hands} hands. The owner pays, or the seats split it.`,
  );
  return (
    me && [
      facts([
        [tr("可用", "Available"), me.cards - me.held],
        [tr("冻结中", "Held"), me.held],
      ]),
      otherRates.length
        ? byGame
        : h("p.note", null, cards > 0 ? price : (freeInWords() ?? tr("现在开房免费。", "Rooms are free at present."))),
      info.operator_contact && h("p.note", null, tr("获取房卡请联系：", "For more cards: "), info.operator_contact),
    ]
  );
}

/** A line of a player's statement, or of a fund's. @param {Entry} entry */
export function entryRow({ at, kind, amount, room, reason, by }) {
  /** @type {Record<string, string>} */
  const kinds = {
    grant: tr("获得", "Received"),
    correct: tr("更正", "Corrected"),
    hold: tr("冻结", "Held"),
    release: tr("解冻", "Released"),
    charge: tr("房费", "Paid for a room"),
    give: tr("存入亲友圈基金", "Put into a club's fund"),
    deposit: tr("存入", "Put in"),
  };
  let why = reason === "welcome" ? tr("注册赠送", "Welcome gift") : (by?.name ?? reason);
  if (kind === "give") why = `${tr("亲友圈", "Club")} ${reason?.replace("club-", "")}`;
  const detail = [dateTime(at), room ? `${tr("房间", "Room")} ${room}` : why].filter(Boolean).join(" · ");
  const size = Math.abs(amount);
  const change = ["hold", "release"].includes(kind)
    ? h("span.note", null, size)
    : points(["charge", "give"].includes(kind) ? -size : amount);
  return h("li.line", null, h("div", null, h("b", null, kinds[kind] ?? kind), h("p.note", null, detail)), change);
}

export async function showStatement() {
  await session.refresh();
  if (!session.me) return;
  await showPaged("statement", {
    path: "/me/statement",
    key: "entries",
    address: "cards",
    title: tr("房卡明细", "Room cards"),
    above: balance,
    changesWith: "balance",
    empty: tr("还没有记录", "Nothing yet"),
    row: entryRow,
  });
}
