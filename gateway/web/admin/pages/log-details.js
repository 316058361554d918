/** What an entry of the audit log says beyond its action. Any key may be missing: erasure takes out the personal ones. */

import { h } from "../../core/dom.js";
import { signed, tr } from "../../core/i18n.js";
import { tag } from "../parts.js";
import { changeInWords } from "../settings/catalogue.js";
import { accessName, lengthOfTime, number } from "../words.js";

/** @import {LogEntry} from "../types.js" */

/** @param {LogEntry} entry */
export function details({ action, detail }) {
  return [
    detail.amount ? tag(signed(detail.amount), "notice") : null,
    "charge" in detail && tag(detail.charge ? tr("扣卡", "with charge") : tr("不扣卡", "no charge")),
    "read_only" in detail && tag(accessName(detail).toLowerCase()),
    detail.seconds ? tag(lengthOfTime(detail.seconds), "notice") : null,
    "report" in detail && h("span.mono", null, `#${detail.report}`),
    action === "rename" && renaming(detail),
    action === "import_players" && importing(detail),
    Object.entries(detail.changes ?? {}).map(([path, change]) => changeInWords(path, change)),
    [detail.external_id, detail.url].map((words) => words && h("bdi.code", null, words)),
    detail.unconfirmed && tag(tr("未确认是否生效", "unconfirmed"), "warning"),
    [detail.text, detail.reason, detail.flag].map((words) => words && h("bdi.note", null, words)),
  ];
}

/** @param {LogEntry["detail"]} detail */
function renaming({ was, name, lock, picture_removed }) {
  return [
    was !== name && h("span", null, h("bdi", null, was), " → ", h("bdi", null, name)),
    tag(lock ? tr("锁定", "locked") : tr("不锁定", "unlocked")),
    picture_removed && tag(tr("删除头像", "picture removed")),
  ];
}

/** @param {LogEntry["detail"]} detail */
function importing(detail) {
  const labels = {
    rows: tr("行数", "rows"),
    added: tr("新增", "added"),
    credited: tr("补入房卡", "credited"),
    unchanged: tr("未变", "unchanged"),
    bad: tr("有误", "bad"),
    cards: tr("房卡", "cards"),
    names_cleaned: tr("整理昵称", "names cleaned"),
  };
  const counts = Object.entries(labels).flatMap(([key, label]) =>
    detail[key] ? [`${label} ${number(detail[key])}`] : [],
  );
  return [h("span.note", null, counts.join(" · ")), !detail.finished && tag(tr("未完成", "unfinished"), "warning")];
}
