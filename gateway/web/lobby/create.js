/** Creating a room from a game's options. A club's presets use the same fields. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { confirmed, isOpen, onDemand, openDialog, tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { recall, remember } from "../core/storage.js";
import { choiceRow, facts, iconButton } from "../core/widgets.js";
import { term } from "../rulebook/term.js";
import { signedIn } from "./sign-in.js";
import { seatCount, wholePrice, whyShut } from "./site.js";
import { isSwitch, payName, roomCards, shownOptions } from "./terms.js";

/** @import {Game, Option, Options, OptionValue} from "../core/types.js" */
/**
 * @typedef {object} Setup
 * @property {Options} options
 * @property {number} hands
 * @property {boolean} hints
 * @property {boolean} spectators
 * @property {number | null} auto_play_s
 * @property {string} [pay] a preset has neither this nor `sit`
 * @property {boolean} [sit] false opens the room for others
 */

const USUAL_HANDS = [4, 8, 16];
const DEFAULT_HANDS = 8;
const MOST_HANDS = 32;
const USUAL_WAITS_S = [15, 30, 60, 120];

/** @param {Game} game */
export function showCreate(game) {
  const setup = { ...lastSetup(game), sit: !isOpen("hosting") };
  let busy = false;
  /** @param {Partial<Setup>} changes */
  const change = (changes) => {
    Object.assign(setup, changes);
    dialog.redraw();
  };
  const create = async () => {
    // Signing in takes a while, and the price may change behind its dialog.
    const price = wholePrice(game, setup);
    if (!(await signedIn())) return;
    busy = true;
    dialog.redraw();
    remember(`setup.${game.id}`, setup);
    const wanted = { game: game.id, ...setup, price };
    const payers = setup.pay === "split" ? seatCount(game, setup) : 1;
    // The socket brings the new room's state, which closes this dialog.
    busy = await (setup.sit ? takeSeat("/rooms", wanted, payers) : openForOthers(wanted));
    dialog.redraw();
  };
  const rules = async () => (await onDemand(import("./rules.js")))?.showRules(game.id, setup.options);
  const draw = () => ({
    title: `${text(game.names)} · ${tr("创建房间", "New room")}`,
    body: h("div.form", null, setupFields(game, setup, change)),
    footer: [
      whyShut(game.id)
        ? h("p.price.problem", { role: "status" }, whyShut(game.id), tr("，不能开房", ": no new rooms"))
        : h("p.price", null, priceInWords(game, setup), balanceInWords(ownPrice(game, setup))),
      h("button.button", { "data-act": "rules", onclick: rules }, tr("玩法", "Rules")),
      h(
        "button.button.primary",
        { "data-act": "create", disabled: busy || Boolean(whyShut(game.id)), onclick: create },
        setup.sit ? tr("创建房间", "Create room") : tr("代开房间", "Open for others"),
      ),
    ],
  });
  const dialog = openDialog("create", draw, { wide: true, address: `create=${game.id}` });
}

/** @param {Setup & {game: string, price: number}} wanted */
async function openForOthers(wanted) {
  return (await (await onDemand(import("../hosting/rooms.js")))?.openRoom(wanted)) ?? false;
}

/**
 * Post a request that names the `price` which was shown. Another price takes another tap. Throws `Refused`.
 * @param {string} path
 * @param {object} [body]
 * @param {number} [payers] how many split the price
 * @returns {Promise<boolean>} false if the player declined a new price
 */
export async function postAtPrice(path, body, payers = 1) {
  try {
    await post(path, body);
    return true;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (["price_changed", "game_closed", "maintenance"].includes(error.code)) session.refreshSite();
    if (error.code !== "price_changed") throw error;
    const { price } = error.details;
    const cards = roomCards(price / payers);
    const cost = payers > 1 ? tr(`每人${cards}`, `${cards} each`) : cards;
    const question = tr(`房费有变，现在是${cost}。还要继续吗？`, `The price has changed, and is now ${cost}. Go on?`);
    return (
      (await confirmed(question, tr("按新价格继续", "Accept the price"))) &&
      postAtPrice(path, { ...body, price }, payers)
    );
  }
}

/**
 * Create or join a room, and explain a refusal.
 * @param {string} path
 * @param {object} [body]
 * @param {number} [payers]
 * @returns {Promise<boolean>}
 */
export async function takeSeat(path, body, payers) {
  try {
    return await postAtPrice(path, body, payers);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.code === "insufficient_cards") showTooFewCards(error);
    else toast(error.message);
    return false;
  }
}

/** @param {Refused} refusal */
function showTooFewCards({ message, details: { price, balance } }) {
  // A club's fund is short, and its figures are not the player's to see.
  if (price === undefined) return void tell("too-few-cards", tr("房卡不足", "Not enough room cards"), message);
  session.refresh();
  const figures = facts([
    [tr("需要", "It takes"), roomCards(price)],
    [tr("可用", "You have"), roomCards(balance)],
    [tr("还差", "Short by"), roomCards(price - balance)],
  ]);
  const contact = session.info.operator_contact;
  openDialog("too-few-cards", ({ close }) => ({
    title: tr("房卡不足", "Not enough room cards"),
    body: h(
      "div.stack.centred",
      null,
      h("p.lead", null, tr("房卡不足，请充值", "You have too few room cards")),
      figures,
      h("p.note", null, tr("请联系运营方获取房卡", "Ask the operator for more cards")),
      contact && h("p.code.secret", null, contact),
    ),
    footer: h("button.button.primary", { onclick: close, "data-act": "ok" }, tr("知道了", "OK")),
  }));
}

