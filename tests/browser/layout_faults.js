() => {
  const SLACK_PX = 2;
  // The things that must keep clear of each other. A table module may add its own with data-solid.
  const SOLIDS = `.bar > *, .lobby-top > *, .brand h1, .game-tile, .lobby-bottom > *, .info > *, .plate, .held > *,
    .front > *, .middle > *, .prompts > *, .controls .actions > *, .aid > *, .own > *, .tools > *, [data-solid]`;
  const dialog = [...document.querySelectorAll("dialog[open]")].pop();
  const named = (element) =>
    `${element.parentElement.getAttribute("class")} > ${element.getAttribute("class") ?? element.tagName}`;
  const shown = (box) => box.width > 1 && box.height > 1;
  const visible = (element) => element.getClientRects().length > 0;
  // What an element paints: its own box if it is a leaf or has a background, and its children's.
  const boxes = (element) => {
    if (element.matches(".bubble, .unseen") || !visible(element)) return [];
    const style = getComputedStyle(element);
    const own = [element.getBoundingClientRect()].filter(shown);
    if (element instanceof SVGElement || style.overflowX !== "visible") return own;
    const text = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE);
    const painted = text || style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
    return [...(painted ? own : []), ...[...element.children].flatMap(boxes)];
  };
  const meet = (one, other) =>
    Math.min(one.right, other.right) - Math.max(one.left, other.left) > SLACK_PX &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > SLACK_PX;
  const outside = (box) =>
    box.left < -SLACK_PX || box.top < -SLACK_PX || box.right > innerWidth + SLACK_PX || box.bottom > innerHeight + SLACK_PX;

  const found = dialog ? dialog.querySelectorAll("header > *, footer > *") : document.querySelectorAll(SOLIDS);
  // What is scrolled out of the lobby's list is not painted.
  const inSight = (element) => {
    const pane = element.closest(".tiles")?.getBoundingClientRect();
    if (!pane) return boxes(element);
    const cut = ({ left, right, top, bottom }) =>
      ({ left, right, top: Math.max(top, pane.top), bottom: Math.min(bottom, pane.bottom) });
    return boxes(element).map(cut);
  };
  const solids = [...found].map((element) => ({ element, boxes: inSight(element) }));
  const faults = [];
  solids.forEach((one, index) => {
    if (one.boxes.some(outside)) faults.push(`${named(one.element)} leaves the screen`);
    for (const other of solids.slice(0, index)) {
      if (one.element.contains(other.element) || other.element.contains(one.element)) continue;
      if (one.boxes.some((box) => other.boxes.some((another) => meet(box, another)))) {
        faults.push(`${named(one.element)} overlaps ${named(other.element)}`);
      }
    }
  });
  for (const pane of (dialog ?? document).querySelectorAll(".dialog-body, .picker, .tiles, .game-tile")) {
    if (pane.scrollWidth > pane.clientWidth + SLACK_PX) faults.push(`${named(pane)} is too narrow for its contents`);
    if (outside(pane.getBoundingClientRect())) faults.push(`${named(pane)} leaves the screen`);
  }
  for (const line of dialog?.querySelectorAll(".line") ?? []) {
    if (line.scrollHeight > line.clientHeight + SLACK_PX) faults.push(`${named(line)} is too low for its contents`);
  }
  if (dialog) return faults;

  // A picker may lie over the table, but not over the player's cards, the buttons or a card in question.
  // A toast must also keep clear of pickers, and of every card that has just been played.
  const NEEDED = ".own .pick, .controls .actions > *, [data-in-question]";
  for (const cover of document.querySelectorAll(".picker, .toast")) {
    const box = cover.getBoundingClientRect();
    const needed = [...document.querySelectorAll(cover.matches(".toast") ? `${NEEDED}, [data-shown], .picker` : NEEDED)];
    const hidden = needed.find((one) => !cover.contains(one) && boxes(one).some((own) => meet(own, box)));
    if (hidden) faults.push(`${named(cover)} covers ${named(hidden)}`);
  }
  return faults;
};
