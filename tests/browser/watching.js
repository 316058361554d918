// Draws moments on a spectator's screen, with their steps and their sheet, and lists the faults of each.
async (faultsNow, first) => {
  const names = ["room/spectator", "table/steps", "table/measure", "core/dialog"];
  const modules = await Promise.all(names.map((name) => import(`/static/${name}.js`)));
  const [{ Spectator }, { timedScenes }, { measure }, { closeDialogs }] = modules;
  const screen = new Spectator({ now: () => 0 }, { ...first, you: -1, legal: [] }, () => {});
  (await screen.load())();
  const { table } = screen;
  const all = (selector) => [...document.querySelectorAll(selector)];

  const secondPerson = () => {
    const parts = all(".at-table, dialog");
    const labels = parts.flatMap((part) => [...part.querySelectorAll("[aria-label]")].map((one) => one.ariaLabel));
    const words = [...parts.map((part) => part.innerText), ...labels].join(" ");
    return (words.match(/.{0,12}(你|我的|我紧|\byour?\b|\bmy\b).{0,12}/gi) ?? []).map((found) => `it says "${found}"`);
  };
  const ownThings = () => all(".own > *, .pick, .aid, .mine, [data-act=hint]").map((one) => `it has ${one.className}`);
  const unshown = () =>
    table.events.flatMap(({ e, seat, cards, card, tile }) => {
      const turnedUp = table.playing && !["pile", "trick"].includes(e) ? (cards ?? [card ?? tile ?? []].flat()) : [];
      const shown = all(`[data-shown^="${seat} "]`).flatMap(({ dataset }) => dataset.shown.split(" ").slice(1));
      return seat === undefined ? [] : turnedUp.filter((one) => !shown.includes(one)).map((one) => `${e} hides ${one}`);
    });
  const sceneOf = (moment, view) => {
    screen.state = { ...screen.state, ...moment, view, phase: view.summary ? "between" : "playing" };
    return screen.scene();
  };
  const draw = (scene, playing) => {
    table.playing = playing;
    table.show(scene);
    table.redraw();
  };
  function* pictures({ before, ...moment }) {
    const earlier = before && sceneOf(moment, before);
    const scene = sceneOf(moment, moment.view);
    const dealing = { ...scene, events: [{ e: "hand_started" }, ...scene.events] };
    const steps = earlier ? timedScenes(table, earlier, scene) : timedScenes(table, { ...scene, view: null }, dealing);
    for (const [index, step] of steps.filter(({ seconds }) => seconds > 0).entries()) {
      draw(step.scene, true);
      yield `step${index}`;
    }
    draw(scene, false);
    yield "table";
    if (!scene.view.summary) return;
    document.querySelector(".actions [data-act=summary]").click();
    yield "sheet";
    closeDialogs();
  }

  window.sweep = (moments, stopAt) => {
    const found = {};
    closeDialogs();
    for (const [name, moment] of Object.entries(moments)) {
      for (const picture of pictures(moment)) {
        measure();
        found[`${name} ${picture}`] = [...faultsNow(), ...secondPerson(), ...ownThings(), ...unshown()];
        if (`${name} ${picture}` === stopAt) return found;
      }
    }
    return found;
  };
};
