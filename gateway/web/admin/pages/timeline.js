/** What has happened to the cluster: the cause, rooms and duration of each failover, move, split and merge. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { feed } from "../feed.js";
import { load } from "../loading.js";
import { blank, lamp, once, pager, panel } from "../parts.js";
import { route, withQuery } from "../route.js";
import { causeName, duration, eventName, moment, roomCount, short } from "../words.js";

/** @import {ClusterEvent} from "../types.js" */

export function timelinePanel() {
  const latest = feed.status?.latest_events ?? [];
  // Each push names the newest event, so the list is read only when there is a new one.
  const query = { limit: 12, before: route().query.before, newest: latest[0]?.id };
  const loaded = load("timeline", withQuery("/admin/timeline", query), 30_000);
  const known = { ...loaded, data: loaded.data ?? { events: latest, next: null } };
  return panel(
    "timeline",
    { title: tr("时间线", "Timeline"), stale: loaded.stale },
    once(known, ({ events, next }) => [eventList(events), pager(next)]),
  );
}

/** @param {ClusterEvent[]} events */
export function eventList(events) {
  return events.length
    ? h("ol.events", null, events.map(eventLine))
    : blank(tr("还没有事件", "Nothing has happened yet"));
}

/** @param {ClusterEvent} event */
function eventLine({ id, at, kind, cause, shard, from_node, to_node, rooms, duration_s }) {
  const unplanned = (kind === "failover" && cause !== "restart") || cause === "lost";
  const nodes = [...new Set([from_node, to_node].filter(Boolean))].map(short).join(" → ");
  const subject = shard === null ? "" : tr(` · 分片 ${shard}`, ` · shard ${shard}`);
  const took = ["drained", "split", "merge"].includes(kind) ? tr("用时", "took") : tr("暂停", "paused");
  const facts = [
    kind === "node_left" && cause === "restart" ? tr("集群重启", "the cluster was restarted") : causeName(cause),
    rooms !== null && roomCount(rooms),
    duration_s !== null && `${took} ${duration(duration_s)}`,
  ];
  return h(
    "li",
    { key: id, "data-event": kind },
    lamp(unplanned ? "critical" : ["node_joined", "drained"].includes(kind) ? "ok" : "notice"),
    h("p", null, h("b", null, eventName(kind), subject), " ", h("span.mono", null, nodes)),
    h("time", null, moment(at)),
    h("p.note", null, facts.filter(Boolean).join(" · ")),
  );
}
