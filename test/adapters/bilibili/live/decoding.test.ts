import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decodeCommand } from "../../../../adapters/bilibili/live/events.js";
import { OPEN_COMMANDS } from "../../../../adapters/bilibili/live/open-commands.js";
import { MAX_BYTES, parseFrame } from "../../../../adapters/bilibili/live/packets.js";
import { ROOM_COMMANDS } from "../../../../adapters/bilibili/live/room-commands.js";
import { brotlied, command, packet, protobuf, zlibbed } from "../../../simulators/bilibili-live-wire.js";

const RUNS = { seed: 7, numRuns: 150 };
const bytes = fc.uint8Array({ maxLength: 200, size: "max" }).map((array) => Buffer.from(array));

function read(...frames) {
  const seen = { bodies: [], bad: 0 };
  let carried: Buffer | undefined;
  for (const frame of frames) {
    const { packets, bad, rest } = parseFrame(frame, carried);
    seen.bodies.push(...packets.map(({ body }) => body.toString()));
    seen.bad += bad;
    carried = rest;
  }
  return seen;
}

describe("packets", () => {
  const [a, b] = [command("a"), command("b")];

  it.each([
    ["a length of zero", packet(5, 0, "x", 0)],
    ["a length past the cap", packet(5, 0, "x", MAX_BYTES + 1)],
    ["a length past the frame's end", packet(5, 0, "x", 5000)],
    ["an unknown version", packet(5, 9, "x")],
    ["a body that does not inflate", packet(5, 2, "x")],
    ["a zlib bomb", zlibbed(command("x".repeat(MAX_BYTES)))],
    ["a brotli bomb", brotlied(command("x".repeat(MAX_BYTES)))],
    ["four levels of nesting", zlibbed(zlibbed(zlibbed(zlibbed(command("x")))))],
  ])("loses only the packet with %s", (_, bad) => {
    expect(read(Buffer.concat([a, bad, b]), a)).toEqual({ bodies: ["a", "b", "a"], bad: 1 });
  });

  it("caps what one frame inflates to in all", () => {
    const large = zlibbed(command("x".repeat(MAX_BYTES - 16)));
    const { packets, bad } = parseFrame(Buffer.concat(Array(50).fill(large)));
    expect([packets.length, bad]).toEqual([4, 46]);
  });

  it("leaves the tail of a heartbeat's reply unread", () => {
    expect(read(Buffer.concat([packet(3, 1, "1234"), Buffer.from("{}")]), a)).toEqual({
      bodies: ["1234", "a"],
      bad: 0,
    });
  });

  it("reads the same commands however they are wrapped and wherever the frame is cut", () => {
    const wrap = fc.constantFrom(
      (one) => one,
      zlibbed,
      brotlied,
      (one) => brotlied(zlibbed(one)),
    );
    const property = fc.property(fc.array(fc.tuple(fc.json({ maxDepth: 1 }), wrap)), fc.nat(), (items, cut) => {
      const whole = Buffer.concat(items.map(([text, wrap]) => wrap(command(text))));
      const at = cut % (whole.length + 1);
      expect(read(whole.subarray(0, at), whole.subarray(at))).toEqual({ bodies: items.map(([text]) => text), bad: 0 });
    });
    fc.assert(property, { ...RUNS, numRuns: 100 });
  });

  it("reads the next frame after any bytes", () => {
    const forged = fc.tuple(fc.nat(9), fc.nat(4), bytes, fc.option(fc.nat(300), { nil: undefined }));
    const piece = fc.oneof(
      bytes,
      forged.map((parts) => packet(...parts)),
      bytes.map((inner) => zlibbed(inner)),
    );
    const frames = fc.array(
      fc.array(piece, { maxLength: 4 }).map((pieces) => Buffer.concat(pieces)),
      { maxLength: 3 },
    );
    fc.assert(
      fc.property(frames, (junk) => read(...junk, a).bodies.at(-1) === "a"),
      RUNS,
    );
  });
});

