/**
 * Tells a browser older than the list in package.json that it cannot play, before it takes a seat or any room cards.
 * It is ES3 and sets its own styles, so that any browser can run it. main.js does not start if #too-old is on the page.
 */
(function () {
  // Each of these came with the oldest supported release of one engine.
  var chrome86 = document.documentElement.replaceChildren;
  var safari15 = window.BigInt64Array;
  // Some desktop builds of WebKit leave out the first of these, and old phones lack the second.
  var firefox94 = "enterKeyHint" in document.documentElement || "structuredClone" in window;
  var app = document.getElementById("app");
  if (!app || (!!chrome86 && !!safari15 && firefox94)) return;

  // The fragment may hold a token, which must not be forwarded with the address.
  if (history.replaceState) history.replaceState(null, "", location.pathname);

  var note = document.createElement("div");
  note.id = "too-old";
  note.setAttribute("role", "alert");
  note.style.cssText =
    "max-width:420px;margin:0 auto;padding:12px 24px 28px;color:#3b2314;background:#fdf6e6;font:17px/1.5 sans-serif";

  /** @param {string} tag @param {string} language @param {string} words */
  function add(tag, language, words) {
    var element = note.appendChild(document.createElement(tag));
    element.lang = language;
    element.style.marginTop = "16px";
    element.appendChild(document.createTextNode(words));
  }

  add("h2", "zh-CN", "浏览器版本太旧，无法打牌");
  add(
    "p",
    "zh-CN",
    "iPhone 请升级到 iOS 15 或更新的系统。安卓手机请更新微信，或在新版浏览器中打开这个链接（需要 Chrome 86 或 Firefox 94 以上）。"
  );
  add("h2", "en", "This browser is too old to play");
  add(
    "p",
    "en",
    "On an iPhone, update to iOS 15 or later. On Android, update WeChat, or open this link in a newer browser (Chrome 86, Firefox 94 or later)."
  );
  while (app.firstChild) app.removeChild(app.firstChild);
  app.style.padding = "32px 16px";
  app.appendChild(note);
})();
