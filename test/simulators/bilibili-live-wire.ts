import { brotliCompressSync, constants, deflateSync } from "node:zlib";
import { stringify } from "lossless-json";
import { WebSocketServer } from "ws";

const u16 = (value) => [value >>> 8, value & 0xff];
const u32 = (value) => [...u16(value >>> 16), ...u16(value & 0xffff)];

/** `length` is what the header claims. */
export function packet(op, version, body, length = 16 + Buffer.byteLength(body)) {
  return Buffer.concat([
    Buffer.from([...u32(length), ...u16(16), ...u16(version), ...u32(op), ...u32(0)]),
    Buffer.from(body),
  ]);
}

/** BigInts become bare numbers. */
export const command = (value) => packet(5, 0, typeof value === "string" ? value : stringify(value));
export const zlibbed = (...packets) => packet(5, 2, deflateSync(Buffer.concat(packets)));
export const brotlied = (...packets) =>
  packet(5, 3, brotliCompressSync(Buffer.concat(packets), { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }));

/** Protobuf, from pairs of a field's number and a number, text or bytes. */
export function protobuf(...fields) {
  const varint = (value) => (value < 128n ? [Number(value)] : [Number(value % 128n) + 128, ...varint(value / 128n)]);
  const encode = ([number, value]) =>
    typeof value === "number" || typeof value === "bigint"
      ? [...varint(BigInt(number * 8)), ...varint(BigInt(value))]
      : [...varint(BigInt(number * 8 + 2)), ...varint(BigInt(Buffer.byteLength(value))), ...Buffer.from(value)];
  return Buffer.from(fields.flatMap(encode));
}

/** The socket side of a live room, which the website and the open platform share. */
export class LiveSockets {
  /** How many times a client has been let in, and turned away. */
  joins = 0;
  refusals = 0;
  heartbeats = 0;
  /** How commands are framed: `plain`, `zlib`, `brotli`, `nested`, or `split` across frames. */
  framing = "brotli";
  /** While true, every command is sent twice. */
  duplicates = false;
  /** While true, new sockets are cut at once. */
  isDown = false;
  #members = new Map();
  #server = new WebSocketServer({ noServer: true });
  #admit;

  /** `admit(authText, request)` gives the room to join, "refuse" to answer -101, or "close". */
  constructor(admit) {
    this.#admit = admit;
  }

  /** How many clients are in a room now. */
  get listeners() {
    return this.#members.size;
  }

  attach(server) {
    server.on("upgrade", (request, socket, head) => {
      if (this.isDown || request.url !== "/sub") return socket.destroy();
      this.#server.handleUpgrade(request, socket, head, (client) => {
        client.on("error", () => client.terminate());
        client.on("close", () => this.#members.delete(client));
        client.on("message", (data) => this.#receive(client, data, request));
      });
    });
  }

  /** Sends commands in one batch, to one room or to all. */
  push(commands, room = undefined) {
    const packets = commands.map(command).flatMap((one) => (this.duplicates ? [one, one] : [one]));
    const frames = {
      plain: () => [Buffer.concat(packets)],
      zlib: () => [zlibbed(...packets)],
      brotli: () => [brotlied(...packets)],
      nested: () => [brotlied(zlibbed(...packets))],
      split: (whole = Buffer.concat(packets)) => [whole.subarray(0, 9), whole.subarray(9, 30), whole.subarray(30)],
    }[this.framing]();
    for (const frame of frames) this.sendRaw(frame, room);
  }

  sendRaw(frame, room = undefined) {
    for (const [client, member] of this.#members) {
      if (!member.isSilent && (room === undefined || member.room === String(room))) client.send(frame);
    }
  }

  /** The sockets that are open stay open, and say no more. */
  fallSilent() {
    for (const member of this.#members.values()) member.isSilent = true;
  }

  dropSockets() {
    for (const client of this.#server.clients) client.terminate();
    this.#members.clear();
  }

  #receive(client, data, request) {
    const isSound = data.length >= 16 && data.readUInt32BE(0) === data.length && data.readUInt16BE(4) === 16;
    if (!isSound) return client.terminate();
    const [op, body, member] = [data.readUInt32BE(8), data.subarray(16), this.#members.get(client)];
    if (member && op === 2) {
      this.heartbeats++;
      // The reply declares its four bytes, and the heartbeat's own body trails after them.
      if (!member.isSilent) client.send(Buffer.concat([packet(3, 1, Buffer.from(u32(1))), body]));
      return;
    }
    const verdict = op === 7 && !member ? this.#admit(body.toString(), request) : "close";
    if (verdict === "close" || verdict === "refuse") {
      this.refusals++;
      return verdict === "close" ? client.terminate() : client.send(packet(8, 1, '{"code":-101}'));
    }
    this.joins++;
    this.#members.set(client, { room: String(verdict), isSilent: false });
    client.send(packet(8, 1, '{"code":0}'));
  }
}
