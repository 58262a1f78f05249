const VARINT = 0n;
const DELIMITED = 2n;
const FIXED_BYTES = new Map([
  [1n, 8n],
  [5n, 4n],
]);

/** Each field's values by its number: a varint as decimal text, and anything else as bytes. Undefined if malformed. */
export function readFields(bytes: Buffer): Record<string, (string | Buffer)[]> | undefined {
  const fields: Record<string, (string | Buffer)[]> = {};
  let at = 0;

  function varint(): bigint | undefined {
    let value = 0n;
    for (let shift = 0n; shift < 64n && at < bytes.length; shift += 7n) {
      const byte = bytes.readUInt8(at++);
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    return undefined;
  }

  function take(length: bigint | undefined): Buffer | undefined {
    if (length === undefined || length > bytes.length - at) return undefined;
    at += Number(length);
    return bytes.subarray(at - Number(length), at);
  }

  while (at < bytes.length) {
    const tag = varint();
    if (tag === undefined) return undefined;
    const type = tag & 7n;
    const value = type === VARINT ? varint()?.toString() : take(type === DELIMITED ? varint() : FIXED_BYTES.get(type));
    if (value === undefined) return undefined;
    const number = String(tag >> 3n);
    fields[number] ??= [];
    fields[number].push(value);
  }
  return fields;
}
