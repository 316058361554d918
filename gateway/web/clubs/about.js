/** A club's notice and particulars, leaving it, and sharing it. */

import { onlyHereNote, passOnButtons } from "../app/links.js";
import { post } from "../core/api.js";
import { closeDialogs, confirmed, openDialog, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { facts } from "../core/widgets.js";

/** @import {Hall} from "./hall.js" */

/** @param {Hall} hall */
export function showAbout(hall) {
  const first = hall.feed.club;
  if (!first) return;
  const draw = () => {
    const club = hall.feed.club ?? first;
    const owns = club.role === "owner";
    return {
      title: h("bdi.club-name", null, club.name),
      body: h(
        "div.stack",
        null,
        h(
          "section.part",
          null,
          h("h3", null, tr("公告", "Notice")),
          h("p.club-notice", { class: !club.notice && "note" }, club.notice || tr("暂无公告", "No notice")),
        ),
        facts([
          [tr("圈号", "Id"), club.id],
          [tr("圈主", "Owner"), h("bdi", null, club.owner.name)],
          [tr("成员", "Members"), club.members],
        ]),
        h(
          "p.note",
          null,
          tr("桌费由亲友圈基金支付，你无需房卡。", "The club's fund pays for its tables: they cost you nothing."),
        ),
        club.distinct_networks &&
          h("p.note", null, tr("同一网络的玩家不能同桌。", "Players on one network cannot share a table.")),
        owns &&
          h(
            "p.note",
            null,
            tr(
              "圈主要先在“管理”里转让或解散，才能退出。",
              "To leave, first hand the club over or close it, under Manage.",
            ),
          ),
      ),
      footer: [
        !owns &&
          h(
            "button.button",
            { "data-act": "leave", onclick: () => leave(hall, club.name) },
            icon("exit"),
            tr("退出亲友圈", "Leave the club"),
          ),
        h(
          "button.button.primary",
          { "data-act": "share", onclick: () => hall.showShare() },
          icon("share"),
          tr("邀请加入", "Share"),
        ),
      ],
    };
  };
  openDialog("about", draw, { address: "about" });
}

/** @param {Hall} hall @param {string} name */
async function leave(hall, name) {
  const question = tr(`退出“${name}”？再加入需要重新申请。`, `Leave ${name}? To come back you must apply again.`);
  if (!(await confirmed(question, tr("退出", "Leave")))) return;
  hall.leaving = true;
  hall.leaving = Boolean(await orToast(post(`/clubs/${hall.id}/leave`)));
  if (!hall.leaving) return;
  if (hall.isOpen) closeDialogs();
  toast(tr("已退出亲友圈", "You have left the club"));
}

/** @param {{id: string, name: string}} club */
export function showShare({ id, name }) {
  const url = `${location.origin}/c/${id}`;
  const message = tr(`邀你加入亲友圈“${name}”，圈号 ${id}`, `Join the club ${name}, id ${id}`);
  const qr = {
    src: `/c/${id}/qr.svg?${new URLSearchParams({ origin: location.origin })}`,
    alt: tr("亲友圈二维码", "The club's link as a QR code"),
  };
  const draw = () => ({
    title: tr("邀请加入亲友圈", "Share the club"),
    body: h(
      "div.invite",
      null,
      h("img.qr", qr),
      h(
        "div.stack.centred",
        null,
        h("bdi.club-name", null, name),
        h("b.big-code", null, id),
        h("p.code.note", null, url),
        h(
          "p.note",
          null,
          tr(
            "朋友扫码或输入圈号申请，管理员同意后加入。",
            "Friends apply by the link or the id, and a manager lets them in.",
          ),
        ),
      ),
      onlyHereNote(),
    ),
    footer: passOnButtons(message, url),
  });
  openDialog("club-share", draw, { address: "share" });
}
