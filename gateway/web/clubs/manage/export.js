/** A report as a CSV file, or as text to paste where nothing can be downloaded, as in WeChat. */

import { copy } from "../../app/links.js";
import { get } from "../../core/api.js";
import { openDialog, orToast, toast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { daysInWords, queryOf } from "./days.js";

/** @import {Days} from "./days.js" */

/** A text field with more would make a phone crawl. */
const MOST_LINES_SHOWN = 1001;

const inWeChat = () => navigator.userAgent.includes("MicroMessenger");

/** The columns of the text. It may be pasted into a chat, so it has no ids and none of the managers' remarks. @returns {Record<string, string>} */
const headings = () => ({
  closed_at: tr("结束时间", "Ended"),
  room: tr("房间", "Room"),
  preset: tr("玩法", "Preset"),
  hands: tr("局数", "Hands"),
  cards: tr("房卡", "Cards"),
  name: tr("成员", "Member"),
  matches: tr("场次", "Matches"),
  score: tr("得分", "Score"),
  top: tr("大赢家", "Top winner"),
  total: tr("总分", "Total"),
});

/** @param {string} clubId @param {"report" | "matches"} file @param {Days} days @param {string} player empty for everyone */
export async function showExport(clubId, file, days, player) {
  toast(tr("正在导出…", "Exporting…"));
  /** @type {Blob | undefined} */
  const csv = await orToast(get(`/clubs/${clubId}/${file}.csv?${queryOf(days, player)}`));
  if (!csv) return;
  const lines = asLines(readCsv(await csv.text()));
  document.querySelector(".toast")?.remove();
  const href = URL.createObjectURL(csv);
  const download = `paizhuo-club-${clubId}-${file}-${[...new Set([days.from, days.to])].join("-")}.csv`;
  const title = file === "report" ? tr("导出汇总", "Export totals") : tr("导出对局", "Export matches");
  const advice = inWeChat()
    ? tr(
        "微信里不能下载文件。可以复制成文字，粘贴到聊天或表格里。",
        "WeChat downloads no files. Copy the table as text, and paste it into a chat or a spreadsheet.",
      )
    : tr(
        "CSV 文件可以用 Excel 或 WPS 打开。复制的文字不含ID和备注。",
        "A spreadsheet opens the CSV file. The text has no ids or remarks.",
      );
  const cutShort = tr(
    `这里只显示前${MOST_LINES_SHOWN - 1}行，导出的是全部。`,
    `These are the first ${MOST_LINES_SHOWN - 1} rows. You get them all.`,
  );
  const draw = () => ({
    title,
    body: h(
      "div.stack",
      null,
      h("p.note", null, h("b", null, daysInWords(days)), " · ", advice),
      h(
        "textarea.input.table-text",
        { readonly: true, rows: 8, wrap: "off", "aria-label": title },
        lines.slice(0, MOST_LINES_SHOWN).join("\n"),
      ),
      lines.length > MOST_LINES_SHOWN && h("p.note", null, cutShort),
    ),
    footer: [
      h(
        "button.button.primary",
        { "data-act": "copy", onclick: () => copy(lines.join("\n")) },
        icon("copy"),
        tr("复制文字", "Copy as text"),
      ),
      !inWeChat() &&
        h(
          "a.button.blue",
          { href, download, "data-act": "download" },
          icon("download"),
          tr("下载 CSV", "Download CSV"),
        ),
    ],
  });
  openDialog("export", draw, { wide: true, onClose: () => URL.revokeObjectURL(href) });
}

/** @param {string} text whose every row ends with CRLF @returns {string[][]} */
function readCsv(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r\n)/g)) {
    rows[rows.length - 1].push(bare ?? quoted.replace(/""/g, '"'));
    if (end !== ",") rows.push([]);
  }
  return rows.slice(0, -1);
}

/** Cells keep the apostrophe with which the server stops a spreadsheet from running a name. @param {string[][]} rows */
function asLines([keys, ...rows]) {
  const names = headings();
  const columns = keys.flatMap((key, at) => (key in names ? [at] : []));
  // A spreadsheet would take a leading quote for the start of a cell that runs on over the next ones.
  const cell = (/** @type {string} */ text) => (text.startsWith('"') ? `'${text}` : text);
  return [keys.map((key) => names[key]), ...rows].map((row) => columns.map((at) => cell(row[at])).join("\t"));
}
