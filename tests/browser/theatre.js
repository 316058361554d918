// The real room screen, fed with frames by a test and run on a clock that the test winds.
async ([first, speed]) => {
  const [{ Room }, { setSpeed }] = await Promise.all(["room/room", "table/speed"].map((name) => import(`/static/${name}.js`)));
  window.theatre?.close();
  setSpeed(speed);
  const sent = [];
  const send = async (command) => sent.push(command) && {};
  const room = new Room({ send, now: () => 0, connected: true, lost: false, latencyMs: 1 }, first, () => {});
  await room.loaded;

  const real = { setTimeout: window.setTimeout, clearTimeout: window.clearTimeout };
  const timers = new Map();
  let [nowMs, lastId] = [0, 1e9];
  const fake = {
    setTimeout(action, ms = 0) {
      timers.set(++lastId, { action, atMs: nowMs + ms });
      return lastId;
    },
    clearTimeout: (id) => timers.delete(id) || real.clearTimeout.call(window, id),
  };
  const onTheFakeClock =
    (work) =>
    (...given) => {
      Object.assign(window, fake);
      try {
        return work(...given);
      } finally {
        Object.assign(window, real);
      }
    };

  const inSight = (element) => {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const onScreen = left > -1 && top > -1 && right < innerWidth + 1 && bottom < innerHeight + 1;
    return width > 8 && height > 8 && onScreen && element.checkVisibility({ visibilityProperty: true });
  };
  const look = () => ({
    atMs: nowMs,
    playing: Boolean(document.querySelector(".at-table[data-playing]")),
    events: room.table.events,
    shown: [...document.querySelectorAll("[data-shown]")].filter(inSight).map((element) => element.dataset.shown),
    acts: [...document.querySelectorAll(".actions [data-act]")].map((button) => button.dataset.act),
    lit: [...document.querySelectorAll(".plate.on-turn")].map((plate) => Number(plate.closest(".seat").dataset.seat)),
    status: document.querySelector(".prompts")?.textContent,
    notice: room.table.notice,
    said: document.querySelector(".at-table > [aria-live]").textContent,
  });
  const soonest = () => [...timers].sort(([, one], [, other]) => one.atMs - other.atMs)[0];
  const fire = ([id, { action, atMs }]) => {
    timers.delete(id);
    nowMs = atMs;
    action();
  };
  /** What is on the screen during each step, until the table has caught up. */
  const playOut = () => {
    const steps = [];
    while (room.table.playing) {
      const [step, { scene }] = [look(), room.table];
      while (room.table.scene === scene) fire(soonest());
      steps.push({ ...step, ms: nowMs - step.atMs });
    }
    return steps;
  };
  const receive = (frames) => {
    for (const frame of frames) room.receive(frame);
    return look();
  };
  const wind = (ms) => {
    const endMs = nowMs + ms;
    while (timers.size && soonest()[1].atMs <= endMs) fire(soonest());
    nowMs = endMs;
    return look();
  };
  /** Each frame arrives once the one before has been shown. */
  const watch = (frames) =>
    frames.map((frame) => {
      room.receive(frame);
      return playOut();
    });
  /** As `watch`, with the player making the move in a frame's `made`, and a look at the table once it has caught up. */
  const playThrough = (frames) =>
    frames.map(({ made, ...frame }) => {
      if (made) room.table.made = { ask: room.table.scene.ask, move: made };
      room.table.notice = null;
      room.receive(frame);
      return { steps: playOut(), settled: look() };
    });
  window.theatre = {
    room,
    sent,
    look,
    close: () => room.dispose(),
    ...Object.fromEntries(Object.entries({ receive, wind, playOut, watch, playThrough }).map(([name, work]) => [name, onTheFakeClock(work)])),
  };
};
