/** All that is stored about the player, as a file, or as text where nothing can be downloaded. */

import { copy } from "../app/links.js";
import { inWeChat } from "../app/picture.js";
import { get } from "../core/api.js";
import { isOpen, openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";

/** A text field with more would make a phone crawl. */
const MOST_SHOWN = 20_000;

export async function showExport() {
  const data = await orToast(get("/me/export"));
  if (!data || !isOpen("account")) return;
  const json = JSON.stringify(data, null, 2);
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  const file = { href, download: "paizhuo-my-data.json", "data-act": "download" };
  const title = tr("我的数据", "Your data");
  const advice = inWeChat()
    ? tr(
        "微信里不能下载文件。可以复制成文字，粘贴到备忘录里保存。",
        "WeChat downloads no files. Copy the text, and paste it into a note.",
      )
    : tr("这是本站保存的你的全部数据，格式为 JSON。", "This is all that the site stores about you, as JSON.");
  const draw = () => ({
    title,
    body: h(
      "div.stack",
      null,
      h("p.note", null, advice),
      h("textarea.input", { readonly: true, rows: 6, wrap: "off", "aria-label": title }, json.slice(0, MOST_SHOWN)),
      json.length > MOST_SHOWN &&
        h("p.note", null, tr("这里只显示开头，导出的是全部。", "This is only the beginning. You get it all.")),
    ),
    footer: [
      h(
        "button.button.primary",
        { "data-act": "copy", onclick: () => copy(json) },
        icon("copy"),
        tr("复制文字", "Copy as text"),
      ),
      !inWeChat() && h("a.button.blue", file, icon("download"), tr("下载文件", "Download")),
    ],
  });
  openDialog("my-data", draw, { wide: true, onClose: () => URL.revokeObjectURL(href) });
}
