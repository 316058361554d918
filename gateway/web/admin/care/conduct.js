/** What an operator does about a player's conduct, from their page or from a report. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { avatar } from "../../core/widgets.js";
import { ask, reasonField } from "../ask.js";
import { feed } from "../feed.js";
import { actButton } from "../parts.js";
import { lengthOfTime, moment } from "../words.js";

/** @import {Field} from "../ask.js" */
/** @import {Player} from "../types.js" */

const MUTES_S = [3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400];

/** A browser keeps a picture for ten minutes, and would go on showing one that was removed. */
let picturesAsOf = Date.now();

/** @param {Player} player */
export function portrait(player) {
  const face = avatar(player);
  const style = { "background-image": `url("/pictures/${encodeURIComponent(player.id)}?v=${picturesAsOf}")` };
  if (player.erased_at === null) face.append(h("span.avatar-picture", { style }));
  return h("span.likeness", null, face);
}

/** @param {Player} player */
export const isMuted = ({ muted_until }) => muted_until !== null && muted_until > feed.now;

/** @param {Player} player */
export const muteButtons = (player) => [
  actButton("mute", tr("禁言…", "Mute…"), () => mute(player)),
  isMuted(player) && actButton("unmute", tr("解除禁言…", "Unmute…"), () => unmute(player)),
];

/** @param {Player} player */
export const nameButtons = (player) => [
  actButton(
    "rename",
    player.name_locked ? tr("改名或解锁…", "Rename or unlock…") : tr("改名或锁定…", "Rename or lock…"),
    () => rename(player),
  ),
  actButton("remove-picture", tr("删除头像…", "Remove picture…"), () => removePicture(player)),
];

/** @param {Player} player */
export const banButton = (player) =>
  player.banned
    ? actButton("unban", tr("解除封禁…", "Unban…"), () => unban(player))
    : actButton("ban", tr("封禁…", "Ban…"), () => ban(player), { class: "red" });

/** @param {Player} player */
function mute({ id, name }) {
  const choices = MUTES_S.map((value) => ({ value, label: lengthOfTime(value) }));
  const effect = tr(
    " 从现在起不能发文字、短语、表情和语音，但可以继续打牌。",
    " cannot send chat, phrases, emoji or voice, counting from now. They can still play.",
  );
  ask("mute", {
    title: tr("禁言", "Mute the player"),
    says: [h("bdi", null, name), effect],
    fields: [{ name: "seconds", label: tr("时长", "For"), choices }, reasonField()],
    yes: tr("禁言", "Mute"),
    danger: true,
    path: `/admin/players/${id}/mute`,
    done: muteNote,
  });
}

/** @param {{muted_until: number | null}} answer */
const muteNote = ({ muted_until: until }) =>
  until ? tr(`禁言到 ${moment(until)}`, `Muted until ${moment(until)}`) : tr("已解除禁言", "The mute is lifted");

/** @param {Player} player */
function unmute({ id, name }) {
  ask("unmute", {
    title: tr("解除禁言", "Lift the mute"),
    says: [h("bdi", null, name), tr(" 马上可以发言。", " can talk again at once.")],
    fields: [reasonField()],
    body: ({ reason }) => ({ seconds: 0, reason }),
    yes: tr("解除", "Unmute"),
    path: `/admin/players/${id}/mute`,
    done: muteNote,
  });
}

/** @returns {Field} */
const lockField = () => ({
  name: "lock",
  label: tr("锁定", "Lock"),
  choices: [
    { value: true, label: tr("锁定", "Locked") },
    { value: false, label: tr("不锁定", "Unlocked") },
  ],
});

/** @param {Player} player */
function rename({ id, name }) {
  ask("rename", {
    title: tr("改名", "Rename the player"),
    says: tr(
      "牌桌上马上显示新昵称，以往的战绩保留旧昵称。锁定后玩家不能自己改名。",
      "Their table shows the new name at once, and past matches keep the old one. A player cannot change a locked name.",
    ),
    fields: [
      { name: "name", label: tr("昵称", "Name"), initial: name, input: { required: true } },
      lockField(),
      reasonField(),
    ],
    yes: tr("保存", "Save"),
    path: `/admin/players/${id}/name`,
    done: ({ name_locked }) =>
      name_locked ? tr("已保存并锁定", "Saved and locked") : tr("已保存，未锁定", "Saved, and not locked"),
  });
}

/** @param {Player} player */
function removePicture({ id, name }) {
  const effect = tr(
    " 的头像会被删除。如果不锁定昵称，下次微信登录时头像会回来。",
    "'s picture is deleted. Unless the name is locked, their next WeChat sign-in brings it back.",
  );
  ask("remove-picture", {
    title: tr("删除头像", "Remove the picture"),
    says: [h("bdi", null, name), effect],
    fields: [lockField(), reasonField()],
    body: (values) => ({ remove_picture: true, ...values }),
    yes: tr("删除", "Remove"),
    danger: true,
    path: `/admin/players/${id}/name`,
    done: () => {
      picturesAsOf = Date.now();
      return tr("头像已删除", "The picture is removed");
    },
  });
}

/** @param {Player} player */
function ban({ id, name, room }) {
  const effect = tr(
    " 会马上断开，且不能再登录。房卡保留。",
    " is disconnected at once and cannot sign in. The cards stay.",
  );
  const seat = tr(
    `座位也保留，除非结束房间 ${room}：那样同桌不用等待，也不扣任何人的房卡。`,
    ` So does the seat, unless you end room ${room}: then the others need not wait, and nobody is charged.`,
  );
  const choices = [
    { value: false, label: tr("保留", "Leave it") },
    { value: true, label: tr("结束房间", "End their room") },
  ];
  const stands = tr("封禁已生效，只是房间没能结束。", "The ban stands. Only the room could not be ended.");
  ask("ban", {
    title: tr("封禁玩家", "Ban the player"),
    says: [h("bdi", null, name), effect, room && seat],
    fields: [...(room ? [{ name: "end_room", label: tr("房间", "Room"), choices }] : []), reasonField()],
    yes: tr("封禁", "Ban"),
    danger: true,
    path: `/admin/players/${id}/ban`,
    advice: ({ code }) => code === "room_fault" && stands,
    done: ({ room: ended }) =>
      ended ? tr(`已封禁，房间 ${ended} 已结束`, `Banned, and room ${ended} is ended`) : tr("已封禁", "Banned"),
  });
}

/** @param {Player} player */
function unban({ id, name }) {
  ask("unban", {
    title: tr("解除封禁", "Lift the ban"),
    says: [h("bdi", null, name), tr(" 可以重新登录。", " can sign in again.")],
    fields: [reasonField()],
    yes: tr("解除", "Unban"),
    path: `/admin/players/${id}/unban`,
    done: () => tr("已解除封禁", "The ban is lifted"),
  });
}