describe("commands", () => {
  const decode = (value, commands = ROOM_COMMANDS) => decodeCommand(commands, Buffer.from(JSON.stringify(value)));
  const chat = (about = {}, uid = 31, text = "你好") => ({
    cmd: "DANMU_MSG",
    info: [Object.assign([0, 1, 25, 0, 1798190570431, 0, 0, "", 0, 0, 0, "", 0], about), text, [uid, "阿一"]],
  });

  it.each([
    ["a name that only contains the chat's", { ...chat(), cmd: "RECALL_DANMU_MSG" }],
    ["chat from a linked room", { ...chat(), cmd: "DANMU_MSG_MIRROR" }],
    ["an unknown name that comes last", { data: {}, cmd: "toString" }],
    ["an object with no name", { code: 0 }],
    ["the effect for a repeated phrase", chat({ 1: 7 }, 0, "[1,2]")],
    ["a lottery's words", chat({ 9: 2 })],
    ["a blank", chat({}, 31, " ")],
  ])("passes over %s", (_, value) => {
    expect(decode(value)).toEqual([]);
  });

  it("gives chat without an id one that depends on who said what, and when", () => {
    const ids = [chat(), chat(), chat({ 4: 1798190570432 }), chat({}, 32), chat({}, 31, "再见")].map(
      (value) => decode(value)[0].platformId,
    );
    expect([ids[0] === ids[1], new Set(ids).size]).toEqual([true, 4]);
  });

  it("reads a sticker, a time in seconds, and a name that comes last", () => {
    const { cmd, info } = chat({ 4: 1798190570, 12: 1 }, 31, "赞");
    const segments = [{ kind: "media", media: "sticker", label: "赞" }];
    expect(decode({ info, cmd })).toMatchObject([{ sentAt: 1798190570000, segments }]);
  });

  it("refuses a command that is too large or too deep", () => {
    expect(decode({ ...chat(), padding: "x".repeat(300_000) })).toBeUndefined();
    expect(decodeCommand(ROOM_COMMANDS, Buffer.from("[".repeat(100_000)))).toBeUndefined();
  });

  const expectSound = (events = []) => {
    for (const event of events.filter(({ kind }) => kind === "said")) {
      expect(event.segments.length).toBeGreaterThan(0);
      expect(`${event.viewer.id}/${event.platformId}`).toMatch(/^[\w-]+\/[\w-]+$/);
      expect(new Date(event.sentAt ?? 0).getTime()).toBeGreaterThanOrEqual(0);
    }
  };

  it("makes only sound events of any bytes, bare or as a packed gift", () => {
    const property = fc.property(bytes, (junk) => {
      expectSound(decodeCommand(ROOM_COMMANDS, junk));
      for (const pb of [junk, protobuf([1, 31], [10, junk])]) {
        expectSound(decode({ cmd: "SEND_GIFT_V2", data: { pb: pb.toString("base64") } }));
      }
    });
    fc.assert(property, RUNS);
  });

  it("makes only sound events of a good command with any value in any place", () => {
    const user = { uid: 31, open_id: "u1", uname: "阿一", username: "阿一" };
    const data = {
      ...{ ...user, user_info: user, id: 1, ids: [1], msg_id: "m", message_id: 1, message_ids: [1], tid: "1" },
      ...{ msg: "好", message: "好", price: 30, rmb: 30, start_time: 1798190570, timestamp: 1798190570, game_id: "g" },
      ...{
        giftName: "花",
        gift_name: "花",
        num: 1,
        gift_num: 1,
        coin_type: "gold",
        paid: true,
        guard_level: 3,
        guard_num: 1,
      },
      pb: protobuf([1, 31], [10, protobuf([8, "gold"], [9, "1"])]).toString("base64"),
    };
    const { info } = chat({ 15: { extra: '{"id_str":"a1","reply_mid":5}' } });
    const placesIn = (value) =>
      Object.entries(value).flatMap(([key, inner]) => [
        [value, key],
        ...(inner && typeof inner === "object" ? placesIn(inner) : []),
      ]);
    const all = new Map([...ROOM_COMMANDS, ...OPEN_COMMANDS]);
    for (const cmd of all.keys()) expect(decode({ cmd, info, data }, all), cmd).toHaveLength(1);

    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.integer(), fc.string({ unit: "binary" }));
    const property = fc.property(fc.nat(), value, (index, value) => {
      const spoilt = structuredClone({ info, data });
      const places = placesIn(spoilt);
      const [holder, key] = places[index % places.length];
      holder[key] = value;
      for (const cmd of all.keys()) expectSound(decode({ cmd, ...spoilt }, all));
    });
    fc.assert(property, { ...RUNS, numRuns: 120 });
  });
});
