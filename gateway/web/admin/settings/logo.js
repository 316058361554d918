/** The site's logo, which is set by itself because it is a file. */

import { Refused, randomId, request } from "../../core/api.js";
import { openDialog, toast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { reloadAll } from "../loading.js";
import { session } from "../session.js";
import { formButton, inputOf } from "./controls.js";

const MOST_BYTES = 256 * 1024;
const TYPES = "image/png,image/jpeg,image/gif,image/webp";

const limits = () => tr("PNG、JPEG、GIF 或 WebP，最大 256 KB。", "PNG, JPEG, GIF or WebP, of up to 256 KB. ");

/** @param {string | null} logo */
export function logoRow(logo) {
  const onchange = (/** @type {Event} */ event) => {
    const file = inputOf(event).files?.[0];
    // Or else choosing the same file again would do nothing.
    inputOf(event).value = "";
    if (file) offer(file);
  };
  const choose = () => /** @type {HTMLElement} */ (document.querySelector("[name=logo]")).click();
  const hint = tr("分享卡片需要至少 300 像素的正方形。", "Share cards want a square of 300 pixels or more.");
  return h(
    "div.setting",
    { key: "logo", "data-setting": "logo" },
    h("div.setting-name", null, h("b", null, tr("站点图标", "Logo")), h("p.note", null, limits(), hint)),
    h(
      "div.row",
      null,
      logo ? h("img.site-logo", { src: logo, alt: tr("站点图标", "Logo") }) : h("span.note", null, tr("无", "None")),
      session.mayAct && h("input", { type: "file", name: "logo", accept: TYPES, hidden: true, onchange }),
      formButton("choose-logo", tr("上传…", "Upload…"), choose),
      logo && formButton("remove-logo", tr("删除…", "Remove…"), remove),
    ),
  );
}

/** Sending a logo twice does no harm, so its key need not outlast the dialog. @param {File} file */
function offer(file) {
  const [key, fits] = [randomId(), file.size <= MOST_BYTES];
  let [preview, busy, open] = ["", false, true];
  let problem = fits ? "" : tr("文件太大。", "This file is too large. ") + limits();
  const upload = async () => {
    [busy, problem] = [true, ""];
    dialog.redraw();
    try {
      await request("POST", "/admin/settings/logo", file, session.token, key);
      dialog.close();
      toast(tr("图标已更新", "The logo is set"));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      problem = error.message;
      if (!open) toast(problem);
    }
    busy = false;
    reloadAll();
  };
  const draw = () => ({
    title: tr("更换站点图标", "Set the logo"),
    body: h(
      "div.stack",
      null,
      h("div.row", null, preview && h("img.site-logo", { src: preview, alt: "" }), h("bdi.code", null, file.name)),
      h("p", null, tr("玩家会马上在大厅看到它。", "Players see it in the lobby at once.")),
      problem && h("p.problem", { role: "alert" }, problem),
    ),
    footer: [
      h(
        "button.button",
        { "data-act": "cancel", onclick: () => dialog.close() },
        busy ? tr("关闭", "Close") : tr("取消", "Cancel"),
      ),
      h(
        "button.button.primary",
        { "data-act": "confirm", disabled: busy || !fits, onclick: upload },
        tr("上传", "Upload"),
      ),
    ],
  });
  const onClose = () => {
    open = false;
  };
  const dialog = openDialog("logo", draw, { onClose });
  // The page's policy allows no blob: pictures.
  const reader = new FileReader();
  reader.onload = () => {
    preview = String(reader.result);
    dialog.redraw();
  };
  if (fits) reader.readAsDataURL(file);
}

function remove() {
  ask("remove-logo", {
    title: tr("删除站点图标", "Remove the logo"),
    says: tr("大厅和分享卡片不再显示它。", "The lobby and share cards no longer show it."),
    yes: tr("删除", "Remove"),
    danger: true,
    path: "/admin/settings/logo/remove",
    done: () => tr("图标已删除", "The logo is removed"),
  });
}
