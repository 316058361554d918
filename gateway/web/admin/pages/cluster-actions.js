/** Draining a node, moving a shard and rebalancing. */

import { openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { feed } from "../feed.js";
import { actButton, blank, particulars } from "../parts.js";
import { href } from "../route.js";
import { NONE, number, percent, roomCount, shardState, short } from "../words.js";

/** @import {ClusterNode, Shard} from "../types.js" */

const openNodes = () => feed.status?.nodes.filter(({ draining, silent }) => !draining && !silent) ?? [];

/** @param {ClusterNode} node */
export function drain({ id, rooms }) {
  const last = openNodes().every((node) => node.id === id);
  const moves = tr(
    `它的 ${roomCount(rooms)}会迁到其他节点，玩家不会掉线。之后它不再接收新房间。`,
    `Its ${roomCount(rooms)} will move to other nodes, and no player is disconnected. It takes no new rooms from now on.`,
  );
  const stays = tr(
    "没有别的节点可以接手：现有房间留在原处，而且任何人都不能再开新房间，直到取消排空或有新节点加入。",
    "No other node can take over. Its rooms stay where they are, and nobody can create a room until you undrain it or a node joins.",
  );
  ask("drain", {
    title: tr(`排空节点 ${short(id)}`, `Drain node ${short(id)}`),
    says: last ? h("span.problem", null, stays) : moves,
    yes: tr("排空", "Drain"),
    danger: last,
    path: `/admin/nodes/${id}/drain`,
    done: () => tr("开始排空", "The drain has begun"),
  });
}

/** @param {ClusterNode} node */
export function undrain({ id }) {
  ask("undrain", {
    title: tr(`取消排空 ${short(id)}`, `Undrain node ${short(id)}`),
    says: tr(
      "它会重新接收新房间。要把现有房间迁回来，请再重新均衡。",
      "It takes new rooms again. To bring open ones back, rebalance afterwards.",
    ),
    yes: tr("取消排空", "Undrain"),
    path: `/admin/nodes/${id}/undrain`,
    done: () => tr("节点已恢复接收房间", "The node takes rooms again"),
  });
}

export function rebalance() {
  ask("rebalance", {
    title: tr("重新均衡", "Rebalance"),
    says: tr(
      "房间会从忙的节点迁到闲的节点，直到负载均匀；本来就均匀则不会迁移。玩家不会掉线。",
      "Rooms move from busy nodes to quiet ones until the load is even. If it already is, nothing moves. No player is disconnected.",
    ),
    yes: tr("开始", "Rebalance"),
    path: "/admin/rebalance",
    done: () => tr("开始重新均衡", "Rebalancing has begun"),
  });
}

/** @param {number} id */
export function showShard(id) {
  openDialog("shard", ({ close }) => {
    const [title, shard] = [tr(`分片 ${id}`, `Shard ${id}`), feed.status?.shards.find((each) => each.id === id)];
    if (!shard) return { title, body: blank(tr("这个分片已被回收", "This shard has been retired")) };
    const onMove = () => {
      close();
      move(shard);
    };
    return {
      title,
      body: particulars([
        [tr("状态", "State"), shardState(shard.state)],
        [tr("房间", "Rooms"), number(shard.rooms)],
        [tr("CPU（单核）", "CPU, of one core"), percent(shard.load)],
        [tr("节点", "Node"), h("span.mono", null, short(shard.node))],
        [tr("进程号", "Process"), shard.pid ?? NONE],
        [tr("任期", "Epoch"), shard.epoch],
      ]),
      footer: [
        h("a.button.small", { href: href("rooms", { shard: id }) }, tr("查看房间", "See its rooms")),
        actButton("move", tr("迁移…", "Move…"), onMove, { disabled: feed.status?.map_is_stale }),
      ],
    };
  });
}

/** @param {Shard} shard */
function move({ id, rooms, node: from }) {
  /** @param {ClusterNode} node */
  const choice = (node) => ({
    value: node.id,
    label: short(node.id) + (node.id === from ? tr("（原节点）", " (same node)") : ""),
  });
  const choices = [{ value: null, label: tr("最闲的节点", "The quietest") }, ...openNodes().map(choice)];
  ask("move", {
    title: tr(`迁移分片 ${id}`, `Move shard ${id}`),
    says: tr(
      `它的 ${roomCount(rooms)}会交给一个新的 actor，其间暂停片刻，玩家不会掉线。`,
      `A new actor takes its ${roomCount(rooms)}, which pause for a moment. No player is disconnected.`,
    ),
    fields: [{ name: "node", label: tr("迁到", "To"), choices }],
    yes: tr("迁移", "Move"),
    path: `/admin/shards/${id}/move`,
    done: () => tr("开始迁移", "The move has begun"),
  });
}
