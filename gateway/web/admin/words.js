/** The API's names and numbers in the reader's language. A name from a newer release is shown as it is. */

import { text, tr } from "../core/i18n.js";
import { session } from "./session.js";

export const NONE = "–";

/** @param {Record<string, [string, string]>} table @returns {(name: string | null) => string} */
const wordsOf = (table) => (name) => (name && Object.hasOwn(table, name) ? tr(...table[name]) : (name ?? ""));

export const phaseName = wordsOf({
  waiting: ["等待开局", "Waiting"],
  playing: ["对局中", "Playing"],
  between: ["局间", "Between hands"],
  started: ["已开局", "Started"],
  set_aside: ["已搁置", "Set aside"],
});

export const endingName = wordsOf({
  finished: ["已打完", "Finished"],
  dissolved: ["投票解散", "Dissolved"],
  disbanded: ["房主解散", "Disbanded"],
  expired: ["超时未开局", "Expired"],
  abandoned: ["无人在线", "Abandoned"],
  operator: ["被管理员结束", "Ended by operator"],
});

export const shardState = wordsOf({
  serving: ["正常", "Serving"],
  opening: ["启动中", "Opening"],
  moving: ["迁移中", "Moving"],
  retiring: ["回收中", "Retiring"],
  recovering: ["转移中", "Failing over"],
  stalled: ["无法写入", "Stalled"],
  silent: ["无心跳", "Silent"],
});

export const supervisorName = wordsOf({
  shards: ["分片", "Shards"],
  votes: ["投票", "Votes"],
  presence: ["在线", "Presence"],
});

export const eventName = wordsOf({
  failover: ["故障转移", "Failover"],
  move: ["迁移", "Move"],
  split: ["拆分", "Split"],
  merge: ["合并", "Merge"],
  park: ["节点闲置", "Node parked"],
  unpark: ["节点重新启用", "Node back in use"],
  drain: ["开始排空", "Drain begun"],
  drained: ["已排空", "Drained"],
  undrain: ["取消排空", "Undrained"],
  node_joined: ["节点加入", "Node joined"],
  node_left: ["节点离开", "Node left"],
});

export const causeName = wordsOf({
  actor_died: ["actor 进程退出", "the actor died"],
  actor_silent: ["actor 没有心跳", "the actor fell silent"],
  node_lost: ["节点失联", "its node was lost"],
  shard_unserved: ["actor 不再服务", "the actor stopped serving"],
  store_unreachable: ["actor 连不上数据库", "the actor could not reach the database"],
  move_failed: ["迁移失败", "a move failed"],
  moved: ["迁移中断", "a move broke off"],
  retired: ["actor 已回收", "the actor was retired"],
  stray: ["多余的 actor", "a stray actor"],
  restart: ["重启后恢复", "found unserved after a restart"],
  operator: ["管理员指定", "an operator asked"],
  rebalance: ["重新均衡", "rebalancing"],
  drain: ["排空节点", "draining"],
  hot_node: ["节点负载高", "the node ran hot"],
  uneven: ["各节点负载不均", "the nodes were uneven"],
  quiet: ["集群空闲", "the cluster was quiet"],
  busy: ["负载回升", "the load returned"],
  needed: ["集群需要它", "the cluster needed it"],
  hot_shard: ["快占满一个核", "it neared a whole core"],
  full_shard: ["分片已满", "it was full"],
  light_load: ["一个分片就够用", "one shard was enough"],
  upgrade: ["换到支持这些房间的版本", "to a release that can serve its rooms"],
  node_joined: ["有新节点", "a node joined"],
  requested: ["收到请求", "on request"],
  started: ["已启动", "it started"],
  drained: ["排空后停机", "stopped once drained"],
  lost: ["失联", "it was lost"],
});

export const entryName = wordsOf({
  grant: ["发放", "Granted"],
  correct: ["扣回", "Corrected"],
  hold: ["冻结", "Held"],
  release: ["解冻", "Released"],
  charge: ["消耗", "Charged"],
  give: ["转入亲友圈", "Given to a club"],
  deposit: ["存入", "Deposited"],
});

/** The reasons that Paizhuo itself writes in the ledger. */
export const ledgerReason = wordsOf({
  welcome: ["新人赠卡", "Welcome cards"],
  imported: ["导入的余额", "Imported balance"],
  erased: ["注销时收回", "Taken back on erasure"],
});

export const reportKind = wordsOf({
  abuse: ["辱骂骚扰", "Abuse"],
  collusion: ["串通作弊", "Collusion"],
  stalling: ["故意拖延", "Stalling"],
  name: ["昵称或头像", "Name or picture"],
  other: ["其他", "Other"],
});

/** @param {{read_only?: boolean, scope?: string | null}} token */
export function accessName({ read_only, scope }) {
  if (scope) return scope === "sign_in" ? tr("仅玩家登录", "Sign-in only") : scope;
  return read_only ? tr("只读", "Read-only") : tr("完全权限", "Full access");
}

export const roleName = wordsOf({
  owner: ["圈主", "Owner"],
  manager: ["管理员", "Manager"],
  member: ["成员", "Member"],
  applicant: ["申请中", "Applicant"],
  blocked: ["已拉黑", "Blocked"],
});

