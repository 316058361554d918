/** Plays sound effects. They use Web Audio, which starts at once and obeys an iPhone's silent switch as games do. */

import { recall, remember } from "../core/storage.js";
import { SAMPLES_PER_S, synthesise } from "./synthesis.js";

/** @import {Effect} from "./synthesis.js" */

/** @type {AudioContext | null} */
let context = null;
/** @type {Map<Effect, AudioBuffer>} */
const buffers = new Map();

/** Browsers start Web Audio only during a tap, and an iPhone stops it again for every interruption. */
async function wake() {
  if (!effectsOn() || !window.AudioContext) return;
  context ??= new AudioContext();
  // It is refused on a device with nothing to play through.
  if (context.state !== "running") await context.resume().catch(() => {});
}

addEventListener("click", wake, { capture: true });

export function effectsOn() {
  return recall("effects", /** @type {boolean} */ (true));
}

/** Call it during a tap. Settles once effects can be heard. @param {boolean} on */
export function setEffects(on) {
  remember("effects", on);
  return wake();
}

/** An effect that cannot sound now is dropped, since it would mislead later. @param {Effect} effect */
export function playEffect(effect) {
  if (!effectsOn() || document.hidden || context?.state !== "running") return;
  let buffer = buffers.get(effect);
  if (!buffer) {
    const samples = synthesise(effect);
    buffer = context.createBuffer(1, samples.length, SAMPLES_PER_S);
    buffer.getChannelData(0).set(samples);
    buffers.set(effect, buffer);
  }
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
}
