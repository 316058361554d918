/** The lobby (大厅). */

import { connect, roomElsewhere } from "../app/connection.js";
import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { clubStrip } from "../clubs/strip.js";
import { onDemand, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { language, setLanguage, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, mark } from "../core/widgets.js";
import { loadModule } from "../table/load.js";
import { showCreate } from "./create.js";
import { practiceButton } from "./practice.js";
import { codeIsUnsaved, showRecoveryCode } from "./recovery.js";
import { showRules } from "./rules.js";
import { showSettings } from "./settings.js";
import { signedIn } from "./sign-in.js";
import { dismissNotices, freeInWords, isClosed, rateOf, showNotices, unreadNotices } from "./site.js";

/** @import {Game} from "../core/types.js" */

const TILE_HUES = [24, 286, 208, 152, 352];

/** @type {Map<string, import("../table/table.js").TableModule>} */
const modules = new Map();

export async function loadEmblems() {
  await Promise.all(session.games.map(async ({ id }) => modules.set(id, await loadModule(id))));
}

export function lobby() {
  /** @param {Parameters<typeof icon>[0]} name @param {string} label @param {() => void} onclick */
  const entry = (name, label, onclick) => h("button.entry", { "data-act": name, onclick }, icon(name), label);
  return h(
    "main.screen.lobby",
    { key: "lobby" },
    h("header.lobby-top", null, player(), languageSwitch()),
    brand(),
    h("div.lobby-news", null, standing(), notice(), codeIsUnsaved() && saveReminder()),
    h("ul.tiles", null, session.games.map(tile)),
    clubStrip(),
    h(
      "nav.lobby-bottom",
      null,
      joinButton(),
      entry("history", tr("战绩", "History"), showHistory),
      entry("book", tr("玩法", "Rules"), () => showRules(session.games[0].id)),
      entry("settings", tr("设置", "Settings"), showSettings),
    ),
    footer(),
  );
}

function brand() {
  const { site_name, logo } = session.info;
  return h(
    "div.brand",
    { class: (site_name || logo) && "own-brand" },
    h("h1", null, logo && h("img", { src: logo, alt: "" }), site_name ? h("bdi.name", null, site_name) : "牌桌"),
    h("p", null, tr("约上老友，打家乡的牌", "Hometown games with old friends")),
  );
}

/** Maintenance or a free period, for as long as it lasts. */
function standing() {
  const words = session.info.maintenance
    ? tr("维护中：暂不能开新房间，已有房间照常", "Maintenance: no new rooms. Open ones play on")
    : freeInWords();
  return words && h("p.site-state", { role: "status" }, words);
}

function notice() {
  const [first, ...more] = unreadNotices();
  if (!first) return null;
  const dismiss = { "data-act": "dismiss", "aria-label": tr("关闭", "Close"), onclick: () => dismissNotices([first]) };
  return h(
    "div.site-notice",
    null,
    h(
      "button",
      { "data-act": "notices", onclick: showNotices },
      icon("sound"),
      h("bdi.name", null, first.text),
      more.length > 0 && mark(`+${more.length}`, "red"),
    ),
    h("button.close", dismiss, icon("close")),
  );
}

function footer() {
  const { footer, operator_contact: contact } = session.info;
  const parts = [contact && tr("联系：", "Contact: ") + contact, footer].filter(Boolean);
  const props = { "data-act": "about-site", onclick: showNotices };
  return (
    parts.length > 0 &&
    h(
      "button.site-footer",
      props,
      parts.map((part) => h("bdi.name", null, part)),
    )
  );
}

export async function showAccount() {
  (await onDemand(import("./account.js")))?.showAccount();
}

async function showStatement() {
  await (await onDemand(import("./account.js")))?.showStatement();
}

async function showHistory() {
  if (await signedIn()) await (await onDemand(import("../history/list.js")))?.showHistory();
}

async function showKeypad() {
  (await onDemand(import("./join.js")))?.showKeypad();
}

function joinButton() {
  const code = roomElsewhere();
  const [act, onclick, label] = code
    ? ["return", connect, tr(`回到房间 ${code}`, `Back to ${code}`)]
    : ["join", showKeypad, [icon("keypad"), tr("加入房间", "Join a room")]];
  return h("button.button.primary.join", { "data-act": act, onclick }, label);
}

function saveReminder() {
  return h(
    "button.reminder",
    { "data-act": "save-code", onclick: showRecoveryCode },
    icon("key"),
    tr("保存恢复码，账号不怕丢", "Save your recovery code"),
    icon("next"),
  );
}

function player() {
  const { me } = session;
  if (!me)
    return h("button.button.small", { "data-act": "sign-in", onclick: signedIn }, icon("user"), tr("登录", "Sign in"));
  const cheapest = Math.min(...session.games.map(({ id }) => rateOf(id)));
  return [
    h(
      "button.player",
      { "data-act": "account", onclick: showAccount },
      avatar({ ...me, player: me.id }),
      h("bdi.name", null, me.name),
    ),
    h(
      "button.balance",
      { "data-act": "statement", onclick: showStatement },
      icon("ticket"),
      tr("房卡", "Cards"),
      h("b", null, me.cards - me.held),
      me.cards - me.held < cheapest && mark(tr("不足", "Low"), "red"),
    ),
  ];
}

function languageSwitch() {
  const onclick = () => {
    setLanguage(language() === "zh" ? "en" : "zh");
    redraw();
  };
  return h(
    "button.round.language",
    { "data-act": "language", "aria-label": tr("English", "中文"), onclick },
    tr("EN", "中"),
  );
}

/** @param {Game} game @param {number} index */
function tile(game, index) {
  const props = { "data-game": game.id, style: { "--hue": TILE_HUES[index % TILE_HUES.length] } };
  const seated = () => tr(`你还在房间 ${roomElsewhere()} 里`, `You are still in room ${roomElsewhere()}`);
  const closed = isClosed(game.id);
  const faces = [modules.get(game.id)?.emblem()].flat();
  return h(
    "li",
    null,
    h(
      "button.game-tile",
      { ...props, disabled: closed, onclick: () => (roomElsewhere() ? toast(seated()) : showCreate(game)) },
      h(
        "span.emblem",
        { "aria-hidden": true },
        faces.map((face) => h("span", null, face)),
      ),
      h("span.game-name", { lang: "zh-CN" }, game.name),
      language() === "en" && h("span.game-alias", null, text(game.names)),
      h("span.tagline", null, text(game.tagline)),
      h(
        "span.seat-count",
        null,
        closed ? tr("暂未开放", "Closed for now") : tr(`${game.seats.join("/")}人`, `${game.seats.join("/")} players`),
      ),
    ),
    practiceButton(game),
  );
}
