/** Where the seats are: as a sketch, and in the coordinates of China's maps. */

import { svg } from "../core/dom.js";

/** @typedef {{lat: number, lon: number}} Position */
/** @typedef {Position & {letter: string}} Pin */

const { PI, sin, cos, sqrt, abs } = Math;

/** The pins to scale, north up. @param {Pin[]} pins */
export function sketch(pins) {
  const points = pins.map(({ lat, lon }) => [lon * cos((pins[0].lat * PI) / 180), -lat]);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const span = (/** @type {number[]} */ values) => Math.max(...values) - Math.min(...values);
  const middle = (/** @type {number[]} */ values) => Math.min(...values) + span(values) / 2;
  const scale = Math.min(240 / (span(xs) || 1e-9), 100 / (span(ys) || 1e-9));
  /** @type {{x: number, y: number}[]} */
  const placed = [];
  for (const [east, south] of points) {
    const spot = { x: 150 + (east - middle(xs)) * scale, y: 70 + (south - middle(ys)) * scale };
    while (placed.some(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) < 14)) spot.x += spot.x > 280 ? -45 : 15;
    placed.push(spot);
  }
  return svg(
    "svg.sketch",
    { viewBox: "0 0 300 140", "aria-hidden": true },
    placed.map((one, index) =>
      placed.slice(0, index).map(({ x, y }) => svg("line", { x1: one.x, y1: one.y, x2: x, y2: y })),
    ),
    placed.map(({ x, y }, index) => [
      svg("circle", { cx: x, cy: y, r: 10 }),
      svg("text", { x, y: y + 4 }, pins[index].letter),
    ]),
  );
}

/**
 * Browsers give WGS 84. Maps of mainland China are drawn in GCJ-02, some hundreds of metres off.
 * @param {Position} position
 */
export function toGcj02({ lat, lon }) {
  if (lon < 72.004 || lon > 137.8347 || lat < 0.8293 || lat > 55.8271) return { lat, lon };
  const [x, y] = [lon - 105, lat - 35];
  /** @param {number} at @param {[number, number][]} terms each a size and a period */
  const waves = (at, terms) => terms.reduce((sum, [size, period]) => sum + (size * sin((at * PI) / period) * 2) / 3, 0);
  const ripple = waves(x, [
    [20, 1 / 6],
    [20, 1 / 2],
  ]);
  const northM =
    -100 +
    2 * x +
    3 * y +
    0.2 * y * y +
    0.1 * x * y +
    0.2 * sqrt(abs(x)) +
    ripple +
    waves(y, [
      [20, 1],
      [40, 3],
      [160, 12],
      [320, 30],
    ]);
  const eastM =
    300 +
    x +
    2 * y +
    0.1 * x * x +
    0.1 * x * y +
    0.1 * sqrt(abs(x)) +
    ripple +
    waves(x, [
      [20, 1],
      [40, 3],
      [150, 12],
      [300, 30],
    ]);
  // The Krasovsky ellipsoid turns those metres into degrees.
  const [radiusM, eccentricitySquared] = [6_378_245, 0.006693421622965943];
  const bulge = 1 - eccentricitySquared * sin((lat * PI) / 180) ** 2;
  return {
    lat: lat + (northM * 180 * bulge ** 1.5) / (radiusM * (1 - eccentricitySquared) * PI),
    lon: lon + (eastM * 180 * sqrt(bulge)) / (radiusM * cos((lat * PI) / 180) * PI),
  };
}
