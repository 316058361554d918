/** The sound effects, worked out sample by sample from knocks, swishes and bells. Nothing is downloaded. */

export const SAMPLES_PER_S = 22_050;

/** @typedef {(seconds: number) => number} Wave */
/** A wave, when it starts and how long it takes to die away. @typedef {{wave: Wave, startS: number, lengthS: number}} Note */

/** A sudden start would click. */
const ATTACK_S = 0.002;
/** The pentatonic scale from C5, in hertz. */
const [GONG, SHANG, JUE, ZHI, YU] = [523.25, 587.33, 659.26, 783.99, 880];

/** @param {number} hertz @param {number} seconds */
const sine = (hertz, seconds) => Math.sin(2 * Math.PI * hertz * seconds);
const noise = () => Math.random() * 2 - 1;

/** Wood on wood. @param {number} startS @param {number} hertz @param {number} level @returns {Note} */
function knock(startS, hertz, level, lengthS = 0.09) {
  /** @type {Wave} */
  const wave = (t) =>
    level * (0.55 * sine(hertz, t) + 0.25 * sine(hertz * 2.7, t) + 0.4 * noise() * Math.exp(-t * 300));
  return { wave, startS, lengthS };
}

/** A card sliding over felt. @param {number} startS @param {number} level @returns {Note} */
function swish(startS, level, lengthS = 0.12) {
  let smoothed = 0;
  /** @type {Wave} */
  const wave = (t) => {
    smoothed += 0.45 * (noise() - smoothed);
    return 2 * level * smoothed * Math.min(1, (4 * t) / lengthS);
  };
  return { wave, startS, lengthS };
}

/** @param {number} startS @param {number} hertz @param {number} level @returns {Note} */
function bell(startS, hertz, level, lengthS = 0.6) {
  /** @type {Wave} */
  const wave = (t) => level * (0.75 * sine(hertz, t) + 0.25 * sine(hertz * 3, t) * Math.exp(-t * 12));
  return { wave, startS, lengthS };
}

/** A drum, whose pitch falls. @param {number} startS @param {number} level @returns {Note} */
function drum(startS, level, lengthS = 0.5) {
  return { wave: (t) => level * (0.7 * sine(260 - 150 * t, t) + 0.3 * noise() * Math.exp(-t * 14)), startS, lengthS };
}

/** @param {number[]} tune @param {number} stepS @param {number} level */
const bells = (tune, stepS, level) => tune.map((hertz, index) => bell(index * stepS, hertz, level));

const SCORES = {
  deal: () => Array.from({ length: 8 }, (_, index) => swish(index * 0.07, 0.5, 0.08)),
  draw: () => [swish(0, 0.45, 0.15)],
  card: () => [swish(0, 0.3, 0.06), knock(0.03, 620, 0.55)],
  pass: () => [knock(0, 330, 0.3)],
  bid: () => [bell(0, SHANG, 0.3, 0.25)],
  claim: () => [knock(0, 760, 0.6), knock(0.08, 900, 0.6), bell(0.08, ZHI, 0.2, 0.35)],
  bomb: () => [drum(0, 0.6), drum(0.12, 0.5, 0.6)],
  trick: () => [swish(0, 0.5, 0.28), knock(0.2, 480, 0.3)],
  turn: () => bells([ZHI, 2 * GONG], 0.11, 0.3),
  win: () => bells([GONG, JUE, ZHI, YU, 2 * GONG, 2 * JUE], 0.09, 0.35),
  lose: () => bells([JUE, SHANG, YU / 2], 0.18, 0.25),
  even: () => bells([SHANG, SHANG], 0.18, 0.25),
  seat: () => [knock(0, 520, 0.3), bell(0.05, YU, 0.2, 0.3)],
  vote: () => bells([YU, JUE, YU, JUE], 0.13, 0.28),
};

/** @typedef {keyof typeof SCORES} Effect */

export const EFFECTS = /** @type {Effect[]} */ (Object.keys(SCORES));

/** @param {Effect} effect */
export function synthesise(effect) {
  const notes = SCORES[effect]();
  const samples = new Float32Array(
    Math.ceil(Math.max(...notes.map((one) => one.startS + one.lengthS)) * SAMPLES_PER_S),
  );
  for (const { wave, startS, lengthS } of notes) {
    const first = Math.floor(startS * SAMPLES_PER_S);
    for (let index = 0; index < Math.floor(lengthS * SAMPLES_PER_S); index++) {
      const t = index / SAMPLES_PER_S;
      samples[first + index] += wave(t) * Math.min(1, t / ATTACK_S) * (1 - t / lengthS) ** 3;
    }
  }
  return samples;
}
