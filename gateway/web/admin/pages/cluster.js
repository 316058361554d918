/** The cluster map: nodes with their shards, sized by rooms and coloured by load, and the parts around them. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { feed } from "../feed.js";
import { actButton, blank, lamp, panel, tag } from "../parts.js";
import {
  counted,
  duration,
  number,
  percent,
  playerCount,
  roomCount,
  shardState,
  short,
  supervisorName,
} from "../words.js";
import { drain, rebalance, showShard, undrain } from "./cluster-actions.js";
import { timelinePanel } from "./timeline.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {ClusterNode, Process, Shard, Status} from "../types.js" */

/** With fewer rooms than this in every shard, none is drawn at full size. */
const FULL_SIZE_ROOMS = 12;

export function clusterPage() {
  const { status } = feed;
  if (!status) return null;
  const { nodes, shards } = status;
  const most = Math.max(FULL_SIZE_ROOMS, ...shards.map(({ rooms }) => rooms));
  const homeless = shards.filter((shard) => !nodes.some(({ id }) => id === shard.node));
  const head = {
    title: tr("节点与分片", "Nodes and shards"),
    tools: actButton("rebalance", tr("重新均衡", "Rebalance"), rebalance, { disabled: status.map_is_stale }),
    stale: feed.lost || status.map_is_stale,
  };
  const waiting = h(
    "article.host.is-silent",
    { key: "none" },
    h("header", null, h("h3", null, tr("等待新节点", "Waiting for a node"))),
    h(
      "div.blocks",
      null,
      homeless.map((shard) => block(shard, shards, most)),
    ),
  );
  const hosts = [nodes.map((node) => host(node, status, most)), homeless.length > 0 && waiting];
  const map =
    nodes.length || homeless.length
      ? h("div.hosts", null, hosts)
      : blank(tr("还没听到任何节点", "No node has been heard of"));
  return [services(status), h("div.beside", null, panel("map", head, advice(nodes), map, key()), timelinePanel())];
}

/** @param {ClusterNode[]} nodes */
function advice(nodes) {
  const names = nodes.filter((node) => node.removable && !node.draining).map(({ id }) => short(id));
  const words = tr(
    `集群空闲，这些节点可以排空后停机：${names.join("、")}`,
    `The cluster is quiet. You may drain and stop: ${names.join(", ")}`,
  );
  return names.length > 0 && h("p.map-advice", null, words);
}

/** @param {Status} status */
function services({ gateways, supervisors, nats, store, gateway }) {
  const unheard = feed.lost || !nats.up;
  /** @param {boolean | null} up @param {Child} name @param {Child} about */
  const line = (up, name, about) =>
    h(
      "li",
      { "data-up": String(up) },
      lamp(up ? "ok" : up === null ? "plain" : "critical"),
      h("b", null, name),
      h("span.note", null, about),
    );
  /** @param {Process} process @param {Child} name @param {string} about */
  const beating = ({ up, age_s }, name, about) => {
    const silence =
      age_s === null
        ? tr("没有心跳", "never heard")
        : tr(`${duration(age_s)} 没有心跳`, `silent for ${duration(age_s)}`);
    return unheard ? line(null, name, tr("未知", "unknown")) : line(up, name, up ? about : silence);
  };
  /** @param {string} name @param {string} title @param {boolean} stale @param {Child} lines */
  const group = (name, title, stale, lines) => panel(name, { title, stale }, h("ul.services", null, lines));
  const gatewayRows = gateways.map((each) => {
    const name = [h("span.mono", null, short(each.id)), each.id === gateway && tag(tr("当前", "this one"))];
    return beating(each, name, each.draining ? tr("正在停止", "stopping") : playerCount(each.sockets));
  });
  const watchers = supervisors.map((each) => {
    const place = each.node && `${short(each.node)} · ${tr(`${each.standbys} 个备用`, `${each.standbys} standing by`)}`;
    return beating(each, supervisorName(each.name), place || `pid ${each.pid}`);
  });
  const answer = store.up === false ? tr("没有响应", "no answer") : duration(store.answered_in_s);
  return h(
    "div.thirds",
    null,
    group("gateways", tr("网关", "Gateways"), unheard, gatewayRows),
    group("supervisors", tr("监管进程", "Supervisors"), unheard, watchers),
    group("foundations", tr("总线与数据库", "Bus and database"), feed.lost, [
      line(nats.up, "NATS", nats.up ? tr("已连接", "connected") : tr("连不上", "unreachable")),
      line(store.up, store.kind === "sqlite" ? "SQLite" : "PostgreSQL", answer),
    ]),
  );
}

