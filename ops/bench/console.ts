import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TerminalConnector } from "../../adapters/terminal/connector.js";
import { systemClock as clock, DAY } from "../../src/base/index.js";
import { NOTHING_SHOWN, storeShown } from "../../src/chat/index.js";
import { catchUpIndex } from "../../src/memory/index.js";
import { saveStats } from "../../src/reports/index.js";
import type { Tx } from "../../src/store/index.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { API } from "../console/api/index.js";
import { pathOf } from "../console/paths.js";
import { createConsole } from "../console/server.js";
import { engineOf, type Home, SILENT } from "../home/home.js";
import { percentile } from "./rig.js";

const REPLIES = 200_000;
const AT_ONCE = 500;
const SAMPLES = 15;
const TOKEN = "benchmark";
const PLACE = "qq:group:1";

/** A read that is not named here is asked with no input. One with none listed reads something that this home lacks. */
export const INPUTS: Record<string, Record<string, string>[]> = {
  "characters/place": [{ where: PLACE }],
  "characters/show": [],
  "chat/cost": [{ id: PLACE }],
  "chat/show": [{ id: PLACE }],
  "conversations/list": [{}, { q: "19" }],
  "conversations/search": [{ id: PLACE, q: "nowhere" }],
  "conversations/transcript": [{ id: PLACE }, { id: PLACE, message: "1" }],
  "conversations/turn": [{ id: "1" }],
  "graph/read": [{}, { conversation: PLACE }, { speaker: "qq:10" }],
  "graph/source": [{ message: "1" }],
  "memory/find": [{ q: "丁" }, { q: "丁", conversation: PLACE }],
  "memory/list": [{}, { document: "code" }, { conversation: PLACE }],
  "memory/place": [{ conversation: PLACE }],
  "memory/places": [{}, { q: "nowhere" }],
  "memory/search": [{ q: "丁", conversation: PLACE }],
  "memory/show": [{ record: "1" }],
  "memory/sources": [{ record: "1" }],
  "model/claim": [],
  "model/download": [],
  "model/estimate": [],
  "model/evidence": [],
  "model/patterns": [],
  "outbox/list": [{ state: "unknown" }, { state: "delivered" }, { state: "failed" }],
  "overview/figures": [{ range: "day" }, { range: "month" }],
  "people/chats": [{ speaker: "qq:10" }],
  "people/list": [{}, { q: "群友3" }, { q: "nobody" }],
  "people/names": [{ speaker: "qq:10" }],
  "people/show": [{ speaker: "qq:10" }],
  "queues/work": [{ state: "due" }, { state: "timer" }],
  "settings/meant": [{ word: "voice", under: "speech" }],
  "settings/try-filter": [{ text: "你好" }],
  "setup/scan": [{ id: "bilibili" }],
  "stickers/picture": [],
};

export const DECIDED = {
  kind: "visitor",
  state: "decided",
  through: 0,
  rounds: 0,
  exposed: 0,
  attempts: "{}",
  cues: "[]",
} as const;
export const SENT = {
  kind: "reply",
  state: "delivered",
  open: 0,
  part: 0,
  typingMs: 0,
  tries: 1,
  voice: 0,
  rank: 1,
  text: "好呀",
  mentions: "[]",
  answers: "[]",
  trail: "[]",
} as const;

/** A turn, a call and a bubble for each, spread over the last month. */
async function addReplies({ db, now }: Tx, from: number, conversations: number): Promise<void> {
  const each = Array.from({ length: AT_ONCE }, (_, n) => ({
    turn: from + n + 1,
    conversation: `qq:group:${(from + n) % conversations}`,
    at: Math.round(now - 30 * DAY * (1 - (from + n) / REPLIES)),
  }));
  const shown = storeShown(NOTHING_SHOWN);
  const answered = { purpose: "control", model: "m", outcome: "answered", usage: "{}", tokens: 1500 } as const;
  await db
    .insertInto("turns")
    .values(each.map(({ conversation, at }) => ({ ...DECIDED, conversation, ...shown, startedAt: at })))
    .execute();
  await db
    .insertInto("calls")
    .values(each.map(({ at, ...row }) => ({ ...answered, ...row, startedAt: at, endedAt: at + 900 })))
    .execute();
  await db
    .insertInto("bubbles")
    .values(
      each.map(({ at, ...row }) => ({
        ...SENT,
        ...row,
        createdAt: at,
        readyAt: at,
        deadline: at,
        submittedAt: at,
      })),
    )
    .execute();
}

/** Every read of the console's API, slowest first, on a home that the memory benchmark has filled. A time counts only with status 200. */
export async function timeReads(filled: Home, conversations: number): Promise<object[]> {
  const home = { ...filled, config: { ...filled.config, console: { ...filled.config.console, token: TOKEN } } };
  const model = { route: () => [], complete: () => Promise.reject(new Error("Viewing must not call the model")) };
  const ports = { model, clock, log: SILENT, queue: new LocalQueue() };
  const engine = engineOf(home, ports);
  for (let from = 0; from < REPLIES; from += AT_ONCE) await engine.run((tx) => addReplies(tx, from, conversations));
  // As a running bridge would have.
  while (await engine.run(saveStats));
  await catchUpIndex(engine);
  writeFileSync(join(home.folder, "config.yaml"), "{}");
  const app = await createConsole({
    ...ports,
    home,
    engine,
    page: new TerminalConnector(clock, () => {}, "console"),
    closing: new AbortController().signal,
    config: () => home.config,
    reload: async () => {},
    restart() {},
  });

  const rows: { read: string; "p50 ms": number; "worst ms": number; status: number }[] = [];
  for (const [name] of Object.entries(API).filter(([, { method }]) => method === "GET")) {
    for (const query of INPUTS[name] ?? [{}]) {
      const times: number[] = [];
      let status = 0;
      while (times.length < SAMPLES) {
        const began = performance.now();
        const { statusCode } = await app.inject({
          url: pathOf(name),
          query,
          headers: { authorization: `Bearer ${TOKEN}` },
        });
        status = Math.max(status, statusCode);
        times.push(performance.now() - began);
      }
      rows.push({
        read: [name, ...Object.values(query)].join(" "),
        "p50 ms": percentile(times, 0.5),
        "worst ms": percentile(times, 1),
        status,
      });
    }
  }
  await app.close();
  return rows.sort((a, b) => b["worst ms"] - a["worst ms"]);
}
