/** What a manager may do with one person. */

import { session } from "../../app/session.js";
import { confirmed, openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { dateTime, tr } from "../../core/i18n.js";
import { change } from "../../hosting/live.js";
import { emptyNote, named, smallButton } from "../../hosting/parts.js";
import { section } from "../../table/summary.js";
import { form, Sender, saved, typed } from "./page.js";
import { person } from "./people.js";

/** @import {Member} from "./types.js" */

/** @param {string} clubId @param {Member} who */
const pathOf = (clubId, who) => `/clubs/${clubId}/members/${encodeURIComponent(who.player)}`;

/** @param {string} clubId @param {Member} who @param {string | null} role @param {string} done */
export const setRole = (clubId, who, role, done) => change(pathOf(clubId, who), { role }, done);

const playGoesOn = () => tr("正在打的牌局不受影响。", "A match in play goes on.");

/** @param {string} clubId @param {Member} who */
export async function block(clubId, who) {
  const question = [
    tr("拉黑 ", "Block "),
    named(who),
    who.role === "applicant"
      ? tr("？对方不能再申请加入。", "? They cannot apply again.")
      : [tr("？对方会被移出，也不能再申请加入。", "? They are removed, and cannot apply again. "), playGoesOn()],
  ];
  return (await confirmed(question, tr("拉黑", "Block"))) && setRole(clubId, who, "blocked", tr("已拉黑", "Blocked"));
}

/** @param {string} clubId @param {Member} who */
async function remove(clubId, who) {
  const question = [
    tr("把 ", "Remove "),
    named(who),
    tr(" 移出亲友圈？对方可以重新申请。", " from the club? They may apply again. "),
    playGoesOn(),
  ];
  return (await confirmed(question, tr("移出", "Remove"))) && setRole(clubId, who, null, tr("已移出", "Removed"));
}

/** @param {string} clubId @param {Member} who */
async function appoint(clubId, who) {
  const question = [
    tr("让 ", "Make "),
    named(who),
    tr(
      " 当管理员？管理员可以管理成员和玩法，查看基金和所有人的战绩。",
      " a manager? Managers look after members and presets, and see the fund and everyone's results.",
    ),
  ];
  if (await confirmed(question)) await setRole(clubId, who, "manager", tr("已设为管理员", "Appointed"));
}

/** @param {string} clubId @param {Member} opened @param {() => Member[]} everyone as last read */
export function showMember(clubId, opened, everyone) {
  const sender = new Sender();
  /** @type {string | null} */
  let draft = null;
  /** @param {Member} who */
  const remarkForm = (who) => {
    const remark = draft ?? who.remark;
    const field = typed("remark", tr("备注", "Remark"), (text) => {
      draft = text;
    });
    return form(
      ".inline",
      () => sender.send(`${pathOf(clubId, who)}/remark`, { remark }, saved()),
      h("input.input", { ...field, value: remark, placeholder: tr("只有管理员看得到", "Only managers see it") }),
      smallButton("save-remark", tr("保存", "Save"), null),
    );
  };
  /** @param {Member} who @param {() => void} close */
  const details = (who, close) => {
    const owns = everyone().some(({ player, role }) => role === "owner" && player === session.me?.id);
    const since = who.role === "blocked" ? tr("拉黑于 ", "Blocked on ") : tr("加入于 ", "Joined on ");
    return h(
      "div.stack",
      null,
      h("div.line.profile", null, person(who, h("p.note", null, since, dateTime(who.since)))),
      who.note && h("p.applied-with", null, tr("申请留言：", "Applied with: "), h("bdi", null, who.note)),
      section(tr("备注", "Remark"), remarkForm(who), sender.view()),
      h("ul.list", null, actions(clubId, who, owns, close)),
    );
  };
  openDialog("member", ({ close }) => {
    const who = everyone().find(({ player, role }) => player === opened.player && role !== "applicant");
    return {
      title: tr("成员资料", "Member"),
      body: who ? details(who, close) : emptyNote([named(opened), tr(" 已不在亲友圈里", " is no longer in the club")]),
    };
  });
}

/** @param {string} clubId @param {Member} who @param {boolean} owns whether the reader owns the club @param {() => void} close */
function actions(clubId, who, owns, close) {
  /** @param {string} act @param {string} label @param {string} note @param {() => Promise<unknown>} work @param {string} [tone] */
  const action = (act, label, note, work, tone) =>
    h("li.line", { key: act }, h("div.note", null, note), smallButton(act, label, work, { class: tone }));
  /** @param {() => Promise<boolean>} work */
  const thenClose = (work) => async () => (await work()) && close();
  /** @param {boolean} suspended @param {string} done */
  const suspend = (suspended, done) => () => change(`${pathOf(clubId, who)}/suspend`, { suspended }, done);

  if (who.role === "owner") return null;
  if (who.role === "manager" && !owns)
    return h("li.note", null, tr("只有圈主可以处理管理员。", "Only the owner may act on a manager."));
  if (who.role === "blocked") {
    const unblock = thenClose(() => setRole(clubId, who, null, tr("已解除拉黑", "Unblocked")));
    return action(
      "unblock",
      tr("解除拉黑", "Unblock"),
      tr("之后对方可以重新申请", "They may then apply again"),
      unblock,
    );
  }
  const demote = () => setRole(clubId, who, "member", tr("已取消管理员", "Demoted"));
  return [
    who.suspended
      ? action(
          "reinstate",
          tr("恢复游戏", "Reinstate"),
          tr("可以重新入座", "They may sit down again"),
          suspend(false, tr("已恢复游戏", "Reinstated")),
          "green",
        )
      : action(
          "suspend",
          tr("暂停游戏", "Suspend"),
          tr("留在圈里，但不能入座", "They stay, but cannot sit down"),
          suspend(true, tr("已暂停游戏", "Suspended")),
        ),
    owns &&
      (who.role === "manager"
        ? action("demote", tr("取消管理员", "Demote"), tr("变回普通成员", "They become a plain member"), demote)
        : action("appoint", tr("设为管理员", "Appoint"), tr("帮你管理亲友圈", "They become a manager"), () =>
            appoint(clubId, who),
          )),
    action(
      "remove",
      tr("移出", "Remove"),
      tr("以后还可以申请", "They may apply again"),
      thenClose(() => remove(clubId, who)),
    ),
    action(
      "block",
      tr("拉黑", "Block"),
      tr("移出，且不能再申请", "Removed, and cannot apply again"),
      thenClose(() => block(clubId, who)),
      "red",
    ),
  ];
}
