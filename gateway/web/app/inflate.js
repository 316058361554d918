/** Reads the socket's binary frames. DecompressionStream takes no dictionary, and iOS 15 does not have it. */

/** @typedef {{counts: number[], symbols: number[]}} Code how many symbols have each length, and all in code order */

const END_OF_BLOCK = 256;
const LENGTHS_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const FIXED_CODES = [
  codeOf([...Array(144).fill(8), ...Array(112).fill(9), ...Array(24).fill(7), ...Array(8).fill(8)]),
  codeOf(Array(30).fill(5)),
];

/** Each socket needs a new one. */
export class Inflater {
  /** The last frame of each lane. @type {number[][]} */
  #previous = [];

  /** @param {ArrayBuffer} message the number of a lane, and then raw deflate */
  text(message) {
    const bytes = new Uint8Array(message);
    const frame = inflate(bytes.subarray(1), this.#previous[bytes[0]] ?? []);
    this.#previous[bytes[0]] = frame;
    return new TextDecoder().decode(new Uint8Array(frame));
  }
}

/** RFC 1951. @param {Uint8Array} packed @param {number[]} dictionary */
function inflate(packed, dictionary) {
  const out = dictionary.slice();
  let at = 0;

  /** @param {number} count */
  function bits(count) {
    if (at + count > packed.length * 8) throw new Error("A deflated frame ends too soon");
    let value = 0;
    for (let bit = 0; bit < count; bit++, at++) value |= ((packed[at >> 3] >> (at & 7)) & 1) << bit;
    return value;
  }

  /** @param {Code} code */
  function symbol({ counts, symbols }) {
    for (let length = 1, rank = 0, shorter = 0; length < counts.length; length++) {
      rank = 2 * rank + bits(1);
      if (rank < counts[length]) return symbols[shorter + rank];
      rank -= counts[length];
      shorter += counts[length];
    }
    throw new Error("A deflated frame has an unknown code");
  }

  /** Lengths and distances: each further extra bit is shared by `group` symbols. @param {number} index @param {number} group */
  function amount(index, group) {
    const extra = Math.floor(index / group) - 1;
    return extra < 1 ? index : ((group + (index % group)) << extra) + bits(extra);
  }

  function ownCodes() {
    const [literals, distances, listed] = [bits(5) + 257, bits(5) + 1, bits(4) + 4];
    const ofLengths = Array(19).fill(0);
    for (const index of LENGTHS_ORDER.slice(0, listed)) ofLengths[index] = bits(3);
    const code = codeOf(ofLengths);
    /** @type {number[]} */
    const lengths = [];
    while (lengths.length < literals + distances) {
      const next = symbol(code);
      if (next < 16) lengths.push(next);
      else if (next === 16) lengths.push(...Array(3 + bits(2)).fill(lengths[lengths.length - 1]));
      else lengths.push(...Array(next === 17 ? 3 + bits(3) : 11 + bits(7)).fill(0));
    }
    return [codeOf(lengths.slice(0, literals)), codeOf(lengths.slice(literals))];
  }

  for (let last = 0; !last; ) {
    last = bits(1);
    const kind = bits(2);
    if (kind === 0) {
      bits(-at & 7);
      const size = bits(16);
      bits(16);
      for (let left = size; left; left--) out.push(bits(8));
      continue;
    }
    const [literals, distances] = kind === 1 ? FIXED_CODES : ownCodes();
    for (let next = symbol(literals); next !== END_OF_BLOCK; next = symbol(literals)) {
      if (next < END_OF_BLOCK) {
        out.push(next);
        continue;
      }
      const length = next === 285 ? 258 : 3 + amount(next - 257, 4);
      const distance = 1 + amount(symbol(distances), 2);
      for (let left = length; left; left--) out.push(out[out.length - distance]);
    }
  }
  return out.slice(dictionary.length);
}

/** @param {number[]} lengths of each symbol's code, or 0 if it has none @returns {Code} */
function codeOf(lengths) {
  /** @type {number[][]} */
  const byLength = Array.from({ length: 16 }, () => []);
  for (const [symbol, length] of lengths.entries()) if (length) byLength[length].push(symbol);
  return { counts: byLength.map((symbols) => symbols.length), symbols: byLength.flat() };
}
