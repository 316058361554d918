/** A free hand against bots, and the level of the bots that this player seats. */

import { roomElsewhere } from "../app/connection.js";
import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { post } from "../core/api.js";
import { orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { recall, remember } from "../core/storage.js";
import { choiceRow } from "../core/widgets.js";
import { signedIn } from "./sign-in.js";
import { isClosed } from "./site.js";

/** @import {Game} from "../core/types.js" */

const chosenLevel = () => (String(recall("bot-level", "")) === "strong" ? "strong" : "normal");

/** @param {Game} game */
export const botLevel = (game) => (game.search ? chosenLevel() : "normal");

/** @param {boolean} offered there are strong bots @param {string} [name] unique on the page */
export function levelRow(offered, name = "bot-level") {
  const levels = [
    { value: "normal", label: tr("普通", "Normal") },
    { value: "strong", label: tr("高手", "Strong") },
  ];
  /** @param {string} level */
  const choose = (level) => {
    remember("bot-level", level);
    redraw();
  };
  return offered && choiceRow(name, tr("机器人水平", "Level of bots"), levels, chosenLevel(), choose);
}

/** @param {Game} game */
export const mayPractise = (game) => session.info.practice && !session.info.maintenance && !isClosed(game.id);

/** The socket brings the room's state, which opens its table. @param {Game} game */
export async function practise(game) {
  const code = roomElsewhere();
  if (code) return toast(tr(`你还在房间 ${code} 里`, `You are still in room ${code}`));
  if (await signedIn()) await orToast(post("/practice", { game: game.id, level: botLevel(game) }));
}

/** @param {Game} game */
export function practiceButton(game) {
  const name = text(game.names);
  const props = {
    "data-practise": game.id,
    "aria-label": tr(`免费练习${name}`, `Practise ${name} for free`),
    onclick: () => practise(game),
  };
  return mayPractise(game) && h("button.practise", props, icon("bot"), tr("练习", "Practise"));
}
