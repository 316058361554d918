/** Rooms for others (代开): those that are open, and the results of those that have ended. */

import { session } from "../app/session.js";
import { get } from "../core/api.js";
import { closeDialog, isOpen, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { lastSetup, showCreate, takeSeat } from "../lobby/create.js";
import { wholePrice, whyShut } from "../lobby/site.js";
import { roomCards } from "../lobby/terms.js";
import { openLive, refreshAll } from "./live.js";
import { PagedList } from "./paged-list.js";
import { emptyNote, gameName, gameOf, playedRow, tabs } from "./parts.js";
import { roomCard } from "./room-card.js";

/** @import {Game} from "../core/types.js" */
/** @import {PlayedMatch} from "./parts.js" */
/** @import {HostedRoom} from "./room-card.js" */

let tab = "open";

/** @param {string} [value] `results` opens at the results */
export async function showHosting(value = "") {
  tab = value === "results" ? value : "open";
  /** @type {PagedList<PlayedMatch>} */
  const results = new PagedList("/me/hosted", "matches");
  await openLive("hosting", {
    wide: true,
    address: () => (tab === "open" ? "hosting" : "hosting=results"),
    changesWith: ({ t }) => t === "rooms_changed",
    read: async () => {
      /** @type {[{rooms: HostedRoom[]}, unknown]} */
      const [{ rooms }] = await Promise.all([get("/me/rooms"), results.read()]);
      return rooms.filter((room) => room.for_others);
    },
    draw: (rooms, { redraw }) => ({
      title: tr("代开房间", "Rooms for others"),
      body: h(
        "div.stack",
        null,
        tabs(
          [
            ["open", tr(`进行中 ${rooms.length}`, `Open: ${rooms.length}`)],
            ["results", tr("已结束", "Results")],
          ],
          tab,
          (chosen) => {
            tab = chosen;
            redraw();
          },
        ),
        tab === "open"
          ? openRooms(rooms)
          : results.view((match) => playedRow(match), tr("还没有打完的代开房间", "No results yet")),
      ),
      footer: footer(rooms[0]),
    }),
  });
}

/**
 * Open a room for others, and show it in the list.
 * @param {{game: string, price: number}} terms as `POST /rooms` takes them
 * @returns {Promise<boolean>}
 */
export async function openRoom(terms) {
  const opened = await takeSeat("/rooms", { ...terms, pay: "owner", sit: false });
  if (opened) {
    toast(tr("房间已开好，点“邀请”发给朋友", "The room is open. Tap Invite to send it"));
    closeDialog("create");
    tab = "open";
  }
  // Even after a failure: the room may be open, and only the answer lost.
  if (isOpen("hosting")) await refreshAll();
  else if (opened) await showHosting();
  if (opened) document.querySelector("[data-name=hosting] .dialog-body")?.scrollTo(0, 0);
  return opened;
}

/** @param {HostedRoom[]} rooms */
function openRooms(rooms) {
  const idea = tr(
    "代开：你出房卡，不用上桌。开好房间把邀请发给朋友，打完在“已结束”里看战绩。",
    "You pay for a room without sitting in it. Send its invitation to friends, and read the scores under Results.",
  );
  return rooms.length ? h("ul.host-cards", null, rooms.map(roomCard)) : emptyNote(idea);
}

/** @param {HostedRoom | undefined} newest */
function footer(newest) {
  const { cards = 0, held = 0 } = session.me ?? {};
  const game = newest && gameOf(newest.game);
  const price = game ? wholePrice(game, newest) : 0;
  const another = game && {
    disabled: Boolean(whyShut(game.id)),
    "data-act": "another",
    onclick: () =>
      openRoom({ game: game.id, price, ...lastSetup(game, { ...newest, hands: newest.hands ?? undefined }) }),
  };
  const balance = [
    tr(`可用${roomCards(cards - held)}`, `You have ${roomCards(cards - held)}`),
    game && tr(`再开一间${gameName(game.id)}需${price}张`, `another ${gameName(game.id)} takes ${price}`),
  ];
  return [
    h("p.note.footer-note", null, balance.filter(Boolean).join(" · ")),
    another && h("button.button", { key: "another", ...another }, tr("同样再开一间", "Same again")),
    h(
      "button.button.primary",
      { key: "new", "data-act": "new", onclick: chooseGame },
      icon("plus"),
      tr("代开房间", "New room"),
    ),
  ];
}

function chooseGame() {
  /** @param {Game} game */
  const row = (game) => {
    const onclick = () => {
      dialog.close();
      showCreate(game);
    };
    const words = h(
      "div",
      null,
      h("b", null, text(game.names)),
      h("p.note", null, whyShut(game.id) ?? text(game.tagline)),
    );
    return h("li", null, h("button.line", { "data-choose": game.id, onclick }, words, icon("next")));
  };
  const dialog = openDialog("choose-game", () => ({
    title: tr("代开哪个游戏？", "Which game?"),
    body: h("ul.list", null, session.games.map(row)),
  }));
}
