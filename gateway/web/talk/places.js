/** Positions, distances and the warning that two seats are close. */

import { session } from "../app/session.js";
import { onDemand, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { iconButton, mark } from "../core/widgets.js";

/** @import {Nearby} from "../core/types.js" */
/** @import {Room} from "../room/room.js" */

const LETTERS = "ABCD";
const FIX_TIMEOUT_MS = 15_000;

export class Places {
  /** @type {Nearby} */
  #nearby = { positions: [], pairs: [] };
  /** What this seat shares. The server forgets it in a failover, and is then told again. @type {import("./map.js").Position | null} */
  #shared = null;
  #problem = "";
  /** Only where the operator has set a map up. @type {import("./map-picture.js").MapPicture | undefined} */
  #map;
  /** The browser is looking for the position. */
  #locating = false;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    // Only the choice outlives a reload. The position is found afresh, so it is never stored and never stale.
    if (recall("sharing-position", "") === room.match && !room.closed) this.#share(toast);
  }

  dispose() {
    this.#locating = false;
  }

  /** @param {Nearby} nearby */
  receive(nearby) {
    const known = this.#warnings().map(({ seats }) => seats.join());
    this.#nearby = nearby;
    const fresh = this.#warnings().find(({ seats }) => !known.includes(seats.join()));
    if (!fresh) return;
    const [one, other] = fresh.seats.map((seat) => this.#name(seat));
    toast(
      fresh.close
        ? tr(`${one}和${other}距离很近`, `${one} and ${other} are close together`)
        : tr(`${one}和${other}在同一网络`, `${one} and ${other} share a network`),
    );
  }

  shareAgain() {
    if (this.#shared) this.room.command({ t: "position", ...this.#shared });
  }

  button() {
    const warned = this.#warnings().length > 0;
    const label = warned
      ? tr("位置：有玩家距离很近或同一网络", "Positions: some players are close")
      : tr("位置", "Positions");
    return iconButton(warned ? "warning" : "pin", label, {
      class: warned && "warned",
      "data-act": "places",
      onclick: () => this.open(),
    });
  }

  #warnings() {
    return this.#nearby.pairs.filter((pair) => pair.close || pair.same_network);
  }

  /** @param {number} seat */
  #name(seat) {
    return this.room.state.seats[seat]?.name ?? "";
  }

  /** @param {(problem: string) => void} [warn] for when the dialog is not open to show a problem */
  #share(warn) {
    this.#locating = true;
    this.#problem = "";
    /** @param {GeolocationPosition} fix */
    const found = ({ coords }) => {
      if (!this.#locating) return;
      this.#locating = false;
      remember("sharing-position", this.room.match);
      this.#shared = { lat: coords.latitude, lon: coords.longitude };
      this.shareAgain();
      this.room.redraw();
    };
    /** @param {GeolocationPositionError} error */
    const failed = (error) => {
      if (!this.#locating) return;
      this.#locating = false;
      if (error.code === error.PERMISSION_DENIED) remember("sharing-position", null);
      this.#problem =
        error.code === error.PERMISSION_DENIED
          ? tr(
              "定位权限被拒绝，可在浏览器的网站设置里打开。",
              "Location is blocked. You can allow it in the browser's site settings.",
            )
          : tr("暂时无法定位，请稍后再试。", "Your position could not be found. Try again later.");
      warn?.(this.#problem);
      this.room.redraw();
    };
    navigator.geolocation.getCurrentPosition(found, failed, { enableHighAccuracy: true, timeout: FIX_TIMEOUT_MS });
  }

  #stop() {
    this.#shared = null;
    this.#locating = false;
    remember("sharing-position", null);
    this.room.command({ t: "position", lat: null, lon: null });
  }

  async open() {
    const [map, amap] = (await onDemand(Promise.all([import("./map.js"), import("./map-picture.js")]))) ?? [];
    if (!map || !amap || this.room.disposed) return;
    if (session.info.map) this.#map ??= new amap.MapPicture(() => this.room.redraw());
    this.#map?.retry();
    const insecure = tr(
      "浏览器只在 HTTPS 网址下开放定位，这个网址不是。",
      "Browsers give a position only over HTTPS, which this address does not use.",
    );
    const privacy = tr(
      "位置由你自愿分享，只给同桌看，不会保存。",
      "Sharing is your choice. Only this table sees it, and it is never stored.",
    );
    const share = () => {
      this.#share();
      this.room.redraw();
    };
    const draw = () => ({
      title: tr("玩家位置", "Positions"),
      body: h(
        "div.stack",
        null,
        this.#picture(map),
        h(
          "div.row",
          null,
          this.room.state.seats.map((who, seat) => who && !who.bot && this.#legend(seat)),
        ),
        h(
          "ul.list",
          null,
          this.#nearby.pairs.map((pair) => this.#pair(pair)),
        ),
        h(
          "p.note",
          null,
          privacy,
          session.info.map &&
            tr("地图由高德绘制，位置会发给高德。", " The map is Amap's, which is sent the positions."),
        ),
        h("p.problem", { role: "alert" }, isSecureContext ? this.#problem : insecure),
      ),
      footer: this.#nearby.positions[this.room.state.you]
        ? h("button.button", { "data-act": "unshare", onclick: () => this.#stop() }, tr("停止分享", "Stop sharing"))
        : h(
            "button.button.primary",
            { "data-act": "share", disabled: !isSecureContext, onclick: share },
            this.#locating ? tr("正在定位…", "Finding you…") : tr("分享我的位置", "Share my position"),
          ),
    });
    openDialog("places", draw, { address: "places" });
  }

  /** @param {typeof import("./map.js")} map */
  #picture({ sketch }) {
    const pins = this.#nearby.positions.flatMap((position, seat) =>
      position ? [{ ...position, letter: LETTERS[seat] }] : [],
    );
    if (!pins.length) return null;
    const src = this.#map?.of(pins);
    return src ? h("img.sketch", { src, alt: tr("地图", "Map"), onerror: () => this.#map?.discard() }) : sketch(pins);
  }

  /** @param {number} seat */
  #legend(seat) {
    const shares = this.#nearby.positions[seat];
    const unshared = !shares && h("span.note", null, tr("未分享", "not shared"));
    return h(
      "span.legend",
      null,
      mark(LETTERS[seat], shares ? "red" : "grey"),
      h("bdi.name", null, this.#name(seat)),
      unshared,
    );
  }

  /** @param {Nearby["pairs"][number]} pair */
  #pair({ seats, meters, close, same_network }) {
    return h(
      "li.line",
      null,
      h("span.payer", null, h("bdi.name", null, this.#name(seats[0])), "–", h("bdi.name", null, this.#name(seats[1]))),
      close && mark(tr("距离很近", "Close"), "red"),
      same_network && mark(tr("同一网络", "Same network"), "red"),
      meters !== null && h("b.distance", null, meters < 1000 ? `${meters} m` : `${(meters / 1000).toFixed(1)} km`),
    );
  }
}
