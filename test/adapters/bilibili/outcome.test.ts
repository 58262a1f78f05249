import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { judgeComment, judgePrivate, judgeWrite } from "../../../adapters/bilibili/outcome.js";
import { storeText } from "../../../src/base/text.js";
import { World } from "./world.js";

const answered = (code, data = null) => ({ kind: "answered", status: 200, answer: { code, message: "原话", data } });
const RECEIPT = '{"code":0,"data":{"msg_key":1}}';
const EVERYWHERE = {
  not_sent: [-101, -102, -111, -352, -412, -509, -799],
  refused: [-400],
  unknown: [0, -3, -500, -503, -504, -8888, -105, -108, 4242],
};

describe.each([
  [
    "a private message",
    judgePrivate,
    {
      not_sent: [21020, 21046, 21028],
      refused: [21007, 21015, 21026, 21035, 21037, 21047, 25003, 25005],
      unknown: [-404],
    },
  ],
  [
    "a comment",
    judgeComment,
    {
      not_sent: [12015],
      refused: [12002, 12052, 12003, 12006, 12022, -404, 12009, 12016, 12025, 12035, 12045, 12064],
      unknown: [12051, 21047],
    },
  ],
])("the answer to %s", (_, judge, own) => {
  it.each(["not_sent", "refused", "unknown"])("is sorted as %s, without the platform's words", (kind) => {
    for (const code of [...EVERYWHERE[kind], ...own[kind]]) {
      const outcome = judge(judgeWrite(answered(code)));
      expect([code, outcome.kind]).toEqual([code, kind]);
      expect(storeText(outcome.reason)).not.toContain("原话");
    }
  });

  it("proves nothing with an id of zero", () => {
    expect(judge(judgeWrite(answered(0, { msg_key: "0", rpid: "0" }))).kind).toBe("unknown");
  });
});

describe("a send", () => {
  it.each([
    ["is dropped", "drop"],
    ["is stored, then dropped", "store-then-drop"],
    ["meets a server fault", { status: 502, text: '{"code":-400}' }],
    ["is redirected", { status: 307, text: "" }],
    ["gets a page", { text: "<html>" }],
    ["gets too much", { text: `${RECEIPT}${" ".repeat(5 * 2 ** 20)}` }],
    ["inflates to too much", { text: gzipSync(`${RECEIPT}${" ".repeat(5 * 2 ** 20)}`) }],
    ["gets half a gzip", { text: gzipSync(RECEIPT).subarray(0, 20) }],
    ["gets endless nesting", { text: "[".repeat(100_000) }],
    ["gets only a voucher", { code: 0, data: { v_voucher: "v" } }],
  ])("that %s is unknown, and is not repeated", async (_, fault) => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.faultNextSend(fault);
    expect((await world.send(bubble)).kind).toBe("unknown");
    await world.poll();
    expect(world.site.count("send_msg")).toBe(1);
  });

  it.each([
    [undefined, gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("whose answer is compressed, under the encoding %s, is sent", async (encoding, compress) => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.faultNextSend({ text: compress(RECEIPT), encoding });
    expect(await world.send(bubble)).toEqual({ kind: "sent", platformId: "1" });
  });

  it("to a live room is signed, with a key that is fresh", async () => {
    const world = await World.start({ rooms: ["880001"] });
    world.site.accounts.changeKeys();
    world.clock.jump(11 * 60_000);
    expect((await world.send(world.bubble("晚上好", { kind: "live", peer: "880001" }))).kind).toBe("sent");
  });

  it.each(["a timeout", "a stop"])("that is ended by %s is unknown", async (end) => {
    const world = await World.start({ comments: false });
    const bubble = await world.hearMessage();
    world.site.faultNextSend("hang");
    const sending = world.connector.send(bubble);
    await expect.poll(() => world.site.count("send_msg"), { interval: 2 }).toBe(1);
    await (end === "a stop" ? world.connector.stop() : world.clock.advance(15_000));
    expect((await sending).kind).toBe("unknown");
  });

  it("that finds no connection is not sent", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    await world.site.close();
    // The first may still meet the dying socket.
    await world.send(bubble);
    expect(await world.send(bubble)).toEqual({ kind: "not_sent", reason: expect.stringContaining("ECONNREFUSED") });
  });
});