/** The last choices, as far as the game still offers them. @param {Game} game @param {Partial<Setup>} last @returns {Setup} */
export function lastSetup(game, last = recall(`setup.${game.id}`, {})) {
  const values = game.options.map(({ key, choices, default: usual }) => [
    key,
    choices.find(({ value }) => value === last.options?.[key])?.value ?? usual,
  ]);
  const { hands = DEFAULT_HANDS, pay = "owner", hints = true, spectators = false, auto_play_s = null } = last;
  return { options: Object.fromEntries(values), hands, pay, hints, spectators, auto_play_s };
}

/** @param {Game} game @param {Setup} setup @param {(changes: Partial<Setup>) => void} change */
export function setupFields(game, { options, hands, pay, hints, spectators, auto_play_s, sit }, change) {
  const about = { game, options };
  const onOrOff = [
    { value: true, label: tr("开启", "On") },
    { value: false, label: tr("关闭", "Off") },
  ];
  /** Makes a row's label explain itself on a tap. @param {string} id @param {HTMLElement} field */
  const explained = (id, field) => {
    const label = field.querySelector(".field-label");
    label?.replaceChildren(term(about, id, label.textContent));
    return field;
  };
  const payers = (sit ? ["owner", "split"] : ["owner"]).map((value) => ({ value, label: payName(value) }));
  const hosts = [
    { value: true, label: tr("自己上桌", "I play") },
    { value: false, label: tr("替人代开", "For others") },
  ];
  const waits = [...new Set([0, ...USUAL_WAITS_S, auto_play_s ?? 0])].map((value) => ({
    value,
    label: value ? tr(`${value}秒`, `${value} s`) : tr("关闭", "Off"),
  }));
  const shown = shownOptions(game, options);
  /** @param {string} key @param {OptionValue} value */
  const set = (key, value) => change({ options: { ...options, [key]: value } });
  /** @param {Option} option */
  const row = ({ key, label, choices }) => {
    const named = choices.map((choice) => ({ value: choice.value, label: text(choice.label) }));
    return explained(
      `option:${key}`,
      choiceRow(key, text(label), named, options[key], (value) => set(key, value)),
    );
  };
  /** @param {Option} option */
  const tickBox = ({ key, label }) => {
    const input = { type: "checkbox", name: key, checked: options[key], onchange: () => set(key, !options[key]) };
    return h(
      "span.with-help",
      { key },
      h("label.choice.tick", { "data-field": key }, h("input", input), h("span", null, icon("check"), text(label))),
      term(about, `option:${key}`, "?"),
    );
  };
  const switches = shown.filter(isSwitch).map(tickBox);
  return [
    !game.plays_pot &&
      explained(
        "hands",
        handsField(hands, (hands) => change({ hands })),
      ),
    pay && [
      choiceRow("sit", tr("房主", "Host"), hosts, sit, (sit) => change({ sit })),
      explained(
        "pay",
        choiceRow("pay", tr("房费", "Payment"), payers, sit ? pay : "owner", (pay) => change({ pay })),
      ),
    ],
    explained(
      "hint",
      choiceRow("hints", tr("出牌建议", "Advice"), onOrOff, hints, (hints) => change({ hints })),
    ),
    shown.filter((option) => !isSwitch(option)).map(row),
    switches.length > 0 &&
      h(
        "div.field.switches",
        null,
        h("span.field-label", null, tr("可选", "Extras")),
        h("div.choices", null, switches),
      ),
    explained(
      "spectators",
      choiceRow("spectators", tr("观战", "Spectators"), onOrOff, spectators, (spectators) => change({ spectators })),
    ),
    explained(
      "auto_play",
      choiceRow("auto_play_s", tr("超时托管", "Auto-play"), waits, auto_play_s ?? 0, (wait) =>
        change({ auto_play_s: wait || null }),
      ),
    ),
  ];
}

/** @param {number} hands @param {(hands: number) => void} choose */
function handsField(hands, choose) {
  const usual = USUAL_HANDS.map((value) => ({ value, label: value }));
  const field = choiceRow("hands", tr("局数", "Hands"), usual, hands, choose);
  const fewer = { "data-act": "fewer", disabled: hands <= 1, onclick: () => choose(hands - 1) };
  const more = { "data-act": "more", disabled: hands >= MOST_HANDS, onclick: () => choose(hands + 1) };
  field.lastElementChild?.append(
    h(
      "span.stepper",
      { "data-repeat": true },
      iconButton("minus", tr("少一局", "One hand fewer"), fewer),
      h("output", null, hands),
      iconButton("plus", tr("多一局", "One hand more"), more),
    ),
  );
  return field;
}

/** The cards that the creator must have. @param {Game} game @param {Setup} setup */
function ownPrice(game, setup) {
  return wholePrice(game, setup) / (setup.sit && setup.pay === "split" ? seatCount(game, setup) : 1);
}

/** @param {Game} game @param {Setup} setup */
function priceInWords(game, setup) {
  const price = ownPrice(game, setup);
  if (price === 0) return session.info.free_period ? tr("限时免费", "Free for now") : tr("免费", "Free");
  return [
    setup.sit && setup.pay === "split" ? tr("每人 ", "Each pays ") : tr("共需 ", "You pay "),
    h("b", null, roomCards(price)),
  ];
}

/** @param {number} price */
function balanceInWords(price) {
  if (!session.me || price === 0) return null;
  const free = session.me.cards - session.me.held;
  if (free >= price) return h("span.own-cards", null, tr(`你有${free}张`, `You have ${free}`));
  return h(
    "span.own-cards.short",
    null,
    tr(`只有${free}张，还差${price - free}张`, `You have ${free}: ${price - free} short`),
  );
}
