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
import { showAccount, showStatement } from "./account.js";
import { showCreate } from "./create.js";
import { codeIsUnsaved, showRecoveryCode } from "./recovery.js";
import { showRules } from "./rules.js";
import { showSettings } from "./settings.js";
import { signedIn } from "./sign-in.js";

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
    h(
      "div.brand",
      null,
      h("h1", null, "牌桌"),
      h("p", null, tr("约上老友，打家乡的牌", "Hometown games with old friends")),
    ),
    codeIsUnsaved() && saveReminder(),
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
  );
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
  return [
    h("button.player", { "data-act": "account", onclick: showAccount }, avatar(me), h("bdi.name", null, me.name)),
    h(
      "button.balance",
      { "data-act": "statement", onclick: showStatement },
      icon("ticket"),
      tr("房卡", "Cards"),
      h("b", null, me.cards - me.held),
      me.cards - me.held < session.info.price.cards_per_seat && mark(tr("不足", "Low"), "red"),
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
  const faces = [modules.get(game.id)?.emblem()].flat();
  return h(
    "li",
    null,
    h(
      "button.game-tile",
      { ...props, onclick: () => (roomElsewhere() ? toast(seated()) : showCreate(game)) },
      h(
        "span.emblem",
        { "aria-hidden": true },
        faces.map((face) => h("span", null, face)),
      ),
      h("span.game-name", { lang: "zh-CN" }, game.name),
      language() === "en" && h("span.game-alias", null, text(game.names)),
      h("span.tagline", null, text(game.tagline)),
      h("span.seat-count", null, tr(`${game.seats.join("/")}人`, `${game.seats.join("/")} players`)),
    ),
  );
}
