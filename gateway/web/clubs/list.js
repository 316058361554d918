/** The player's clubs and applications, founding a club, and finding one by its id. */

import { post, Refused } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar } from "../core/widgets.js";
import { signedIn } from "../lobby/sign-in.js";
import { withdraw } from "./application.js";
import { manages, memberCount, styled } from "./common.js";
import { openClub, visitClub } from "./entry.js";
import { clubMarks, myClubs, refreshClubs } from "./strip.js";

/** @import {MyClub} from "./types.js" */

export async function showClubs() {
  if (!(await styled())) return;
  const draw = () => {
    const clubs = myClubs() ?? [];
    const about = tr(
      "亲友圈是熟人的固定牌室：圈主定好玩法、出房卡，成员随时来坐，战绩自动统计。",
      "A club is a standing place for friends to play. Its owner sets the games and pays for the tables, members sit down whenever they like, and the results are kept.",
    );
    return {
      title: tr("亲友圈", "Clubs"),
      body: clubs.length ? h("ul.list", null, clubs.map(line)) : h("p.clubs-about", null, icon("group"), about),
      footer: [
        h("button.button", { "data-act": "found", onclick: showFounding }, tr("创建亲友圈", "Found a club")),
        h("button.button.primary", { "data-act": "find", onclick: showFinding }, tr("加入亲友圈", "Join a club")),
      ],
    };
  };
  openDialog("clubs", draw, { address: "clubs" });
  refreshClubs().then(
    (read) => read || toast(tr("没能读取你的亲友圈，请检查网络", "Your clubs could not be read. Check your network")),
  );
}

/** @param {MyClub} club */
function line(club) {
  const { id, role, tables } = club;
  const about = [
    manages(club) && (role === "owner" ? tr("圈主", "Owner") : tr("管理员", "Manager")),
    id,
    memberCount(club.members),
    tables && tr(`${tables}桌`, tables === 1 ? "1 table" : `${tables} tables`),
  ];
  return h(
    "li.line.club-line",
    { key: id },
    h(
      "button.club-open",
      { "data-club": id, onclick: () => openClub(id) },
      avatar(club),
      h(
        "span",
        null,
        h("b", null, h("bdi.name", null, club.name), clubMarks(club)),
        h("span.note", null, about.filter(Boolean).join(" · ")),
      ),
      role !== "applicant" && icon("next"),
    ),
    role === "applicant" &&
      h("button.button.small", { "data-act": "withdraw", onclick: () => withdraw(id) }, tr("撤回", "Withdraw")),
  );
}

export async function showFounding() {
  if (!(await signedIn())) return;
  const words = () => ({
    title: tr("创建亲友圈", "Found a club"),
    label: tr("亲友圈名称", "The club's name"),
    note: tr(
      "创建免费。之后添加玩法、往基金里放房卡，再邀请朋友。",
      "It is free. Then add a preset, put room cards in the fund, and invite your friends.",
    ),
    submit: tr("创建", "Found it"),
  });
  /** A second try after a lost network must open the same club, and not found another. @type {string | undefined} */
  let id;
  ask("new-club", words, {}, async (name) => {
    id ??= (await post("/clubs", { name })).id;
    await visitClub(String(id));
  });
}

export function showFinding() {
  const words = () => ({
    title: tr("加入亲友圈", "Join a club"),
    label: tr("七位圈号", "The club's seven-digit id"),
    note: tr("向圈里的朋友要圈号，也可以粘贴邀请链接。", "Ask a member for the id, or paste their link."),
    submit: tr("查找", "Find it"),
  });
  ask("find-club", words, { inputmode: "numeric" }, async (typed) => {
    const id = clubIdIn(typed);
    if (!id)
      throw new Refused({ code: "bad_request", message: "圈号是七位数字", message_en: "A club's id has seven digits" });
    await visitClub(id);
  });
}

/** A pasted invitation may hold other numbers, so its link counts first. @param {string} pasted */
function clubIdIn(pasted) {
  const plain = pasted.normalize("NFKC").replace(/\p{Cf}/gu, "");
  const found = plain.match(/\/c\/(\d{7})(?!\d)/) ?? plain.match(/(?:^|\D)(\d(?:[\s-]*\d){6})(?!\d)/);
  return found?.[1].replace(/\D/g, "");
}

/**
 * A dialog with one field.
 * @param {string} name its step too
 * @param {() => {title: string, label: string, note: string, submit: string}} words
 * @param {import("../core/dom.js").Props} props of the field
 * @param {(entered: string) => Promise<void>} act may throw `Refused`
 */
function ask(name, words, props, act) {
  let problem = "";
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    problem = "";
    try {
      await act(String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("entered")).trim());
      dialog.close();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      problem = error.message;
    }
    dialog.redraw();
  };
  const draw = () => {
    const { title, label, note, submit } = words();
    const field = { name: "entered", required: true, autofocus: true, autocomplete: "off", ...props };
    return {
      title,
      body: h(
        "form.stack.centred",
        { id: name, onsubmit },
        h("input.input", { ...field, placeholder: label, "aria-label": label }),
        problem && h("p.problem", { role: "alert" }, problem),
        h("p.note", null, note),
      ),
      footer: h("button.button.primary", { form: name, "data-act": "enter" }, submit),
    };
  };
  const dialog = openDialog(name, draw, { address: name });
}
