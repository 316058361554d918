/** A club's presets (玩法), made and changed with the fields of the ordinary create form. */

import { session } from "../../app/session.js";
import { confirmed, openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { text, tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { choiceRow, mark } from "../../core/widgets.js";
import { change } from "../../hosting/live.js";
import { emptyNote, gameName, gameOf, named, smallButton } from "../../hosting/parts.js";
import { lastSetup, setupFields } from "../../lobby/create.js";
import { showRules } from "../../lobby/rules.js";
import { isClosed, wholePrice } from "../../lobby/site.js";
import { handCount, roomCards, termsInWords } from "../../lobby/terms.js";
import { openClubPage, readClub, Sender, saved, typed } from "./page.js";

/** @import {Game} from "../../core/types.js" */
/** @import {Setup} from "../../lobby/create.js" */
/** @import {Preset} from "./types.js" */

const MOST_IN_A_NAME = 24;

const closedWords = () => tr("暂未开放", "Closed for now");

const tablesAreCleared = () =>
  tr(
    "这个玩法还没开局的牌桌会被清空，已开局的照常打完。",
    "Its tables that have not started are cleared. Matches in play go on.",
  );

/** @param {string} clubId */
export function showPresets(clubId) {
  const idea = tr(
    "玩法就是一个游戏加一套规则。每个玩法在大厅里都有一张空桌，成员一点就能入座。",
    "A preset is a game with its terms. Each has an empty table in the hall, where a member sits with one tap.",
  );
  return openClubPage(clubId, "presets", {
    read: () => readClub(clubId),
    draw: ({ presets }) => ({
      title: [tr("玩法", "Presets"), presets.length > 0 && ` · ${presets.length}`],
      body: presets.length
        ? h(
            "ul.host-cards",
            null,
            presets.map((preset) => card(clubId, preset)),
          )
        : emptyNote(idea),
      footer: h(
        "button.button.primary",
        { "data-act": "add", onclick: () => showForm(clubId) },
        icon("plus"),
        tr("添加玩法", "Add a preset"),
      ),
    }),
  });
}

/** @param {string} clubId @param {Preset} preset */
function card(clubId, preset) {
  const game = gameOf(preset.game);
  const price = game ? wholePrice(game, preset) : preset.price;
  const remove = async () => {
    const question = [tr("删除玩法 ", "Remove the preset "), named(preset), tr("？", "? "), tablesAreCleared()];
    if (await confirmed(question, tr("删除", "Remove")))
      await change(`/clubs/${clubId}/presets/${preset.id}/remove`, {}, tr("已删除", "Removed"));
  };
  return h(
    "li.host-card",
    { key: preset.id, "data-preset": preset.id },
    h("div.card-head", null, h("bdi.name.card-name", null, preset.name), isClosed(preset.game) && mark(closedWords())),
    h("p.note", null, [gameName(preset.game), ...(game ? termsInWords(game, preset) : [])].join(" · ")),
    h(
      "div.row.card-tools",
      null,
      h("span.note", null, tr(`每桌${roomCards(price)}`, `${roomCards(price)} a table`)),
      smallButton("remove", tr("删除", "Remove"), remove),
      game && smallButton("edit", tr("修改", "Edit"), () => showForm(clubId, preset), { class: "primary" }),
    ),
  );
}

/** A game's terms as a preset has them, or else as the player last chose them. @param {Game} game @param {Preset} [preset] @returns {Setup} */
function termsOf(game, preset) {
  const { pay: _, ...terms } = lastSetup(
    game,
    preset?.game === game.id ? { ...preset, hands: preset.hands ?? undefined } : undefined,
  );
  return terms;
}

/** @param {string} clubId @param {Preset} [preset] without one, a new preset */
function showForm(clubId, preset) {
  const sender = new Sender();
  let game = (preset && gameOf(preset.game)) ?? session.games.find(({ id }) => !isClosed(id)) ?? session.games[0];
  let setup = termsOf(game, preset);
  let name = preset?.name ?? "";
  const terms = () => JSON.stringify([game.id, setup]);
  const before = terms();
  const clearsTables = () => Boolean(preset) && terms() !== before;
  const usualName = () =>
    `${text(game.names)} ${game.plays_pot ? "" : handCount(setup.hands)}`.slice(0, MOST_IN_A_NAME).trim();

  const save = async () => {
    if (
      clearsTables() &&
      !(await confirmed([tr("保存新规则？", "Save the new terms? "), tablesAreCleared()], tr("保存", "Save")))
    )
      return;
    const path = `/clubs/${clubId}/presets${preset ? `/${preset.id}` : ""}`;
    if (await sender.send(path, { name: name.trim() || usualName(), game: game.id, ...setup }, saved())) dialog.close();
  };
  const fields = () => {
    const label = tr("名称", "Name");
    const nameField = typed("name", label, (text) => {
      name = text;
    });
    const games = session.games.map((value) => ({
      value: value.id,
      label: text(value.names) + (isClosed(value.id) ? ` · ${closedWords()}` : ""),
    }));
    return [
      h(
        "label.field.whole",
        null,
        h("span.field-label", null, label),
        h("input.input", { ...nameField, value: name, placeholder: usualName() }),
      ),
      choiceRow("game", tr("游戏", "Game"), games, game.id, (id) => {
        game = gameOf(id) ?? game;
        setup = {
          ...termsOf(game, preset),
          hints: setup.hints,
          spectators: setup.spectators,
          auto_play_s: setup.auto_play_s,
        };
        dialog.redraw();
      }),
      setupFields(game, setup, (changes) => {
        Object.assign(setup, changes);
        dialog.redraw();
      }),
    ];
  };
  const draw = () => ({
    title: preset ? tr("修改玩法", "Edit the preset") : tr("添加玩法", "Add a preset"),
    body: h("div.form", null, fields()),
    footer: [
      sender.view() ?? (clearsTables() && h("p.note.footer-note", null, tablesAreCleared())),
      h("p.price", null, tr("基金每桌付 ", "The fund pays "), h("b", null, roomCards(wholePrice(game, setup)))),
      h(
        "button.button",
        { key: "rules", "data-act": "rules", onclick: () => showRules(game.id, setup.options) },
        tr("规则", "Rules"),
      ),
      h(
        "button.button.primary",
        { key: "save", "data-act": "save", disabled: sender.busy, onclick: save },
        tr("保存", "Save"),
      ),
    ],
  });
  const dialog = openDialog("preset", draw, { wide: true });
}
