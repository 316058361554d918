/** SHA-256 (FIPS 180-4). Browsers withhold their own from pages on plain HTTP. */

const PRIMES = Array.from({ length: 310 }, (_, index) => index + 2).filter((number, _, all) =>
  all.every((divisor) => divisor >= number || number % divisor),
);

/** The first 32 bits after the point of a root, in whole numbers so that no browser can round it otherwise.
 * @param {number} prime @param {bigint} degree */
function rootBits(prime, degree) {
  let root = 0n;
  for (let bit = 1n << 36n; bit; bit >>= 1n) {
    if ((root | bit) ** degree <= BigInt(prime) << (32n * degree)) root |= bit;
  }
  return Number(BigInt.asUintN(32, root));
}

const START = PRIMES.slice(0, 8).map((prime) => rootBits(prime, 2n));
const ROUNDS = PRIMES.map((prime) => rootBits(prime, 3n));

/** @param {number} word @param {number} by */
const turn = (word, by) => (word >>> by) | (word << (32 - by));

/** @param {ArrayLike<number>} bytes @returns {Uint8Array} */
export function sha256(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  const message = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  message.setBigUint64(padded.length - 8, BigInt(bytes.length * 8));
  let state = START;
  for (let block = 0; block < padded.length; block += 64) {
    const w = Array.from({ length: 16 }, (_, index) => message.getInt32(block + 4 * index));
    for (let index = 16; index < 64; index++) {
      const [far, near] = [w[index - 15], w[index - 2]];
      const mixed = (turn(far, 7) ^ turn(far, 18) ^ (far >>> 3)) + (turn(near, 17) ^ turn(near, 19) ^ (near >>> 10));
      w.push((w[index - 16] + w[index - 7] + mixed) | 0);
    }
    const worked = ROUNDS.reduce(([a, b, c, d, e, f, g, h], constant, index) => {
      const first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + constant + w[index];
      const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      return [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    }, state);
    state = state.map((word, index) => (word + worked[index]) | 0);
  }
  return Uint8Array.from(state.flatMap((word) => [word >>> 24, word >>> 16, word >>> 8, word]));
}
