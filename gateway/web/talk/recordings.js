/** Phones record in formats that other phones cannot play. A clip travels as FLAC, and is played as WAV. */

import { fromFlac, LONGEST_CLIP_S, SAMPLES_PER_S, toFlac } from "./flac.js";

const HEADER_BYTES = 44;

/**
 * A recording of this device's, in mono and no longer than a clip may be.
 * @param {Blob} recording
 */
export async function toClip(recording) {
  const decoded = await new OfflineAudioContext(1, 1, SAMPLES_PER_S).decodeAudioData(await recording.arrayBuffer());
  const samples = decoded.getChannelData(0).subarray(0, LONGEST_CLIP_S * SAMPLES_PER_S);
  return { audio: new Blob([toFlac(samples)], { type: "audio/flac" }), seconds: samples.length / SAMPLES_PER_S };
}

/** Another client's clip is left as it is. @param {Blob} clip */
export async function playable(clip) {
  const samples = fromFlac(new Uint8Array(await clip.arrayBuffer()));
  return samples ? toWav(samples) : clip;
}

/** @param {Int16Array} samples */
function toWav(samples) {
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  const bytes = new Uint8Array(header.buffer);
  bytes.set(new TextEncoder().encode("RIFF....WAVEfmt "));
  header.setUint32(4, HEADER_BYTES + samples.byteLength - 8, true);
  header.setUint32(16, 16, true); // the length of the format block
  header.setUint16(20, 1, true); // PCM
  header.setUint16(22, 1, true); // channels
  header.setUint32(24, SAMPLES_PER_S, true);
  header.setUint32(28, SAMPLES_PER_S * 2, true);
  header.setUint16(32, 2, true); // bytes a sample
  header.setUint16(34, 16, true); // bits a sample
  bytes.set(new TextEncoder().encode("data"), 36);
  header.setUint32(40, samples.byteLength, true);
  return new Blob([bytes, new Int16Array(samples)], { type: "audio/wav" });
}
