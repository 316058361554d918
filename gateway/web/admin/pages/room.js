/** One room: all that is needed to settle a dispute, and nothing of the hand in play. */

import { orToast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { clock, tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { avatar, points } from "../../core/widgets.js";
import { showDealCheck } from "../../fair/dialog.js";
import { showReplay } from "../../history/replay.js";
import { payName, roomCards, termsInWords } from "../../lobby/terms.js";
import { loadGame } from "../../table/load.js";
import { ask, reasonField } from "../ask.js";
import { feed } from "../feed.js";
import { load } from "../loading.js";
import { actButton, blank, clubLink, once, panel, particulars, playerLink, sheet, tag } from "../parts.js";
import { href } from "../route.js";
import { session } from "../session.js";
import { entryName, gameName, moment, number } from "../words.js";
import { logPanel } from "./log.js";
import { handsPlayed, hostOrClub, roomTags, whereItRuns } from "./rooms.js";

/** @import {HandRecord, Match, Seat} from "../../core/types.js" */
/** @import {Column} from "../parts.js" */
/** @import {RoomInFull} from "../types.js" */

/** @param {string} id */
export function roomPage(id) {
  const loaded = load(`room ${id}`, `/admin/rooms/${id}`);
  const { stale } = loaded;
  return once(loaded, (/** @type {RoomInFull} */ room) => [
    summary(room, stale),
    h(
      "div.halves",
      null,
      panel("seats", { title: tr("座位", "Seats"), stale }, seats(room)),
      panel("room-cards", { title: tr("房卡", "Room cards"), stale }, ledger(room)),
    ),
    panel("hands", { title: tr("已打完的局", "Finished hands"), stale }, hands(room)),
    logPanel(room.id),
  ]);
}

/** @param {RoomInFull} room @param {boolean} stale */
function summary(room, stale) {
  const open = room.closed_at === null;
  const game = session.games.find(({ id }) => id === room.game);
  const title = [h("span.mono", null, room.code), ` ${gameName(room.game)} `, roomTags(room)];
  const isAside = room.state === "set_aside";
  const tools = [
    room.flag && !isAside && actButton("clear-flag", tr("清除标记", "Clear the flag"), () => clearFlag(room)),
    open && actButton("end-room", tr("结束房间…", "End the room…"), () => end(room), { class: "red" }),
  ];
  const aside = tr(
    "这个房间已被搁置，玩家无法继续。请结束它，或排除原因后让它的分片重新加载。",
    "This room is set aside, and its players are stuck. End it, or mend the cause and move its shard to load it again.",
  );
  const mute = tr(
    "它的分片现在没有响应，下面是数据库里的记录。",
    "Its shard does not answer now. This is what the database holds.",
  );
  const outcome = room.charged ? tr(" · 已扣卡", " · charged") : tr(" · 未扣卡", " · not charged");
  const autoPlay = tr(`${room.auto_play_s} 秒后`, `After ${room.auto_play_s} s`);
  return panel(
    "room",
    { title, tools, stale },
    (room.flag || isAside) && h("p.caution.is-critical", null, isAside && `${aside} `, h("code", null, room.flag)),
    open && !isAside && !room.live && h("p.caution.is-warning", null, mute),
    particulars([
      [room.club ? tr("亲友圈", "Club") : tr("房主", "Host"), hostOrClub(room)],
      [tr("已打局数", "Hands played"), handsPlayed(room)],
      [tr("价格", "Price"), [roomCards(room.price), !open && outcome]],
      [tr("支付", "Payment"), room.club ? tr("亲友圈支付", "The club's fund pays") : payName(room.pay)],
      [tr("观战", "Spectators"), room.spectators ? tr("允许", "Allowed") : tr("不允许", "Not allowed")],
      [tr("托管", "Auto-play"), room.auto_play_s === null ? tr("关闭", "Off") : autoPlay],
      [tr("创建于", "Created"), moment(room.created_at)],
      open
        ? [tr("分片 · 节点", "Shard · node"), h("a.mono", { href: href("cluster") }, whereItRuns(room))]
        : [tr("结束于", "Closed"), moment(room.closed_at)],
      [tr("牌局 ID", "Match id"), h("span.code", null, room.id)],
    ]),
    game &&
      h(
        "div.tags.rules-chosen",
        null,
        termsInWords(game, { options: room.options }).map((term) => tag(term)),
      ),
  );
}

/** @param {RoomInFull} room */
function seats(room) {
  const { vote, live } = room;
  /** @param {Seat | null} seat @param {number} index */
  const line = (seat, index) => {
    if (!seat) return h("li", null, h("span.note", null, tr("空位", "Empty")));
    const presence = seat.online ? tag(tr("在线", "Online"), "ok") : tag(tr("离线", "Offline"));
    return h(
      "li",
      null,
      avatar(seat),
      seat.player && !seat.bot ? playerLink(seat.player, seat.name) : h("bdi", null, seat.name),
      h(
        "div.tags",
        null,
        seat.player === room.host?.player && tag(tr("房主", "Host")),
        room.closed_at === null && !seat.bot && presence,
        live?.phase !== "playing" && live?.seats[index]?.ready && tag(tr("已准备", "Ready"), "notice"),
        vote && answerTag(vote.answers[index], vote.deadlines[index]),
      ),
      points(room.totals[index]),
    );
  };
  const proposer = vote && h("bdi", null, room.seats[vote.by]?.name);
  return [
    vote && h("p.caution.is-warning", null, proposer, tr(" 发起了解散投票", " has proposed to dissolve the room")),
    h("ul.roster", null, room.seats.map(line)),
  ];
}

/** @param {boolean | null} answer @param {number | null} deadline */
function answerTag(answer, deadline) {
  if (answer !== null) return answer ? tag(tr("同意", "Agrees"), "notice") : tag(tr("拒绝", "Refuses"), "critical");
  return tag([tr("未表态", "Undecided"), deadline && ` ${clock(deadline - feed.now)}`], "warning");
}

/** @param {RoomInFull} room */
function ledger(room) {
  /** @type {Column<RoomInFull["ledger"][number]>[]} */
  const columns = [
    [tr("时间", "Time"), (entry) => moment(entry.at)],
    [
      tr("账户", "Account"),
      ({ club, player, name }) => (club ? clubLink(club, name) : playerLink(player, name)),
      "grow",
    ],
    [tr("类型", "Entry"), (entry) => entryName(entry.kind)],
    [tr("张数", "Cards"), (entry) => number(entry.amount), "num"],
  ];
  return sheet(columns, room.ledger, tr("这个房间不收房卡", "This room costs nothing"));
}

/** @param {RoomInFull} room */
function hands(room) {
  if (room.history_pruned)
    return blank(tr("记录已过保存期", "These records are past the time for which they are kept"));
  const path = `/admin/matches/${room.id}`;
  const none = tr(
    "还没有打完的局。进行中的牌，管理员也看不到。",
    "None yet. Not even an operator sees a hand in play.",
  );
  return once(load(`match ${room.id}`, `${path}?played=${room.hands_played}`, 60_000), (/** @type {Match} */ match) => {
    /** @param {number} hand */
    const replay = async (hand) => {
      const game = await orToast(loadGame(match.game));
      if (game) await showReplay(game, match, path, hand);
    };
    /** @param {string} act @param {"play" | "shield"} sign @param {string} label @param {() => void} onclick */
    const button = (act, sign, label, onclick) =>
      h(
        "button.button.small",
        { "data-act": act, "aria-label": label, onclick },
        icon(sign),
        h("span.wide", null, label),
      );
    /** @param {HandRecord} hand */
    const tools = ({ number }) => [
      button("check", "shield", tr("验证发牌", "Check the deal"), () => showDealCheck(match, number)),
      button("replay", "play", tr("回放", "Replay"), () => replay(number)),
    ];
    /** @param {Seat | null} seat @param {number} index @returns {Column<HandRecord>} */
    const score = (seat, index) => [
      h("bdi.name", null, seat?.name),
      (hand) => points(hand.result.scores[index]),
      "num",
    ];
    return sheet(
      [[tr("局", "Hand"), (hand) => hand.number], ...match.seats.map(score), ["", tools, "num"]],
      match.hands,
      none,
    );
  });
}

/** @param {RoomInFull} room */
function end({ id, code, hands_played, price }) {
  const free = { value: false, label: tr("不扣卡", "Free") };
  const charge = { value: true, label: tr(`扣 ${roomCards(price)}`, `Charge ${roomCards(price)}`) };
  ask("end-room", {
    title: tr(`结束房间 ${code}`, `End room ${code}`),
    says: [
      tr(
        "正在打的这一局作废，已打完的保留。无法撤销。",
        "The hand in play is void, and finished hands stand. This cannot be undone. ",
      ),
      !hands_played && tr("还没有打完一局，所以不会扣卡。", "No hand has been settled, so it costs nothing."),
    ],
    fields: [
      { name: "charge", label: tr("房卡", "Cards"), choices: hands_played ? [free, charge] : [free] },
      reasonField(),
    ],
    yes: tr("结束房间", "End the room"),
    danger: true,
    path: `/admin/rooms/${id}/end`,
    done: ({ charged }) =>
      charged ? tr("房间已结束，已扣卡", "Ended and charged") : tr("房间已结束，未扣卡", "Ended without charge"),
  });
}

/** @param {RoomInFull} room */
function clearFlag({ id, code }) {
  ask("clear-flag", {
    title: tr(`清除 ${code} 的标记`, `Clear the flag of ${code}`),
    says: tr(
      "房间本身不会变，故障说明会留在操作记录里。",
      "The room itself does not change. The audit log keeps what the flag said.",
    ),
    fields: [reasonField()],
    yes: tr("清除", "Clear"),
    path: `/admin/rooms/${id}/clear-flag`,
    done: () => tr("标记已清除", "The flag is cleared"),
  });
}
