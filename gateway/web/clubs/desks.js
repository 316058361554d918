/** A club's tables as cards for the hall, in the order in which a member looks for a seat. */

import { h } from "../core/dom.js";
import { language, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar } from "../core/widgets.js";
import { whyShut } from "../lobby/site.js";
import { gameName, hasSeat, isKeptForMe } from "./common.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Card} from "./floor.js" */
/** @import {Hall} from "./hall.js" */
/** @import {Club, ClubTable, Named, Preset} from "./types.js" */

/**
 * Tables with a seat come first, then each preset's empty table, then the rest with the newest first. In that order a
 * table is born where the empty one was, and hardly moves when it starts.
 * @param {Hall} hall @param {Club} club @param {Preset | undefined} only
 * @returns {Card[]}
 */
export function deskCards(hall, club, only) {
  const tables = [...hall.feed.tables.values()].filter((table) => !only || table.preset === only.id);
  /** @param {ClubTable} table */
  const rank = (table) => (hasSeat(table) ? (isKeptForMe(table) ? 0 : 1) : table.started ? 3 : 2);
  tables.sort((a, b) => rank(a) - rank(b) || (a.created_at - b.created_at) * (hasSeat(a) ? 1 : -1));
  const maySit = !club.suspended && !club.you_suspended;
  /** @param {ClubTable} table @returns {Card} */
  const card = (table) => {
    const name = nameOf(club, table);
    return {
      key: table.match,
      looks: JSON.stringify([table, name, maySit, language()]),
      draw: () => desk(hall, table, name, maySit),
      succeeds: hasSeat(table) ? table.preset : undefined,
    };
  };
  /** @param {Preset} preset @returns {Card} */
  const empty = (preset) => ({
    key: preset.id,
    looks: JSON.stringify([preset.name, maySit, whyShut(preset.game), language()]),
    draw: () => emptyDesk(hall, preset, maySit),
  });
  return [
    ...tables.filter(hasSeat).map(card),
    ...(only ? [only] : club.presets).map(empty),
    ...tables.filter((table) => !hasSeat(table)).map(card),
  ];
}

/** Its preset's name, or its game's if the preset has gone. @param {Club} club @param {ClubTable} table */
export function nameOf(club, table) {
  return club.presets.find(({ id }) => id === table.preset)?.name ?? gameName(table.game);
}

/** @param {ClubTable} table */
export function progress({ started, hand, hands, seats }) {
  const free = seats.filter((seat) => !seat).length;
  if (!started) return free ? tr(`差${free}人`, `Needs ${free}`) : tr("准备中", "Starting");
  const number = hands ? `${Math.min(hand, hands)}/${hands}` : hand;
  return tr(`第${number}局`, `Hand ${number}`);
}

/** @param {Hall} hall @param {ClubTable} table @param {string} name @param {boolean} maySit */
function desk(hall, table, name, maySit) {
  const details = () => hall.showTable(table.match);
  const sits = maySit && hasSeat(table);
  const watches = table.started && table.spectators;
  const [act, label, onclick] = sits
    ? ["sit", isKeptForMe(table) ? tr("回座", "Yours") : tr("入座", "Sit"), () => hall.join(table)]
    : watches
      ? ["watch", tr("观战", "Watch"), () => hall.watch(table)]
      : ["look", null, details];
  const more = { "data-act": "details", "aria-label": tr(`${table.code} 桌详情`, `About table ${table.code}`) };
  return h(
    "div.desk",
    { class: table.started ? "playing" : "waiting", "data-table": table.code },
    top(
      { "data-act": act, onclick },
      name,
      table.seats.map((seat, index) => chair(seat, table.kept?.[index])),
      [h("b", null, progress(table)), label && h("span.desk-act", null, label)],
    ),
    h("button.desk-more", { ...more, onclick: details }, table.code, icon("next")),
  );
}

/** @param {Hall} hall @param {Preset} preset @param {boolean} maySit */
function emptyDesk(hall, preset, maySit) {
  const shut = whyShut(preset.game);
  return h(
    "div.desk.empty",
    { "data-empty": preset.id },
    top(
      { "data-act": "sit", disabled: !maySit || Boolean(shut), onclick: () => hall.openTable(preset) },
      preset.name,
      Array.from({ length: preset.seats }, () => chair(null)),
      [h("b", null, shut ?? tr("空桌", "Empty")), maySit && !shut && h("span.desk-act", null, tr("开桌", "Sit"))],
    ),
  );
}

/** @param {import("../core/dom.js").Props} props @param {string} name @param {Child[]} chairs @param {Child} middle */
function top(props, name, chairs, middle) {
  return h(
    "button.desk-top",
    props,
    h("bdi.desk-name.name", null, name),
    h("span.chairs", { "data-seats": chairs.length }, h("span.cloth", null, middle), chairs),
  );
}

/** @param {Named | null} seat @param {Named | null} [keptFor] */
function chair(seat, keptFor) {
  const who = seat ?? keptFor;
  return h(
    "span.chair",
    { class: !seat && (keptFor ? "kept" : "free") },
    who ? avatar(who) : h("span.vacancy", null, icon("plus")),
    !seat && keptFor && h("span.mark", null, tr("留座", "Kept")),
    h("bdi.name", null, who?.name),
  );
}
