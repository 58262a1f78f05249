/** A text's embedding, at unit length. */
export type Vector = Float32Array;

export function toVector(numbers: readonly number[]): Vector {
  const length = Math.sqrt(numbers.reduce((sum, it) => sum + it * it, 0)) || 1;
  return Float32Array.from(numbers, (it) => it / length);
}

export function storeVector(vector: Vector): string {
  return Buffer.from(vector.buffer).toString("base64");
}

export function readVector(stored: string): Vector {
  const bytes = Uint8Array.from(Buffer.from(stored, "base64"));
  return new Float32Array(bytes.buffer, 0, bytes.length >> 2);
}

export function similarityOf(a: Vector, b: Vector): number {
  let sum = 0;
  for (let at = 0; a.length === b.length && at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

const BITS = 1024;
const BYTES = BITS / 8;

/**
 * Turns a vector by a fixed, random-looking rotation (signs flipped, then a Hadamard transform), after which every
 * coordinate tells about as much as any other, whatever the model. Stored signatures depend on it, so it must not change.
 */
function rotate(vector: Vector): Float32Array {
  const turned = new Float32Array(Math.max(BITS, 2 ** Math.ceil(Math.log2(vector.length))));
  // A short vector goes in several times with other signs, or the result would only repeat itself.
  for (let at = 0, seed = 1; at < turned.length - (turned.length % vector.length); at++) {
    seed = (seed * 48_271) % 2_147_483_647;
    turned[at] = (vector[at % vector.length] as number) * (seed & 1024 ? 1 : -1);
  }
  for (let half = 1; half < turned.length; half *= 2)
    for (let at = 0; at < turned.length; at++) {
      if (at & half) continue;
      const [a, b] = [turned[at] as number, turned[at + half] as number];
      turned[at] = a + b;
      turned[at + half] = a - b;
    }
  return turned;
}

/** 128 bytes in base64, whatever the vector's length: the signs of its first rotated coordinates. */
export function signatureOf(vector: Vector): string {
  const turned = rotate(vector);
  const byteAt = (at: number): number =>
    turned.subarray(8 * at, 8 * at + 8).reduce((byte, it, bit) => byte | (Number(it > 0) << bit), 0);
  return Buffer.from(Array.from({ length: BYTES }, (_, at) => byteAt(at))).toString("base64");
}

/** Scores signatures in about the order of their vectors' similarity to `query`, at one addition for each byte. */
export function likenessTo(query: Vector): (signature: string) => number {
  const turned = rotate(query);
  // For each byte of a signature and each value that it can have, the sum of the query's coordinates at its set bits.
  const sums = new Float32Array(256 * BYTES);
  for (let at = 0; at < sums.length; at++) {
    const bit = 31 - Math.clz32(at & 255);
    if (bit >= 0) sums[at] = (sums[at - (1 << bit)] as number) + (turned[8 * (at >> 8) + bit] as number);
  }
  const bytes = Buffer.alloc(BYTES);
  return (signature) => {
    bytes.write(signature, "base64");
    let sum = 0;
    for (let at = 0; at < BYTES; at++) sum += sums[256 * at + (bytes[at] as number)] as number;
    return sum;
  };
}
