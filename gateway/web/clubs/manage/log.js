/** What the managers have done, in words, for the owner. */

import { h } from "../../core/dom.js";
import { dateTime, tr } from "../../core/i18n.js";
import { PagedList } from "../../hosting/paged-list.js";
import { named } from "../../hosting/parts.js";
import { roomCards } from "../../lobby/terms.js";
import { openClubPage } from "./page.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Named} from "./types.js" */
/** @typedef {{id: number, at: number, by: Named, action: string, players: Named[], detail: Record<string, any>}} LogEntry */

/** Chinese and English. `{who}` is whom it concerned, and other braces name a detail. @type {Record<string, [string, string]>} */
export const SENTENCES = {
  create: ["创建了亲友圈“{name}”", "founded the club “{name}”"],
  hand_over: ["把亲友圈转让给 {who}", "handed the club over to {who}"],
  close: ["解散了亲友圈", "closed the club"],
  fund: ["向基金存入{cards}", "put {cards} into the fund"],
  approve: ["同意 {who} 加入", "approved {who}"],
  refuse: ["拒绝了 {who} 的申请", "refused {who}"],
  remove: ["把 {who} 移出亲友圈", "removed {who} from the club"],
  leave: ["退出了亲友圈", "left the club"],
  block: ["拉黑了 {who}", "blocked {who}"],
  unblock: ["解除了对 {who} 的拉黑", "unblocked {who}"],
  appoint: ["把 {who} 设为管理员", "made {who} a manager"],
  demote: ["取消了 {who} 的管理员", "made {who} a plain member"],
  suspend: ["暂停了 {who} 的游戏", "suspended {who} from play"],
  reinstate: ["恢复了 {who} 的游戏", "let {who} play again"],
  remark: ["把 {who} 备注为“{remark}”", "set the remark on {who} to “{remark}”"],
  no_remark: ["清除了 {who} 的备注", "cleared the remark on {who}"],
  add_preset: ["添加了玩法“{name}”", "added the preset “{name}”"],
  change_preset: ["修改了玩法“{name}”", "changed the preset “{name}”"],
  remove_preset: ["删除了玩法“{name}”", "removed the preset “{name}”"],
  keep_apart: ["禁止 {who} 同桌", "kept {who} apart"],
  allow_together: ["允许 {who} 同桌", "let {who} share a table again"],
  kick: ["把 {who} 移出牌桌 {room}", "removed {who} from table {room}"],
  free_seat: ["清空了牌桌 {room} 的一个座位", "cleared a seat at table {room}"],
  disband: ["解散了牌桌 {room}", "disbanded table {room}"],
  name: ["把名称改为“{name}”", "renamed the club “{name}”"],
  notice: ["把公告改为“{notice}”", "set the notice to “{notice}”"],
  no_notice: ["清除了公告", "cleared the notice"],
  low_cards: ["把房卡不足提醒设为{low_cards}张", "set the low-balance warning to {low_cards}"],
  no_low_cards: ["把房卡不足提醒设为0张", "set the low-balance warning to 0"],
  distinct_networks: ["禁止同一网络同桌", "kept people on one network apart"],
  no_distinct_networks: ["允许同一网络同桌", "let people on one network share a table"],
};

/** @param {string} clubId */
export function showLog(clubId) {
  /** @type {PagedList<LogEntry>} */
  const log = new PagedList(`/clubs/${clubId}/log`, "entries");
  return openClubPage(clubId, "log", {
    read: () => log.read(),
    draw: () => ({
      title: tr("日志", "Log"),
      body: h("div.stack", null, log.view(row, tr("还没有记录", "Nothing yet"))),
    }),
  });
}

/** @param {LogEntry} entry */
function row(entry) {
  const sentences = sentenceKeys(entry).map((key, at) => [at > 0 && tr("，", ", and "), sentence(key, entry)]);
  return h(
    "li.line",
    { key: entry.id, "data-action": entry.action },
    h("div", null, h("p", null, named(entry.by), " ", sentences), h("p.note", null, dateTime(entry.at))),
  );
}

/** One change of the settings may have several. @param {LogEntry} entry */
function sentenceKeys({ action, players, detail }) {
  if (action === "settings") return Object.keys(detail).map((key) => (detail[key] ? key : `no_${key}`));
  if (action === "remark" && !detail.remark) return ["no_remark"];
  return [action === "kick" && !players.length ? "free_seat" : action];
}

/** @param {string} key @param {LogEntry} entry @returns {Child} */
function sentence(key, { players, detail }) {
  /** @param {string} blank */
  const filled = (blank) => {
    if (blank === "who") return players.map((who, at) => [at > 0 && tr("、", ", "), named(who)]);
    return blank === "cards" ? roomCards(detail.amount) : h("bdi", null, detail[blank]);
  };
  // A newer server may log what this page has no words for.
  const [zh, en] = SENTENCES[key] ?? [key, key];
  return tr(zh, en)
    .split(/[{}]/)
    .map((piece, at) => (at % 2 ? filled(piece) : piece));
}
