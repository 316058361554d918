/** A spectator's screen: the table with no hand and no controls, its summaries and its final scores. */

import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { layerNamed, layers } from "../core/layers.js";
import { avatar, iconButton, mark, points } from "../core/widgets.js";
import { showRules } from "../lobby/rules.js";
import { showSettings } from "../lobby/settings.js";
import { termList } from "../lobby/terms.js";
import { frame } from "../table/frame.js";
import { loadGame, loadModule, styled } from "../table/load.js";
import { actionButton } from "../table/pickers.js";
import { Table } from "../table/table.js";
import * as audience from "./audience.js";
import { menuItem, title } from "./bar.js";
import { SUMMARY_DELAY_MS } from "./endings.js";
import { eye } from "./eye.js";
import { closingInWords, homeName } from "./roles.js";
import { RoomScreen } from "./screen.js";
import { waitingParts } from "./waiting.js";

export class Spectator extends RoomScreen {
  /** The phase and hand that were last dealt with. */
  #seen = "";
  #timer = 0;

  /** @returns {Promise<() => void>} what puts the table on the screen */
  async load() {
    const { game: id } = this.state;
    const [game, module] = await Promise.all([loadGame(id), loadModule(id), styled(audience)]);
    const table = new Table(game, module, {
      redraw: () => this.redraw(),
      controls: () => !this.table?.playing && this.#controls(),
    });
    const felt = () => (table.view ? module.draw(table) : frame(table, waitingParts(this, table)));
    return () =>
      this.open(
        table,
        () => [this.#bar(table), felt()],
        () => this.#onShown(table),
      );
  }

  dispose() {
    super.dispose();
    clearTimeout(this.#timer);
  }

  /** A module draws from the public view and an empty hand. */
  scene() {
    const scene = super.scene();
    return { ...scene, view: scene.view && { hand: [], ...this.table?.module.emptyHand, ...scene.view } };
  }

  /** @param {Table} table */
  #bar(table) {
    const leave = { "data-act": "stop-watching", title: tr("退出观战", "Stop watching"), onclick: this.exit };
    return h(
      "header.bar",
      null,
      iconButton("menu", tr("菜单", "Menu"), { "data-act": "menu", onclick: () => this.#showMenu(table) }),
      this.voting.reminder() ?? [
        title(this, table),
        h("button.watching-mark", leave, eye(), tr("观战中", "Watching"), icon("close")),
      ],
    );
  }

  /** @param {Table} table */
  #showMenu(table) {
    const { game } = table;
    const note = tr(
      "你正在观战，看不到任何人的手牌。桌上的人知道你在看。",
      "You are watching, and see nobody's hand. The players know that you are here.",
    );
    openDialog("menu", () => ({
      title: `${text(game.names)} · ${this.code}`,
      body: h(
        "div.stack",
        null,
        termList(game, this.state),
        h(
          "div.menu",
          null,
          menuItem("book", tr("玩法", "Rules"), () => showRules(game.id, this.state.options)),
          menuItem("settings", tr("设置", "Settings"), showSettings),
          menuItem("exit", tr("退出观战", "Stop watching"), this.exit),
        ),
        h("p.note.centred", null, note),
      ),
    }));
  }

  #controls() {
    const { view, phase } = this.state;
    if (!view || phase === "playing") return null;
    return [
      view.summary && actionButton("summary", tr("本局结算", "Summary"), () => this.#showSummary(), { tone: "plain" }),
      this.#onward(),
    ];
  }

  #onward() {
    return this.closed
      ? actionButton("settlement", tr("总结算", "Final scores"), () => this.#showSettlement())
      : h("span.prompt", null, tr("等待玩家准备", "Waiting for the players"));
  }

  /** What follows a hand waits until the hand has been shown, and never outstays the next deal. @param {Table} table */
  #onShown(table) {
    const { phase, hand, reason, events } = this.state;
    if (table.playing && !table.view?.summary) closeDialog("summary");
    if ((table.playing && phase !== "playing") || this.#seen === `${phase} ${hand}`) return;
    this.#seen = `${phase} ${hand}`;
    clearTimeout(this.#timer);
    closeDialog("summary");
    if (phase === "closed" && reason !== "finished") this.#showSettlement();
    else if (phase === "closed" || phase === "between") {
      const delayMs = events.length > 0 ? SUMMARY_DELAY_MS : 0;
      this.#timer = setTimeout(() => this.#isCovered() || this.#showSummary(), delayMs);
    }
  }

  /** Somebody who is reading the rules is not interrupted. */
  #isCovered() {
    return (
      layers()
        .filter(({ lasting }) => !lasting)
        .pop() !== layerNamed("watch")
    );
  }

  #showSummary() {
    clearTimeout(this.#timer);
    const { table, shownHand } = this;
    if (!table?.view?.summary) return;
    const draw = () => ({
      title: tr(`第${shownHand}局 · 小结算`, `Hand ${shownHand} · Summary`),
      body: table.module.summary(table),
      footer: this.#onward(),
    });
    openDialog("summary", draw, { wide: true });
  }

  /** A match's record is its players', so this has only the totals that the table showed. */
  #showSettlement() {
    clearTimeout(this.#timer);
    closeDialog("summary");
    const { table, state } = this;
    if (!table) return;
    const best = Math.max(...state.seats.map((who) => who?.score ?? 0));
    /** @param {import("../core/types.js").Seat} who */
    const standing = (who) => {
      const top = best > 0 && who.score === best;
      return h(
        "li.standing",
        { class: top && "top" },
        top && h("span.crown", null, mark([icon("crown"), tr("大赢家", "Top winner")], "gold")),
        avatar(who),
        h("bdi.name", null, who.name),
        points(who.score ?? 0),
      );
    };
    const draw = () => ({
      title: `${text(table.game.names)} · ${tr("总结算", "Final scores")}`,
      body: h(
        "div.stack",
        null,
        h(
          "ul.standings",
          null,
          state.seats.map((who) => who && standing(who)),
        ),
        h(
          "p.note.centred",
          null,
          [`${tr("房间", "Room")} ${this.code}`, closingInWords(state)].filter(Boolean).join(" · "),
        ),
        termList(table.game, { options: state.options }),
      ),
      footer: actionButton("lobby", homeName(state), this.exit),
    });
    openDialog("settlement", draw, { wide: true });
  }
}
