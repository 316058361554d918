/**
 * A clip travels as FLAC, the only small format that every phone plays and a page can write in few lines.
 * FLAC itself loses nothing, so each block's samples are rounded until the block fits its share of the bytes.
 */

export const SAMPLES_PER_S = 12_000;
export const LONGEST_CLIP_S = 15;
const BLOCK = 512;
/** The longest clip is 78 KB. */
const BITS_A_BLOCK = 1768;
/** Of what quiet blocks have saved, a block may spend this share. */
const SAVINGS_SPENT = 1 / 8;
const ORDER = 8;
const COEFFICIENT_BITS = 8;
const COEFFICIENT_SHIFT = 5;
const PARTS = 4;

/** @typedef {[value: number, bits: number]} Field */

/** Mono, 16 bits and blocks of one size. The number of samples follows. */
const FILE_START = [0x66, 0x4c, 0x61, 0x43, 0x80, 0, 0, 34, 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0x02, 0xee, 0, 0xf0];
const FILE_HEADER_BYTES = 42;
/** @type {Field} */
const SUBFRAME_START = [((31 + ORDER) << 1) | 1, 8];
/** @type {Field} */
const PREDICTOR_START = [((COEFFICIENT_BITS - 1) << 5) | COEFFICIENT_SHIFT, 9];
/** @type {Field} */
const RESIDUAL_START = [Math.log2(PARTS), 6];

/** @param {Float32Array} samples from -1 to 1 */
export function toFlac(samples) {
  const blocks = Math.ceil(samples.length / BLOCK);
  const whole = new Float32Array(blocks * BLOCK);
  whole.set(samples);
  const file = [...FILE_START, ...bytesOf([[whole.length, 32]]), ...Array(16).fill(0)];
  for (let number = 0, saved = 0, dropped = 1; number < blocks; number++) {
    const block = whole.subarray(number * BLOCK, (number + 1) * BLOCK);
    const frame = frameHeader(number);
    const room = BITS_A_BLOCK + saved * SAVINGS_SPENT - 8 * (frame.length + 3);
    let fields = subframe(block, dropped);
    // Each low bit that is kept costs about one bit a sample.
    const spare = Math.floor((room - sizeOf(fields)) / BLOCK + 0.25);
    dropped = Math.max(1, Math.min(15, dropped - spare));
    if (spare) fields = subframe(block, dropped);
    while (sizeOf(fields) > room && dropped < 15) fields = subframe(block, ++dropped);
    frame.push(...bytesOf(fields));
    file.push(...frame, ...bytesOf([[crc(frame, 16, 0x8005), 16]]));
    saved += BITS_A_BLOCK - 8 * (frame.length + 2);
  }
  return new Uint8Array(file);
}

/**
 * Reads what `toFlac` writes, so that no clip depends on a web view's own decoder.
 * @param {Uint8Array} file
 * @returns {Int16Array | null} null for any other file
 */
export function fromFlac(file) {
  if (file.length < FILE_HEADER_BYTES || FILE_START.some((byte, index) => file[index] !== byte)) return null;
  let at = 8 * FILE_START.length;
  /** @param {number} count */
  const read = (count) => {
    let value = 0;
    for (const end = at + count; at < end; at++) value = 2 * value + ((file[at >> 3] >> (7 - (at & 7))) & 1);
    return value;
  };
  /** @param {number} count */
  const signed = (count) => (read(count) << (32 - count)) >> (32 - count);
  /** @param {Field} field */
  const follows = ([value, bits]) => read(bits) === value;
  const zeros = () => {
    let count = 0;
    while (at < 8 * file.length && !read(1)) count++;
    return count;
  };
  const samples = new Int16Array(Math.min(read(32), LONGEST_CLIP_S * SAMPLES_PER_S + BLOCK));
  at = 8 * FILE_HEADER_BYTES;
  for (let number = 0; (number + 1) * BLOCK <= samples.length; number++) {
    if (!frameHeader(number).every((byte) => follows([byte, 8])) || !follows(SUBFRAME_START)) return null;
    const dropped = zeros() + 1;
    const block = Array.from({ length: ORDER }, () => signed(16 - dropped));
    if (!follows(PREDICTOR_START)) return null;
    const coefficients = Array.from({ length: ORDER }, () => signed(COEFFICIENT_BITS));
    if (!follows(RESIDUAL_START)) return null;
    for (let part = 1; part <= PARTS; part++) {
      for (const lowBits = read(4); block.length < (part * BLOCK) / PARTS; ) {
        const folded = (zeros() << lowBits) | read(lowBits);
        block.push(((folded >> 1) ^ -(folded & 1)) + predicted(block, block.length, coefficients));
      }
    }
    samples.set(
      block.map((sample) => sample << dropped),
      number * BLOCK,
    );
    at += (-at & 7) + 16;
  }
  return samples;
}

