import { mkdirSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { configSchema } from "../../config/schema.js";
import { DAY } from "../../src/base/index.js";
import { NOTHING_SHOWN, openConversation, storeShown } from "../../src/chat/index.js";
import { accept } from "../../src/inbox/index.js";
import { addRecord, catchUpIndex } from "../../src/memory/index.js";
import type { Tx } from "../../src/store/index.js";
import { engineOf, openHome } from "../home/home.js";
import { DECIDED, SENT } from "./console.js";
import { sentence } from "./memory.js";
import { percentile, Rig } from "./rig.js";

const MESSAGES = 365_000;
const GROUPS = 5;
/** Each page has a turn with its reply for every ten messages, and one record. */
const PAGE = 100;
const MEMBER = "qq:20001";

async function addPage(tx: Tx, page: number): Promise<void> {
  const chat = { kind: "group", peer: String(page % GROUPS) } as const;
  const { id: conversation } = await openConversation(tx, "qq", chat);
  const at = tx.now - Math.round(365 * DAY * (1 - (page * PAGE) / MESSAGES));
  const sources: { message: number; speaker: string }[] = [];
  for (let n = 0; n < PAGE; n++) {
    const speaker = n % 10 === page % 10 ? MEMBER : `qq:${30_000 + (n % 40)}`;
    const segments = [{ kind: "text", text: sentence() } as const];
    const message = {
      chat,
      platformId: `${page}-${n}`,
      sentAt: at + n,
      speaker: { id: speaker, name: "群友" },
      segments,
    };
    const accepted = await accept(tx, "qq", { ...message, fromHistory: true });
    if ("message" in accepted) sources.push({ message: accepted.message, speaker });
    if (n % 10 === 9) await addReply(tx, conversation, sources, at + n);
  }
  await addRecord(tx, { conversation, document: "memory", text: sentence() }, sources);
}

async function addReply(
  { db }: Tx,
  conversation: string,
  sources: { message: number; speaker: string }[],
  at: number,
): Promise<void> {
  const page = sources.slice(-1).map((source) => ({ ...source, at, from: 0, rest: null }));
  const shown = storeShown({ ...NOTHING_SHOWN, page, history: sources.slice(-60, -1).map(({ message }) => message) });
  const text = sentence();
  const decision = JSON.stringify({ replyPlan: { action: "reply" }, say: [{ text }] });
  const { id: turn } = await db
    .insertInto("turns")
    .values({ ...DECIDED, ...shown, conversation, decision, startedAt: at })
    .returning("id")
    .executeTakeFirstOrThrow();
  const times = { createdAt: at, readyAt: at, deadline: at, submittedAt: at };
  await db
    .insertInto("bubbles")
    .values({ ...SENT, ...times, conversation, turn, text, platformId: `own-${turn}` })
    .execute();
}

/** One member with a tenth of a year's messages sends `/forget all`, while others write ten times a second. */
export async function benchForget(folder: string): Promise<object[]> {
  mkdirSync(folder, { recursive: true });
  const home = await openHome(folder, configSchema.parse({}));
  const engine = engineOf(home);
  for (let page = 0; page < MESSAGES / PAGE; page++) await engine.run((tx) => addPage(tx, page));
  await catchUpIndex(engine);
  await home.store.close();

  const rig = new Rig(folder);
  try {
    await rig.configure({ memory: { contextDays: null, dailyAt: null } });
    rig.spawn();
    await rig.connect();
    await rig.ask(1);
    let tookMs: number | undefined;
    rig.ask(0, "/forget all").then((ms) => {
      tookMs = ms;
    });
    const waits: number[] = [];
    // The store's log is emptied five seconds after the end.
    for (let after = 0; after < 80; after += tookMs === undefined ? 0 : 1) {
      waits.push(await rig.ask(1 + (waits.length % 200)));
      await pause(100);
    }
    const others = { "others' p50 ms": percentile(waits, 0.5), "others' worst ms": percentile(waits, 1) };
    return [{ "erased in s": Math.round((tookMs ?? 0) / 1000), replies: waits.length, ...others }];
  } finally {
    await rig.close();
  }
}
