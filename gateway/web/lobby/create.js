/** Creating a room from a game's options. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { recall, remember } from "../core/storage.js";
import { choiceRow, iconButton } from "../core/widgets.js";
import { showRules } from "./rules.js";
import { signedIn } from "./sign-in.js";
import { isSwitch, payName, roomCards, shownOptions } from "./terms.js";

/** @import {Game, Option, Options, OptionValue} from "../core/types.js" */
/** @typedef {{options: Options, hands: number, pay: string}} Setup */

const USUAL_HANDS = [4, 8, 16];
const DEFAULT_HANDS = 8;
const MOST_HANDS = 32;
const HANDS_IN_A_POT = 8;

/** @param {Game} game */
export function showCreate(game) {
  const setup = lastSetup(game);
  let busy = false;
  /** @param {Partial<Setup>} changes */
  const change = (changes) => {
    Object.assign(setup, changes);
    dialog.redraw();
  };
  const create = async () => {
    if (!(await signedIn())) return;
    busy = true;
    dialog.redraw();
    remember(`setup.${game.id}`, setup);
    // The socket brings the new room's state, which closes this dialog.
    busy = await takeSeat("/rooms", { game: game.id, ...setup });
    dialog.redraw();
  };
  const draw = () => ({
    title: `${text(game.names)} · ${tr("创建房间", "New room")}`,
    body: h("div.form", null, fields(game, setup, change)),
    footer: [
      h("p.price", null, priceInWords(game, setup)),
      h("button.button", { "data-act": "rules", onclick: () => showRules(game.id) }, tr("玩法", "Rules")),
      h(
        "button.button.primary",
        { "data-act": "create", disabled: busy, onclick: create },
        tr("创建房间", "Create room"),
      ),
    ],
  });
  const dialog = openDialog("create", draw, { wide: true });
}

/**
 * Create or join a room, and explain a refusal.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<boolean>}
 */
export async function takeSeat(path, body) {
  try {
    await post(path, body);
    return true;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (error.code === "insufficient_cards") showTooFewCards(error.message);
    else toast(error.message);
    return false;
  }
}

/** @param {string} message */
function showTooFewCards(message) {
  const contact = session.info.operator_contact;
  openDialog("too-few-cards", ({ close }) => ({
    title: tr("房卡不足", "Not enough room cards"),
    body: h(
      "div.stack.centred",
      null,
      h("p.lead", null, message),
      h("p.note", null, tr("请联系运营方获取房卡", "Ask the operator for more cards")),
      contact && h("p.code.secret", null, contact),
    ),
    footer: h("button.button.primary", { onclick: close, "data-act": "ok" }, tr("知道了", "OK")),
  }));
}

/** The last choices, as far as the game still offers them. @param {Game} game @returns {Setup} */
function lastSetup(game) {
  const last = recall(`setup.${game.id}`, /** @type {Partial<Setup>} */ ({}));
  const values = game.options.map(({ key, choices, default: usual }) => [
    key,
    choices.find(({ value }) => value === last.options?.[key])?.value ?? usual,
  ]);
  return { options: Object.fromEntries(values), hands: last.hands ?? DEFAULT_HANDS, pay: last.pay ?? "owner" };
}

/** @param {Game} game @param {Setup} setup @param {(changes: Partial<Setup>) => void} change */
function fields(game, { options, hands, pay }, change) {
  const payers = ["owner", "split"].map((value) => ({ value, label: payName(value) }));
  const shown = shownOptions(game, options);
  /** @param {string} key @param {OptionValue} value */
  const set = (key, value) => change({ options: { ...options, [key]: value } });
  /** @param {Option} option */
  const row = ({ key, label, choices }) => {
    const named = choices.map((choice) => ({ value: choice.value, label: text(choice.label) }));
    return choiceRow(key, text(label), named, options[key], (value) => set(key, value));
  };
  /** @param {Option} option */
  const tickBox = ({ key, label }) => {
    const input = { type: "checkbox", name: key, checked: options[key], onchange: () => set(key, !options[key]) };
    return h(
      "label.choice.tick",
      { key, "data-field": key },
      h("input", input),
      h("span", null, icon("check"), text(label)),
    );
  };
  const switches = shown.filter(isSwitch).map(tickBox);
  return [
    !game.plays_pot && handsField(hands, (hands) => change({ hands })),
    choiceRow("pay", tr("房费", "Payment"), payers, pay, (pay) => change({ pay })),
    shown.filter((option) => !isSwitch(option)).map(row),
    switches.length > 0 &&
      h(
        "div.field.switches",
        null,
        h("span.field-label", null, tr("可选", "Extras")),
        h("div.choices", null, switches),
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
      null,
      iconButton("minus", tr("少一局", "One hand fewer"), fewer),
      h("output", null, hands),
      iconButton("plus", tr("多一局", "One hand more"), more),
    ),
  );
  return field;
}

/** @param {Game} game @param {Setup} setup */
function priceInWords(game, { options, hands, pay }) {
  const { cards_per_seat, hands_per_card } = session.info.price;
  const share = cards_per_seat * Math.ceil((game.plays_pot ? HANDS_IN_A_POT : hands) / hands_per_card);
  if (share === 0) return tr("免费", "Free");
  if (pay === "split") return [tr("每人 ", "Each pays "), h("b", null, roomCards(share))];
  return [tr("共需 ", "You pay "), h("b", null, roomCards(share * Number(options.seats ?? game.seats[0])))];
}