/** @param {ClusterNode} node @param {Status} status @param {number} most */
function host(node, { shards, warm }, most) {
  const about = [node.address, node.cores && counted(node.cores, "核", "core"), roomCount(node.rooms)];
  const spare = () =>
    h("span.block.spare", { title: tr("备用的 actor", "An actor that stands by") }, tr("备用", "warm"));
  const blocks = [
    ...shards.filter((shard) => shard.node === node.id).map((shard) => block(shard, shards, most)),
    ...warm.filter((actor) => actor.node === node.id).map(spare),
  ];
  const marks = [node.silent && "is-silent", node.draining && "is-draining", node.parked && "is-parked"];
  return h(
    "article.host",
    { key: node.id, "data-node": node.id, class: marks },
    h(
      "header",
      null,
      h("h3.mono", { title: node.id }, short(node.id)),
      node.silent && tag(tr("无心跳", "Silent"), "critical"),
      node.draining && (node.empty ? tag(tr("已排空", "Drained"), "notice") : tag(tr("排空中", "Draining"), "warning")),
      node.parked && (node.removable ? tag(tr("可移除", "Removable"), "ok") : tag(tr("迁出中", "Emptying"), "notice")),
      node.stranded && tag(tr("等待重新加入", "Yet to rejoin"), "warning"),
      node.draining
        ? actButton("undrain", tr("取消排空", "Undrain"), () => undrain(node))
        : actButton("drain", tr("排空", "Drain"), () => drain(node)),
    ),
    h("p.note", null, about.filter(Boolean).join(" · ")),
    h(
      "div.gauge",
      { style: { "--load": Math.min(1, node.load) } },
      h("i"),
      h("span", null, `CPU ${percent(node.load)}`),
    ),
    h("div.blocks", null, blocks.length ? blocks : blank(tr("没有 actor", "No actors"))),
  );
}

/**
 * Its key has the epoch, so it is seen to arrive after each failover or move.
 * @param {Shard} shard @param {Shard[]} shards @param {number} most
 */
function block({ id, epoch, rooms, load, state, giving_to }, shards, most) {
  const giver = shards.find((other) => other.giving_to === id);
  const flow = giving_to
    ? { mark: `→ #${giving_to}`, words: tr(`房间正迁往分片 ${giving_to}`, `giving rooms to shard ${giving_to}`) }
    : giver && {
        mark: `← #${giver.id}`,
        words: tr(`正接收分片 ${giver.id} 的房间`, `taking rooms from shard ${giver.id}`),
      };
  const doing = flow && state === "serving" ? flow.words : shardState(state);
  const label = `${tr("分片", "Shard")} ${id}: ${roomCount(rooms)}, CPU ${percent(load)}, ${doing}`;
  const style = { "--size": Math.sqrt(rooms / most).toFixed(2), "--load": Math.min(1, load) };
  return h(
    "button.block",
    {
      key: `${id}.${epoch}`,
      "data-shard": id,
      "data-state": state,
      class: [flow && state === "serving" && "is-regrouping"],
      style,
      title: label,
      "aria-label": label,
      onclick: () => showShard(id),
    },
    h("small", null, `#${id}`),
    h("b", null, number(rooms)),
    h("small", null, state === "serving" ? (flow?.mark ?? percent(load)) : shardState(state)),
  );
}

function key() {
  return h(
    "p.note.map-key",
    null,
    h("span", null, tr("每个方块是一个分片：房间越多，方块越大", "Each block is a shard: the more rooms, the larger")),
    h("span", null, tr("空闲", "idle"), h("i"), tr("占满一个核", "a whole core")),
  );
}
