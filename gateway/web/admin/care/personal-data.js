/** Exporting and erasing a player. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { roomCards } from "../../lobby/terms.js";
import { ask, reasonField } from "../ask.js";
import { actButton, roomLink, saveFile } from "../parts.js";
import { whenSettledLater } from "../unsettled.js";

/** @import {Player} from "../types.js" */

whenSettledLater("/admin/players/*/export", saveData);

/** @param {Player} player */
export const dataButtons = (player) => [
  actButton("export-player", tr("导出…", "Export…"), () => exportData(player)),
  actButton("erase", tr("注销…", "Erase…"), () => erase(player), { class: "red" }),
];

/** @param {Player} player */
function exportData({ id, name }) {
  ask("export-player", {
    title: tr("导出玩家数据", "Export the player's data"),
    says: [
      tr("下载一个 JSON 文件，内含本站保存的 ", "You get a JSON file with all that is stored about "),
      h("bdi", null, name),
      tr(" 的全部数据。", "."),
    ],
    fields: [reasonField()],
    yes: tr("导出", "Export"),
    path: `/admin/players/${id}/export`,
    done: saveData,
  });
}

/** @param {{player: {id: string}}} data */
function saveData(data) {
  saveFile(
    new Blob([JSON.stringify(data, null, 2)], { type: "application/json" }),
    `paizhuo-player-${data.player.id}.json`,
  );
  return tr("已导出", "Exported");
}

/** @param {string} code */
const inRoom = (code) => [
  tr("玩家在房间 ", "A player cannot be erased while room "),
  roomLink(code, code),
  tr(
    " 里还有座位，或是它的房主，所以现在不能注销。请等它结束，或到房间页面结束它。",
    " seats them, keeps a seat for them or has them as its host. Wait until it is over, or end it on its page.",
  ),
];

/** @param {Player} player */
function erase({ id, name, cards, room, clubs = [] }) {
  // Unlike a name, this is easy to type and belongs to one player.
  const proof = id.slice(-6);
  const asked = tr(`请输入 ID 的最后六位 ${proof} 来确认。`, `To confirm, type the end of their id: ${proof}`);
  const effects = [
    tr(
      "昵称、头像、外部 ID、微信绑定、聊天和相关举报都会删除。",
      "Their name, picture, ids, chat and reports are deleted.",
    ),
    cards > 0 && tr(`${roomCards(cards)}会被收回。`, `Their ${roomCards(cards)} will be taken back.`),
    clubs.some(({ role }) => role === "owner") &&
      tr(
        "名下的亲友圈会转给最早的管理员或成员，没有则解散。",
        "A club that they own goes to a manager or a member, or else closes.",
      ),
    tr("别人的战绩和房卡账目保留。", "Others' matches and the ledger stand."),
  ];
  const input = { required: true, pattern: proof, title: asked, autocapitalize: "off", spellcheck: "false" };
  ask("erase", {
    title: tr("永久注销玩家", "Erase the player for good"),
    says: [h("b", null, h("bdi", null, name)), tr(" 会被永久注销，无法撤销。", " is erased. This cannot be undone.")],
    shows: (refusal) => [
      h(
        "ul.consequences",
        null,
        effects.map((effect) => effect && h("li", null, effect)),
      ),
      room && !refusal && h("p.caution.is-warning", { "data-note": "in-room" }, inRoom(room)),
      h("p", null, asked),
    ],
    fields: [{ name: "proof", label: tr("确认", "Confirm"), input }, reasonField()],
    body: ({ reason }) => ({ reason }),
    yes: tr("永久注销", "Erase for good"),
    danger: true,
    path: `/admin/players/${id}/erase`,
    advice: ({ code, details }) => code === "player_in_room" && inRoom(details.room),
    done: () => tr("已注销", "Erased"),
  });
}
