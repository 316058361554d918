/** Opens what the steps of a fragment name. */

import { showClubs, showHosting } from "../clubs/strip.js";
import { isOpen, onDemand, orToast } from "../core/dialog.js";
import { showDealCheck } from "../fair/dialog.js";
import { showHistory } from "../history/list.js";
import { loadMatch, showMatch } from "../history/match.js";
import { showMatchPicture } from "../history/match-picture.js";
import { showReplay, showReplaySummary } from "../history/replay.js";
import { showAccount, showStatement } from "../lobby/account.js";
import { showCreate } from "../lobby/create.js";
import { invitedTo } from "../lobby/invitation.js";
import { showKeypad } from "../lobby/join.js";
import { showNotices } from "../lobby/notices.js";
import { showRecoveryCode } from "../lobby/recovery.js";
import { showRules } from "../lobby/rules.js";
import { showSettings } from "../lobby/settings.js";
import { showSignIn, signedIn } from "../lobby/sign-in.js";
import { showMenu } from "../room/bar.js";
import { showInvite } from "../room/waiting.js";
import { placeOnShow } from "./address.js";
import { currentRoom } from "./connection.js";
import { session } from "./session.js";

/** @import {Hall} from "../clubs/hall.js" */
/** @import {Place} from "./address.js" */

/**
 * How to open each step of a fragment. `value` is what follows its `=`. A step that does not apply opens nothing.
 * @type {Record<string, (value: string, place: Place) => unknown>}
 */
const OPENERS = {
  join: () => !currentRoom() && showKeypad(),
  create: (id) => {
    const game = gameWith(id);
    return game && !currentRoom() && showCreate(game);
  },
  rules: (id) => {
    const room = invitedTo() ?? currentRoom()?.state;
    return gameWith(id) && showRules(id, room?.game === id ? room.options : undefined);
  },
  // Not awaited: the player is there as soon as the form is.
  "sign-in": () => !session.me && void showSignIn(invitedTo()?.seats.every(Boolean) ?? false),
  notices: () => showNotices(),
  settings: () => showSettings(),
  account: () => session.me && showAccount(),
  recovery: () => session.me && showRecoveryCode(),
  cards: () => session.me && showStatement(),
  history: async () => (await signedIn()) && showHistory(),
  match: async (id) => (await signedIn()) && showMatch(id),
  replay: (hand, place) => replayAt(hand, place, false),
  review: (hand, place) => replayAt(hand, place, true),
  check: async (hand, place) => {
    const found = /^\d+$/.test(hand) && (await matchAt(place));
    return found && showDealCheck(found.match, Number(hand));
  },
  picture: async (_, place) => {
    const found = await matchAt(place);
    return found && showMatchPicture(found.game, found.match);
  },
  chat: () => currentRoom()?.closed === false && currentRoom()?.chat.open(),
  places: () => currentRoom()?.places.open(),
  menu: () => {
    const room = currentRoom();
    return room?.table && showMenu(room, room.table);
  },
  invite: () => {
    const room = currentRoom();
    return room?.table && room.state.phase === "waiting" && showInvite(room, room.table);
  },
  summary: () => currentRoom()?.endings.showSummary(),
  "replay-summary": showReplaySummary,
  watch: async (_, { kind, code }) =>
    kind === "r" && !currentRoom() && (await onDemand(import("../room/watch.js")))?.watchRoom(code),
  hosting: async (value) => !currentRoom() && showHosting(value),
  clubs: () => !currentRoom() && showClubs(),
  "new-club": async () => isOpen("clubs") && (await onDemand(import("../clubs/list.js")))?.showFounding(),
  "find-club": async () => isOpen("clubs") && (await onDemand(import("../clubs/list.js")))?.showFinding(),
  online: inHall((hall) => hall.showOnline()),
  about: inHall((hall) => hall.showAbout()),
  share: inHall((hall) => hall.showShare()),
  manage: inHall((hall, page) => hall.showManage(page)),
  report: inHall((hall, value) => hall.showReport(value)),
  members: async () => {
    const { club, phase } = currentRoom()?.state ?? {};
    return club && phase === "waiting" && (await onDemand(import("../clubs/invite.js")))?.showInviteMembers(club);
  },
  settlement: () => currentRoom()?.closed && currentRoom()?.endings.showSettlement(),
};

/** A step over a club's hall. @param {(hall: Hall, value: string) => unknown} open */
function inHall(open) {
  return async (/** @type {string} */ value) => {
    const hall = isOpen("hall") && (await import("../clubs/hall.js")).currentHall();
    return hall && (await hall.entered) && open(hall, value);
  };
}

/** @param {string} id */
const gameWith = (id) => session.games.find((game) => game.id === id);

/** @param {string} hand @param {Place} place @param {boolean} reviewed */
async function replayAt(hand, place, reviewed) {
  const found = /^\d+$/.test(hand) && (await matchAt(place));
  return found && showReplay(found.game, found.match, found.path, Number(hand), reviewed);
}

/** The match that a place is about. @param {Place} place */
async function matchAt({ kind, code, steps }) {
  const id = steps.find((step) => step.startsWith("match="))?.slice("match=".length) ?? currentRoom()?.match;
  const path = kind === "s" ? `/shared/${code}` : id && `/matches/${encodeURIComponent(id)}`;
  return path ? orToast(loadMatch(path)) : undefined;
}

/** @param {string[]} steps @param {Place} place @param {() => boolean} wanted */
export async function openSteps(steps, place, wanted) {
  for (const step of steps) {
    const [name, value = ""] = step.split("=");
    if (!wanted() || !Object.keys(OPENERS).includes(name)) return;
    await OPENERS[name](value, place);
    if (!placeOnShow().steps.includes(step)) return;
  }
}
