import { brotliDecompressSync, inflateSync } from "node:zlib";

export const OP = { heartbeat: 2, heartbeatReply: 3, command: 5, auth: 7, authReply: 8 } as const;

const MIB = 1024 * 1024;
const HEADER_BYTES = 16;
/** For a frame, a packet, and what one packet inflates to. */
export const MAX_BYTES = 4 * MIB;
const MAX_INFLATED_PER_FRAME = 4 * MAX_BYTES;
const MAX_NESTING = 3;
const CONTROL_VERSION = 1;
const INFLATERS = new Map([
  [2, inflateSync],
  [3, brotliDecompressSync],
]);
const NOTHING = Buffer.alloc(0);

export interface Packet {
  op: number;
  body: Buffer;
}

export interface Parsed {
  /** In order, with compressed ones opened. */
  packets: Packet[];
  /** How many could not be read. */
  bad: number;
  /** The start of a packet that the next frame may finish. */
  rest: Buffer;
}

export function encodePacket(op: number, text: string): Buffer {
  const packet = Buffer.concat([Buffer.alloc(HEADER_BYTES), Buffer.from(text)]);
  packet.writeUInt32BE(packet.length, 0);
  packet.writeUInt16BE(HEADER_BYTES, 4);
  packet.writeUInt16BE(CONTROL_VERSION, 6);
  packet.writeUInt32BE(op, 8);
  packet.writeUInt32BE(1, 12);
  return packet;
}

/** Reads one frame, given the `rest` of the one before. It never throws, and reads on past a bad packet. */
export function parseFrame(frame: Buffer, carried: Buffer = NOTHING): Parsed {
  const packets: Packet[] = [];
  let bad = 0;
  let allowance = MAX_INFLATED_PER_FRAME;

  /** Returns the unfinished end, which is empty unless `mayContinue`. */
  function walk(bytes: Buffer, depth: number, mayContinue: boolean): Buffer {
    let at = 0;
    while (at < bytes.length) {
      const length = declaredLength(bytes, at);
      const left = bytes.length - at;
      if (mayContinue && left < (length ?? HEADER_BYTES)) return bytes.subarray(at);
      if (length === undefined || length > left) {
        bad++;
        do at++;
        while (at < bytes.length && declaredLength(bytes, at) === undefined);
        continue;
      }
      const op = bytes.readUInt32BE(at + 8);
      open(bytes.readUInt16BE(at + 6), { op, body: bytes.subarray(at + HEADER_BYTES, at + length) }, depth);
      // Our own heartbeat's body trails after the reply, outside its declared length.
      if (op === OP.heartbeatReply) break;
      at += length;
    }
    return NOTHING;
  }

  function open(version: number, packet: Packet, depth: number): void {
    if (version <= CONTROL_VERSION) return void packets.push(packet);
    const inflated = depth < MAX_NESTING && allowance >= MAX_BYTES ? inflate(version, packet.body) : undefined;
    // A failure may have done all the work that one packet is allowed.
    allowance -= inflated?.length ?? MAX_BYTES;
    if (inflated) walk(inflated, depth + 1, false);
    else bad++;
  }

  // A frame that opens with a header continues nothing, so what was carried had a wrong length.
  const continues = carried.length > 0 && declaredLength(frame, 0) === undefined;
  if (!continues) walk(carried, 0, false);
  const rest = walk(continues ? Buffer.concat([carried, frame]) : frame, 0, true);
  return { packets, bad, rest };
}

/** Undefined unless a sound header starts here. JSON has no zero bytes, so nobody's words can pass for one. */
function declaredLength(bytes: Buffer, at: number): number | undefined {
  if (at + HEADER_BYTES > bytes.length || bytes.readUInt16BE(at + 4) !== HEADER_BYTES) return undefined;
  const length = bytes.readUInt32BE(at);
  return length >= HEADER_BYTES && length <= MAX_BYTES ? length : undefined;
}

function inflate(version: number, body: Buffer): Buffer | undefined {
  try {
    return INFLATERS.get(version)?.(body, { maxOutputLength: MAX_BYTES });
  } catch {
    return undefined;
  }
}
