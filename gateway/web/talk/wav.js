/** Phones record in formats that other phones cannot play. All of them play WAV. */

export const LONGEST_CLIP_S = 15;
/** At two bytes a sample, the longest clip is 480 KB. */
const SAMPLES_PER_S = 16_000;
const HEADER_BYTES = 44;

/**
 * A recording of this device's, as mono WAV no longer than a clip may be.
 * @param {Blob} recording
 */
export async function toWav(recording) {
  const decoded = await new OfflineAudioContext(1, 1, SAMPLES_PER_S).decodeAudioData(await recording.arrayBuffer());
  const samples = decoded.getChannelData(0).subarray(0, LONGEST_CLIP_S * SAMPLES_PER_S);
  const file = new DataView(new ArrayBuffer(HEADER_BYTES + samples.length * 2));
  const bytes = new Uint8Array(file.buffer);
  bytes.set(new TextEncoder().encode("RIFF....WAVEfmt "));
  file.setUint32(4, file.byteLength - 8, true);
  file.setUint32(16, 16, true); // the length of the format block
  file.setUint16(20, 1, true); // PCM
  file.setUint16(22, 1, true); // channels
  file.setUint32(24, SAMPLES_PER_S, true);
  file.setUint32(28, SAMPLES_PER_S * 2, true);
  file.setUint16(32, 2, true); // bytes a sample
  file.setUint16(34, 16, true); // bits a sample
  bytes.set(new TextEncoder().encode("data"), 36);
  file.setUint32(40, samples.length * 2, true);
  samples.forEach((sample, index) => {
    file.setInt16(HEADER_BYTES + index * 2, Math.max(-1, Math.min(1, sample)) * 0x7fff, true);
  });
  return { wav: new Blob([bytes], { type: "audio/wav" }), seconds: samples.length / SAMPLES_PER_S };
}