/** @param {number} number of the block, which is written like a character in UTF-8 */
function frameHeader(number) {
  const header = [0xff, 0xf8, 0x9c, 0x08, ...new TextEncoder().encode(String.fromCharCode(number))];
  header.push(SAMPLES_PER_S / 1000);
  return [...header, crc(header, 8, 0x07)];
}

/** A linear predictor, and its errors in Rice codes. @param {Float32Array} block @param {number} dropped low bits */
function subframe(block, dropped) {
  const scale = 2 ** (15 - dropped);
  const samples = [...block].map((sample) => Math.max(-scale, Math.min(scale - 1, Math.round(sample * scale))));
  const coefficients = predictor(samples);
  /** @type {Field[]} */
  const fields = [SUBFRAME_START, [1, dropped]];
  for (const sample of samples.slice(0, ORDER)) fields.push([sample, 16 - dropped]);
  fields.push(PREDICTOR_START);
  for (const coefficient of coefficients) fields.push([coefficient, COEFFICIENT_BITS]);
  fields.push(RESIDUAL_START);
  for (let part = 1, index = ORDER; part <= PARTS; part++) {
    /** @type {number[]} */
    const errors = [];
    for (; index < (part * BLOCK) / PARTS; index++) {
      const error = samples[index] - predicted(samples, index, coefficients);
      errors.push((error << 1) ^ (error >> 31));
    }
    /** @param {number} low */
    const cost = (low) => errors.reduce((sum, error) => sum + low + (error >> low), 0);
    let lowBits = 0;
    while (lowBits < 14 && cost(lowBits + 1) < cost(lowBits)) lowBits++;
    fields.push([lowBits, 4]);
    for (const error of errors)
      fields.push([(1 << lowBits) | (error % (1 << lowBits)), (error >> lowBits) + 1 + lowBits]);
  }
  return fields;
}

/** Levinson's recursion. @param {number[]} samples */
function predictor(samples) {
  const tapered = samples.map((sample, index) => sample * (1 - ((2 * index + 1) / BLOCK - 1) ** 4));
  const lags = Array.from({ length: ORDER + 1 }, (_, lag) => {
    let sum = 0;
    for (let index = lag; index < BLOCK; index++) sum += tapered[index] * tapered[index - lag];
    return sum;
  });
  /** @type {number[]} */
  let weights = [];
  for (let order = 0, error = lags[0] + 1; order < ORDER; order++) {
    const reflection = weights.reduce((rest, weight, at) => rest - weight * lags[order - at], lags[order + 1]) / error;
    weights = [...weights.map((weight, at, all) => weight - reflection * all[order - 1 - at]), reflection];
    error *= 1 - reflection ** 2;
  }
  const most = 2 ** (COEFFICIENT_BITS - 1) - 1;
  let owed = 0;
  return weights.map((weight) => {
    owed += weight * 2 ** COEFFICIENT_SHIFT;
    const coefficient = Math.max(-most, Math.min(most, Math.round(owed)));
    owed -= coefficient;
    return coefficient;
  });
}

/** @param {number[]} samples @param {number} index @param {number[]} coefficients */
function predicted(samples, index, coefficients) {
  let sum = 0;
  for (let back = 0; back < ORDER; back++) sum += coefficients[back] * samples[index - 1 - back];
  return sum >> COEFFICIENT_SHIFT;
}

/** @param {Field[]} fields */
function sizeOf(fields) {
  return fields.reduce((sum, field) => sum + field[1], 0);
}

/** @param {Field[]} fields */
function bytesOf(fields) {
  /** @type {number[]} */
  const bytes = [];
  let at = 0;
  for (const [value, bits] of fields) {
    for (let bit = bits - 1; bit >= 0; bit--, at++) {
      bytes[at >> 3] |= (bit < 32 ? (value >> bit) & 1 : 0) << (7 - (at & 7));
    }
  }
  return bytes;
}

/** @param {number[]} bytes @param {number} bits @param {number} polynomial */
function crc(bytes, bits, polynomial) {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte << (bits - 8);
    for (let bit = 0; bit < 8; bit++) sum = ((sum << 1) ^ (sum >> (bits - 1) ? polynomial : 0)) & ((1 << bits) - 1);
  }
  return sum;
}
