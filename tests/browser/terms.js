// Draws scenes of one game, and reads the terms on each table and on each sheet that it opens.
async (id) => {
  const names = ["table/table", "table/load", "app/screen", "core/dom", "core/dialog", "rulebook/book"];
  const modules = await Promise.all(names.map((name) => import(`/static/${name}.js`)));
  const { Table, loadGame, loadModule, show, redraw, h, openDialog, closeDialogs, loadBook, lookUp, isPlayed } =
    Object.assign({}, ...modules);
  const [game, module, whole] = await Promise.all([loadGame(id), loadModule(id), loadBook(id)]);

  const MOVES = ".actions button, .own button, .own [data-card], .sheet button";
  const NOT_TERMS = "[data-term], button, .name, [role=img], [aria-hidden=true], header";
  // A sentence or a label needs one term to tap, and not one for each of its words.
  const LINE = "p, li, h3, th, td, dt, .mark, .chip, .prompt, .status, .table-note, .picker-title, .step-label";
  const vocabulary = whole.sections
    .flatMap(({ entries }) => entries.filter(({ terms }) => terms.length))
    .flatMap(({ name, terms }) => [name, ...terms.map((term) => game.words[term] ?? game.calls[term])])
    .flatMap((name) => name?.zh ?? []);
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const settled = () => new Promise((done) => setTimeout(done));

  async function draw({ ready, ...scene }) {
    closeDialogs();
    const request = async () => ({ seq: scene.seq, ready });
    const table = new Table(game, module, { redraw, request, send: async () => {}, now: () => 0 });
    table.show(scene);
    show(() => h("main.screen.at-table", null, h("header.bar"), module.draw(table)));
    await settled();
    return table;
  }

  async function* screensOf(table) {
    yield document.querySelector(".felt");
    const openers = all(document, ".felt .info button, .felt .aid button").map((button) => () => button.click());
    const summary = () => openDialog("summary", () => ({ title: "", body: module.summary(table) }), { wide: true });
    for (const open of table.view.summary ? [...openers, summary] : openers) {
      open();
      yield* all(document, ".dialog");
      closeDialogs();
    }
  }

  function bareWords(screen) {
    const texts = all(screen, "*")
      .filter((element) => !element.closest(NOT_TERMS) && !element.closest(LINE)?.querySelector("[data-term]"))
      .flatMap((element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
      .map((node) => node.data.trim());
    return texts.filter((text) => vocabulary.some((word) => (word.length > 1 ? text.includes(word) : text === word)));
  }

  function termFaults(book, element) {
    const label = element.textContent || element.ariaLabel;
    if (element.parentElement.closest("button, label") || element.querySelector("button")) {
      return [`${label} shares its tap with a button`];
    }
    return element.dataset.term.split(" ").flatMap((term) => {
      const found = lookUp(book, term);
      if (!found.length) return [`${label} (${term}) has no entry`];
      const played = term.startsWith("option:") || found.some(({ section, entry }) => isPlayed(book, section, entry));
      return played ? [] : [`${label} (${term}) is said not to be played`];
    });
  }

  /** What a finger would touch, at points all over the player's cards and buttons. */
  const touched = () =>
    all(document, MOVES).flatMap((control) => {
      const { left, top, width, height } = control.getBoundingClientRect();
      const parts = [0.1, 0.5, 0.9];
      return parts.flatMap((x) => parts.flatMap((y) => document.elementFromPoint(left + x * width, top + y * height) ?? []));
    });
  const inTheWay = (selector) => touched().flatMap((element) => element.closest(selector) ?? []);

  async function tap(element) {
    const before = document.querySelector(".term-bubble");
    element.click();
    while ([null, before].includes(document.querySelector(".term-bubble"))) await settled();
    return document.querySelector(".term-bubble");
  }

  window.terms = {
    draw,
    /** The ids of the terms that were shown, and what is wrong with them. */
    async read(scenes) {
      const [seen, faults] = [new Set(), new Set()];
      for (const scene of scenes) {
        const book = await loadBook(id, scene.options);
        for await (const screen of screensOf(await draw(scene))) {
          for (const text of bareWords(screen)) faults.add(`${text} is no term`);
          for (const element of all(screen, "[data-term]")) {
            for (const term of element.dataset.term.split(" ")) seen.add(term);
            for (const fault of termFaults(book, element)) faults.add(fault);
          }
        }
      }
      return { seen: [...seen], faults: [...faults] };
    },
    /** Tap each term of the table once, and say which taps for a move would be lost. */
    async tapEach(scenes) {
      const [tapped, faults] = [new Set(), new Set()];
      for (const scene of scenes) {
        await draw(scene);
        for (const { textContent } of inTheWay("[data-term]")) faults.add(`${textContent} lies over a control`);
        for (const element of all(document, ".felt [data-term]")) {
          const { term } = element.dataset;
          const { left, top, width, height } = element.getBoundingClientRect();
          if (tapped.has(term) || !width) continue;
          const hit = document.elementFromPoint(left + width / 2, top + height / 2);
          // Only a picker may hide a term.
          if (hit?.closest(".sheet") && !element.closest(".sheet")) continue;
          if (hit?.closest("[data-term]") !== element) faults.add(`${term} cannot be tapped`);
          tapped.add(term);
          const box = (await tap(element)).getBoundingClientRect();
          // A picker of many cards leaves the lowest screen no room for a bubble that could be read.
          const crowded = innerHeight < 300 && all(document, ".sheet button").length > 12;
          if (!crowded && inTheWay(".term-bubble").length) faults.add(`The bubble of ${term} lies over a control`);
          if (box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight) {
            faults.add(`The bubble of ${term} leaves the screen`);
          }
          document.querySelector(".term-close").click();
        }
      }
      return { tapped: [...tapped], faults: [...faults] };
    },
  };
};
