/** The live settings, each beside its configured default. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { load, siteInfo } from "../loading.js";
import { once, panel, particulars, tag } from "../parts.js";
import { lineInput, numberInput, row, standing, textArea, toggle } from "../settings/controls.js";
import { shown, tidy, wordsIn } from "../settings/draft.js";
import { logoRow } from "../settings/logo.js";
import { maintenancePanel } from "../settings/maintenance.js";
import { freePeriodRow, noticesRow } from "../settings/periods.js";
import { review, saveBar } from "../settings/saving.js";
import { counted, gameName } from "../words.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Settings} from "../types.js" */

const SUGGESTED_ZONES = [
  ...["Asia/Shanghai", "Asia/Urumqi", "Asia/Hong_Kong", "Asia/Taipei", "Asia/Singapore", "Asia/Tokyo"],
  ...["Australia/Sydney", "Europe/London", "America/New_York", "America/Los_Angeles", "UTC"],
];

export function settingsPage() {
  const loaded = load("settings", "/admin/settings", 2000);
  const { stale } = loaded;
  return once(loaded, (/** @type {Settings} */ settings) => {
    tidy(settings);
    /** @param {string} name @param {string} title @param {Child} rows */
    const section = (name, title, rows) => panel(name, { title, stale }, rows);
    return [
      maintenancePanel(settings.maintenance, stale),
      h(
        "form.leaf.settings",
        { key: "settings", onsubmit: review },
        section("notices", tr("公告", "Telling players"), noticesRow(settings)),
        section("prices", tr("价格", "Prices"), prices(settings)),
        section(
          "games",
          tr("游戏", "Games"),
          Object.keys(settings.games).map((id) => game(settings, id)),
        ),
        section("joining", tr("新玩家", "New players"), joining(settings)),
        section("site", tr("站点", "The site"), site(settings)),
        section("words", tr("用词", "Words and names"), words(settings)),
        saveBar(settings),
      ),
      services(),
    ];
  });
}

/** @param {Settings} settings */
function prices(settings) {
  const usual = tr("通用价格，用于没有单独定价的游戏。", "The usual price, for each game without one of its own.");
  const block = tr("每这么多局收一次，不足的也算一次。", "The price is paid for each so many hands, rounded up.");
  return [
    row(settings, "cards_per_seat", numberInput(settings, "cards_per_seat", 0, 1000), usual),
    row(settings, "hands_per_card", numberInput(settings, "hands_per_card", 1, 1000), block),
    freePeriodRow(settings),
    row(
      settings,
      "practice",
      toggle(settings, "practice"),
      tr("玩家可免费和机器人打一局。", "One free hand against bots."),
    ),
  ];
}

/** @param {Settings} settings @param {string} id */
function game(settings, id) {
  const [open, price] = [`games.${id}.open`, `games.${id}.cards_per_seat`];
  const input = numberInput(settings, price, 0, 1000, {
    required: false,
    placeholder: shown(settings, "cards_per_seat"),
  });
  const priced = h("label.row", null, input, h("span.note", null, tr("张 / 座", "per seat")));
  return h(
    "div.setting",
    { key: id },
    h("div.setting-name", null, h("b", null, gameName(id))),
    h(
      "div.game-terms",
      null,
      h("div.setting-control", { "data-setting": open }, toggle(settings, open), standing(settings, open)),
      h("div.setting-control", { "data-setting": price }, priced, standing(settings, price)),
    ),
  );
}

