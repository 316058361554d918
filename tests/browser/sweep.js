// Draws moments on the real room screen, with their steps, pickers, toast and sheet, and lists the faults of each.
async (faultsNow, first) => {
  const names = ["room/room", "table/steps", "table/measure", "core/dialog", "rulebook/book"];
  const modules = await Promise.all(names.map((name) => import(`/static/${name}.js`)));
  const [{ Room }, { timedScenes }, { measure }, dialogs, { loadBook, lookUp }] = modules;
  const book = await loadBook(first.game);
  const unexplained = () =>
    [...document.querySelectorAll("[data-term]")]
      .filter(({ dataset }) => !dataset.term.split(" ").some((id) => lookUp(book, id).length))
      .map(({ dataset }) => `the rulebook does not explain ${dataset.term}`);
  const room = new Room({ send: async () => ({}), now: () => 0, connected: true, latencyMs: 128 }, first, () => {});
  await room.loaded;
  const { table } = room;
  let asks = 0;

  const draw = (scene, playing) => {
    table.playing = playing;
    table.show(scene);
    table.redraw();
  };
  /** Leaves each picture on the screen in turn, and names it. */
  function* pictures({ before, ...moment }, refusal) {
    const timed = moment.legal.some((move) => move.do === "pass");
    const scene = { ...first, ...moment, hand: 1, seq: 2, ask: ++asks, deadline: timed ? 15 : undefined };
    room.state = { ...scene, phase: scene.view.summary ? "between" : "playing" };
    const steps = before ? timedScenes(table, { ...scene, view: before, seq: 1 }, scene) : [];
    for (const [index, step] of steps.filter(({ seconds }) => seconds > 0).entries()) {
      draw({ ...step.scene, legal: [], deadline: undefined, view: { ...step.scene.view, prompts: undefined } }, true);
      yield `step${index}`;
    }
    draw(scene, false);
    if (scene.legal.length) dialogs.toast(refusal);
    yield "table";
    document.querySelector(".toast")?.remove();
    for (const verb of new Set(scene.legal.map((move) => move.do))) {
      if (table.moves(verb).length < 2 || document.querySelector(".picker")) continue;
      document.querySelector(`.actions [data-act="${verb}"]`)?.click();
      dialogs.closeDialogs();
      if (document.querySelector(".picker")) yield `picker-${verb}`;
      table.draft = {};
      draw(scene, false);
    }
    if (!scene.view.summary) return;
    document.querySelector(".actions [data-act=summary]").click();
    yield "sheet";
    dialogs.closeDialogs();
  }

  window.sweep = (moments, refusal, stopAt) => {
    const found = {};
    for (const [name, moment] of Object.entries(moments)) {
      for (const picture of pictures(moment, refusal)) {
        measure();
        found[`${name} ${picture}`] = [...faultsNow(), ...unexplained()];
        if (`${name} ${picture}` === stopAt) return found;
      }
    }
    return found;
  };
};
