/** The back office's two ways to follow events: the feed, and webhooks. */

import { copy } from "../../app/links.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { feed } from "../feed.js";
import { load } from "../loading.js";
import { actButton, blank, once, panel, particulars, tag } from "../parts.js";
import { showSecret } from "../secret.js";
import { session } from "../session.js";
import { whenSettledLater } from "../unsettled.js";
import { counted, moment, number } from "../words.js";

/** @typedef {{id: string, url: string, delivered_at: number | null, waiting: number, failures: number, error: string | null, due_at: number}} Webhook */

whenSettledLater("/admin/webhooks", showSigningSecret);

export function feedPanel() {
  const address = `${location.origin}/api/v1/admin/events`;
  const tools = h("button.button.small", { "data-act": "copy-feed", onclick: () => copy(address) }, tr("复制", "Copy"));
  const use = tr(
    "新玩家、房卡变动和结束的对局，按顺序排列。用只读令牌轮询，把上次的 next 作为 after 传入。",
    "New players, cards moved and matches closed, in order. Poll it with a read-only token, and send the last “next” as “after”.",
  );
  return panel("feed", { title: tr("事件流", "The feed"), tools }, h("p.code", null, address), h("p.note", null, use));
}

export function webhooksPanel() {
  const loaded = load("webhooks", "/admin/webhooks", 2000);
  const tools = session.operator?.manages_tokens && actButton("add-webhook", tr("添加…", "New webhook…"), add);
  const none = tr(
    "还没有。回调会把事件流推送到你的服务器。",
    "None yet. A webhook posts the feed's events to your server.",
  );
  return panel(
    "webhooks",
    { title: tr("回调（Webhook）", "Webhooks"), tools, stale: loaded.stale },
    once(loaded, ({ webhooks }) => (webhooks.length ? webhooks.map(webhookRow) : blank(none))),
  );
}

/** @param {Webhook} webhook */
function webhookRow(webhook) {
  const { id, url, delivered_at, waiting, failures, error, due_at } = webhook;
  const working = delivered_at === null ? tag(tr("尚未推送", "Nothing sent yet")) : tag(tr("正常", "Working"), "ok");
  return h(
    "div.stack.webhook",
    { key: id, "data-webhook": id },
    h(
      "div.row",
      null,
      h("bdi.code", null, url),
      failures ? tag(tr("推送失败", "Failing"), "critical") : working,
      h(
        "div.panel-tools",
        null,
        failures > 0 && actButton("retry-webhook", tr("立即重试…", "Retry now…"), () => retry(webhook)),
        session.operator?.manages_tokens && actButton("remove-webhook", tr("删除…", "Remove…"), () => remove(webhook)),
      ),
    ),
    particulars([
      [tr("待推送事件", "Waiting events"), h("span", { "data-waiting": true }, number(waiting))],
      [tr("连续失败", "Failures in a row"), number(failures)],
      [tr("上次送达", "Last delivered"), moment(delivered_at)],
      failures > 0 && [tr("下次尝试", "Next try"), due_at > feed.now ? moment(due_at) : tr("现在", "now")],
      error !== null && [tr("最近的错误", "Last error"), h("bdi.problem", null, error)],
    ]),
  );
}

function add() {
  const input = { required: true, inputmode: "url", placeholder: "https://", autocapitalize: "off" };
  ask("add-webhook", {
    title: tr("添加回调", "New webhook"),
    says: tr(
      "从现在起的每个事件都会推送到这个地址，其中有玩家的昵称和 ID。",
      "Every event from now on is posted to this address, with players' names and ids.",
    ),
    fields: [{ name: "url", label: tr("地址", "Address"), input }],
    yes: tr("添加", "Add"),
    path: "/admin/webhooks",
    done: showSigningSecret,
  });
}

/** @param {{secret: string}} webhook @returns {undefined} */
function showSigningSecret({ secret }) {
  const use = tr("用它校验每次推送的 Paizhuo-Signature。", "Check each delivery's Paizhuo-Signature with it.");
  showSecret("new-webhook", tr("回调的密钥", "The webhook's secret"), secret, use);
}

/** @param {Webhook} webhook */
function retry({ id, url }) {
  ask("retry-webhook", {
    title: tr("重试回调", "Retry the webhook"),
    says: [tr("马上把待推送的事件发给 ", "The waiting events are sent now to "), h("bdi.code", null, url)],
    yes: tr("重试", "Retry"),
    path: `/admin/webhooks/${id}/retry`,
    done: () => tr("正在重试", "Trying again"),
  });
}

/** @param {Webhook} webhook */
function remove({ id, url, waiting }) {
  const events = counted(waiting, "个事件", "waiting event");
  ask("remove-webhook", {
    title: tr("删除回调", "Remove the webhook"),
    says: [
      h("bdi.code", null, url),
      tr(" 不会再收到事件。", " gets no more events."),
      waiting > 0 && tr(`还有 ${events}不会送达。`, ` It will miss ${events}.`),
    ],
    yes: tr("删除", "Remove"),
    danger: true,
    path: `/admin/webhooks/${id}/remove`,
    done: () => tr("已删除", "Removed"),
  });
}