/** @param {Settings} settings */
function joining(settings) {
  const limit = tr(
    "超出的新玩家没有赠卡，0 为不限。手机网络里很多人共用一个地址，不要设得太低。",
    "Later ones get no cards, and 0 is no limit. Mobile networks share addresses, so do not set it very low.",
  );
  const own = tr("点“登录”的访客会被带到这里。", "A visitor who taps “sign in” is sent there.");
  const { inside, outside } = siteInfo()?.wechat ?? { inside: true, outside: true };
  const shut = !(shown(settings, "open_signup") || shown(settings, "sign_in_url") || inside || outside);
  const noWayIn = tr(
    "没有开放注册、登录页或微信登录，访客无法自己加入。",
    "With no sign-up, sign-in page or WeChat, a visitor has no way in.",
  );
  return [
    row(settings, "welcome_cards", numberInput(settings, "welcome_cards", 0, 1e6)),
    row(settings, "welcomes_per_address", numberInput(settings, "welcomes_per_address", 0, 1e6), limit),
    row(settings, "open_signup", toggle(settings, "open_signup"), tr("填个昵称就能玩。", "By typing a name.")),
    row(
      settings,
      "sign_in_url",
      lineInput(settings, "sign_in_url", { inputmode: "url", placeholder: "https://" }),
      own,
    ),
    shut && h("p.caution.is-warning", { "data-note": "no-way-in" }, noWayIn),
  ];
}

/** @param {Settings} settings */
function site(settings) {
  const zones = h(
    "datalist",
    { id: "zones" },
    SUGGESTED_ZONES.map((value) => h("option", { value })),
  );
  const zone = lineInput(settings, "time_zone", { required: true, list: "zones", autocapitalize: "off" });
  const days = tr(
    "控制台、战绩报表和导出文件按它划分日期。",
    "Days begin there in the dashboard, reports and exports.",
  );
  const contact = tr("房卡不够的玩家会看到。", "Shown to a player who has too few cards.");
  const footer = tr("在大厅底部，如备案号。", "At the foot of the lobby, such as an ICP number.");
  return [
    row(settings, "site_name", lineInput(settings, "site_name", { maxlength: 20, placeholder: tr("牌桌", "Paizhuo") })),
    logoRow(settings.logo),
    row(settings, "operator_contact", lineInput(settings, "operator_contact", { maxlength: 200 }), contact),
    row(settings, "footer", textArea(settings, "footer", { rows: 2, maxlength: 300 }), footer),
    row(settings, "time_zone", [zone, zones], days),
  ];
}

/** @param {Settings} settings */
function words(settings) {
  const placeholder = tr("每行一个，或用逗号分隔", "One a line, or separated by commas");
  /** @param {string} path @param {string} hint */
  const list = (path, hint) => {
    const count = h("span.note", { "data-count": true }, counted(wordsIn(shown(settings, path)).length, "个", "word"));
    return row(settings, path, [textArea(settings, path, { rows: 5, placeholder, spellcheck: "false" }), count], hint);
  };
  return [
    list(
      "blocked_words",
      tr("含有它的名字会被拒绝，聊天里会变成星号。", "A name that holds one is refused. In chat it becomes asterisks."),
    ),
    list(
      "reserved_names",
      tr("玩家不能取这些名字，已有的不受影响。", "Players cannot take these. Names that exist already stay."),
    ),
  ];
}

function services() {
  const info = siteInfo();
  if (!info) return null;
  /** @param {boolean} ready @param {string} setting */
  const state = (ready, setting) =>
    ready ? tag(tr("已配置", "Set up"), "ok") : [tag(tr("未配置", "Not set up")), " ", h("code.note", null, setting)];
  return panel(
    "services",
    { title: tr("微信和地图", "WeChat and the map") },
    particulars([
      [tr("微信内登录", "Sign-in inside WeChat"), state(info.wechat.inside, "wechat_app_id")],
      [tr("微信扫码登录", "Sign-in by WeChat's QR code"), state(info.wechat.outside, "wechat_web_app_id")],
      [tr("地图", "The map"), state(info.map, "amap_key")],
    ]),
    h(
      "p.note",
      null,
      tr(
        "它们含有密钥，所以在配置文件里设置，重启后生效。",
        "These have secrets, so they are set in the configuration, and need a restart.",
      ),
    ),
  );
}
