/** The live settings by their paths: what each is called, and its values in words. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { counted, dayAndTime, gameName, number } from "../words.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Period} from "../types.js" */
/** @typedef {{from?: any, to?: any, added?: string[], removed?: string[]}} Change null stands for the default */

const MOST_WORDS_SHOWN = 20;

/** @type {Record<string, [string, string]>} */
const NAMES = {
  maintenance: ["维护模式", "Maintenance mode"],
  practice: ["开放练习", "Free practice"],
  cards_per_seat: ["每座房卡数", "Cards per seat"],
  hands_per_card: ["每张房卡的局数", "Hands per card"],
  free_period: ["免费时段", "Free period"],
  welcome_cards: ["新人赠卡", "Welcome cards"],
  welcomes_per_address: ["每个地址每天的赠卡人数", "Welcomes per address and day"],
  open_signup: ["开放注册", "Guests may sign up"],
  sign_in_url: ["登录页地址", "Your sign-in page"],
  notices: ["大厅公告", "Notices"],
  site_name: ["站点名称", "Site name"],
  operator_contact: ["联系方式", "Contact"],
  footer: ["页脚", "Footer"],
  time_zone: ["时区", "Time zone"],
  blocked_words: ["屏蔽词", "Blocked words"],
  reserved_names: ["保留昵称", "Reserved names"],
};

/** @param {string} path */
export const isWordList = (path) => ["blocked_words", "reserved_names"].includes(path);

/** Without one, a game follows `cards_per_seat`. @param {string} path */
export const isGamePrice = (path) => path.endsWith(".cards_per_seat");

/** @param {object} settings @param {string} path @returns {any} */
export const valueAt = (settings, path) =>
  path.split(".").reduce((/** @type {any} */ within, key) => within?.[key], settings);

/** @param {string} path */
export function settingName(path) {
  const [first, game, key] = path.split(".");
  if (first !== "games") return Object.hasOwn(NAMES, path) ? tr(...NAMES[path]) : path;
  const what = { open: tr("开放", "open"), cards_per_seat: tr("每座房卡数", "cards per seat") }[key] ?? key;
  return `${gameName(game)} · ${what}`;
}

/** @param {Period} period */
function periodInWords({ from, until }) {
  const [start, end] = [from, until].map((at) => typeof at === "number" && dayAndTime(at).join(" ").slice(0, -3));
  if (start && end) return `${start} – ${end}`;
  if (start) return tr(`${start} 起`, `from ${start}`);
  return end ? tr(`到 ${end}`, `until ${end}`) : tr("长期有效", "until removed");
}

/** @param {string} path @param {any} value @returns {string} */
export function valueInWords(path, value) {
  if (value === null || value === "" || value?.length === 0) return tr("无", "none");
  if (typeof value === "boolean") return value ? tr("开", "on") : tr("关", "off");
  if (typeof value === "number") return number(value);
  if (path === "free_period") return periodInWords(value);
  if (isWordList(path)) return counted(value.length, "个", "word");
  if (path !== "notices") return typeof value === "string" ? value : JSON.stringify(value);
  return value.map((/** @type {Period & {text: string}} */ each) => `${each.text} (${periodInWords(each)})`).join("; ");
}

/** As the audit log keeps it. @param {string} path @param {Change} change @returns {Child} */
export function changeInWords(path, { from = null, to = null, added, removed }) {
  /** @param {any} value */
  const side = (value) => h("bdi", null, value === null ? tr("默认", "default") : valueInWords(path, value));
  /** @param {string} verb @param {string[]} words */
  const listed = (verb, words = []) => {
    const more = words.length > MOST_WORDS_SHOWN && tr(`… 共 ${words.length} 个`, `… ${words.length} in all`);
    return words.length > 0 && [verb, h("bdi", null, words.slice(0, MOST_WORDS_SHOWN).join(tr("、", ", "))), more, " "];
  };
  const difference = [listed(tr("加入 ", "added "), added), listed(tr("移除 ", "removed "), removed)];
  const words = difference.some(Boolean) ? difference : tr("内容相同", "the same words");
  const what = added || removed ? words : [side(from), " → ", side(to)];
  return h("p.change", { "data-change": path }, h("span.note", null, settingName(path), tr("：", ": ")), what);
}
