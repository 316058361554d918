/** Reporting another seat to the operator. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { choiceRow } from "../core/widgets.js";

const LONGEST_NOTE = 300;

const kinds = () => [
  { value: "abuse", label: tr("辱骂骚扰", "Abuse") },
  { value: "collusion", label: tr("串通作弊", "Collusion") },
  { value: "stalling", label: tr("故意拖延", "Stalling") },
  { value: "name", label: tr("昵称或头像", "Name or picture") },
  { value: "other", label: tr("其他", "Other") },
];

/** @param {string} match @param {{seat: number, player?: string, name: string}[]} others who may be reported */
export function showSeatReport(match, others) {
  const form = { seat: others.length === 1 ? others[0].seat : -1, kind: "", note: "", problem: "", busy: false };
  /** @param {Partial<typeof form>} changes */
  const change = (changes) => {
    Object.assign(form, { problem: "" }, changes);
    dialog.redraw();
  };
  const send = async () => {
    const { seat, kind, note } = form;
    const player = others.find((other) => other.seat === seat)?.player;
    if (!player || !kind) return change({ problem: tr("请选择玩家和原因", "Choose a player and a reason") });
    change({ busy: true });
    try {
      await post(`/matches/${encodeURIComponent(match)}/report`, { seat, player, kind, note: note.trim() });
      dialog.close();
      toast(tr("举报已提交给运营方", "Your report has gone to the operator"));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const left = ["stale", "seat_empty"].includes(error.code);
      const problem = left ? tr("这位玩家已离开座位", "That player has left the seat") : error.message;
      change({ busy: false, problem });
      if (!open) toast(problem);
    }
  };
  const people = others.map(({ seat, name }) => ({ value: seat, label: h("bdi.name", null, name) }));
  const label = tr("补充说明（选填）", "What happened (optional)");
  const oninput = (/** @type {InputEvent} */ event) => {
    form.note = /** @type {HTMLTextAreaElement} */ (event.target).value;
  };
  const attached =
    session.info.chat_days > 0 && tr("这一桌最近的聊天记录会一并提交。", "This table's recent chat is attached. ");
  const draw = () => ({
    title: tr("举报玩家", "Report a player"),
    body: h(
      "div.stack.seat-report",
      null,
      choiceRow("seat", tr("玩家", "Player"), people, form.seat, (seat) => change({ seat })),
      choiceRow("kind", tr("原因", "Reason"), kinds(), form.kind, (kind) => change({ kind })),
      h("textarea.input", {
        name: "note",
        rows: 2,
        maxlength: LONGEST_NOTE,
        placeholder: label,
        "aria-label": label,
        oninput,
      }),
    ),
    footer: [
      form.problem
        ? h("p.price.problem", { role: "alert" }, form.problem)
        : h("p.price.note", null, attached, tr("对方不会知道。", "The player is not told.")),
      h("button.button.primary", { "data-act": "send", disabled: form.busy, onclick: send }, tr("提交", "Send")),
    ],
  });
  let open = true;
  const onClose = () => {
    open = false;
  };
  const dialog = openDialog("seat-report", draw, { wide: true, onClose });
}