/** @type {Record<string, [string, string]>} */
export const ACTIONS = {
  add_player: ["创建或登录玩家", "Added or signed in a player"],
  grant_cards: ["发放房卡", "Granted cards"],
  correct_cards: ["扣回房卡", "Took cards back"],
  ban: ["封禁玩家", "Banned a player"],
  unban: ["解除封禁", "Lifted a ban"],
  revoke_player_tokens: ["吊销玩家令牌", "Revoked a player's tokens"],
  sign_in_link: ["生成登录链接", "Made a sign-in link"],
  attach_external_id: ["绑定外部 ID", "Attached an external id"],
  rename: ["修改昵称或头像", "Changed a name or picture"],
  mute: ["禁言玩家", "Muted a player"],
  unmute: ["解除禁言", "Lifted a mute"],
  resolve_report: ["处理举报", "Resolved a report"],
  export_player: ["导出玩家数据", "Exported a player's data"],
  erase: ["注销玩家", "Erased a player"],
  erase_self: ["自行注销", "Erased their own account"],
  import_players: ["导入玩家", "Imported players"],
  grant_fund: ["发放亲友圈房卡", "Granted cards to a club"],
  correct_fund: ["扣回亲友圈房卡", "Took cards back from a club"],
  suspend_club: ["暂停亲友圈", "Suspended a club"],
  reinstate_club: ["恢复亲友圈", "Reinstated a club"],
  end_room: ["结束房间", "Ended a room"],
  clear_flag: ["清除故障标记", "Cleared a flag"],
  drain: ["排空节点", "Drained a node"],
  undrain: ["取消排空", "Undrained a node"],
  move_shard: ["迁移分片", "Moved a shard"],
  rebalance: ["重新均衡", "Rebalanced"],
  announce: ["发布公告", "Announced"],
  change_settings: ["修改设置", "Changed settings"],
  set_logo: ["更换站点图标", "Set the logo"],
  remove_logo: ["删除站点图标", "Removed the logo"],
  add_webhook: ["添加回调", "Added a webhook"],
  remove_webhook: ["删除回调", "Removed a webhook"],
  retry_webhook: ["重试回调", "Retried a webhook"],
  add_token: ["新建令牌", "Made a token"],
  revoke_token: ["吊销令牌", "Revoked a token"],
};
export const actionName = wordsOf(ACTIONS);

/** @param {string} id */
export function gameName(id) {
  const game = session.games.find((each) => each.id === id);
  return game ? text(game.names) : id;
}

/** Enough of a node's or a gateway's id to tell it from the others. @param {string | null} id */
export const short = (id) => id?.slice(0, 8) ?? NONE;

const NUMBERS = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 1 });

/** @param {number | null | undefined} value */
export const number = (value) => (typeof value === "number" ? NUMBERS.format(value) : NONE);

/** @param {number} value @param {string} zh the measure word and noun @param {string} en the singular */
export const counted = (value, zh, en) => `${number(value)} ${tr(zh, value === 1 ? en : `${en}s`)}`;

/** @param {number} count */
export const roomCount = (count) => counted(count, "个房间", "room");

/** @param {number} count */
export const playerCount = (count) => counted(count, "名玩家", "player");

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (typeof seconds !== "number") return NONE;
  if (seconds < 1) return `${number(seconds < 0.01 ? seconds * 1000 : Math.round(seconds * 1000))} ms`;
  if (seconds < 120) return `${number(seconds < 10 ? seconds : Math.round(seconds))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** Exactly, in the largest unit that fits. @param {number} seconds */
export function lengthOfTime(seconds) {
  if (seconds % 86400 === 0) return counted(seconds / 86400, "天", "day");
  if (seconds % 3600 === 0) return counted(seconds / 3600, "小时", "hour");
  return seconds % 60 === 0 ? counted(seconds / 60, "分钟", "minute") : counted(seconds, "秒", "second");
}

/** @type {Map<string, Intl.DateTimeFormat>} */
const clocks = new Map();

/** @param {string} timeZone @returns {Intl.DateTimeFormat} */
function clockOf(timeZone) {
  const two = "2-digit";
  /** @type {Intl.DateTimeFormatOptions} */
  const shape = { year: "numeric", month: two, day: two, hour: two, minute: two, second: two, hourCycle: "h23" };
  try {
    return new Intl.DateTimeFormat("en-GB", { ...shape, timeZone });
  } catch {
    // An old browser may not know the zone's name.
    return new Intl.DateTimeFormat("en-GB", shape);
  }
}

/** In the site's time zone, so that they agree with the daily figures and the exports. @param {number} unixSeconds */
export function dayAndTime(unixSeconds) {
  const clock = clocks.get(session.timeZone) ?? clockOf(session.timeZone);
  clocks.set(session.timeZone, clock);
  const part = Object.fromEntries(clock.formatToParts(unixSeconds * 1000).map(({ type, value }) => [type, value]));
  return [`${part.year}-${part.month}-${part.day}`, `${part.hour}:${part.minute}:${part.second}`];
}

/** @param {number} unixSeconds */
export const timeOfDay = (unixSeconds) => dayAndTime(unixSeconds)[1];

/** With its date, unless that is today. @param {number | null} unixSeconds */
export function moment(unixSeconds) {
  if (unixSeconds === null) return NONE;
  const [day, time] = dayAndTime(unixSeconds);
  return day === dayAndTime(Date.now() / 1000)[0] ? time : `${day} ${time.slice(0, 5)}`;
}
