import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSqliteStore } from "../../adapters/sqlite/store.js";
import { MINUTE, nextLocal, SECOND } from "../../src/base/index.js";
import {
  type Addressed,
  characterIn,
  type LookReason,
  shownOf,
  type Trigger,
  triggersOf,
} from "../../src/chat/index.js";
import { createEngine } from "../../src/engine/index.js";
import { settingsSchema } from "../../src/features/index.js";
import { NO_ROOM } from "../../src/model/index.js";
import { readableOf } from "../../src/outbox/index.js";
import {
  type Completion,
  chatRulesSchema,
  type Endpoint,
  type Model,
  type ModelRequest,
  type Settings,
} from "../../src/ports/index.js";
import type { Store, Tx } from "../../src/store/index.js";
import { LocalQueue } from "../../workers/local-queue.js";
import { Timeline } from "../demo/timeline.js";
import { SILENT } from "../home/home.js";
import type { Evening, Label } from "./evenings.js";
import { StagedGroup } from "./group.js";

export interface Player {
  settings: Settings;
  chattiness: number | undefined;
  endpoint: Endpoint;
  /** Makes one call. Null ends the evening. */
  ask(request: ModelRequest): Promise<Completion | null>;
}

export interface HeardLine {
  id: number;
  line: string;
  label: Label | undefined;
}

export type Reason = Addressed | LookReason | Trigger["kind"];

export interface PlayedTurn {
  /** Since the evening began. */
  ms: number;
  reasons: Reason[];
  /** The lines that opened it, and all that it was shown as new. */
  causes: HeardLine[];
  fresh: HeardLine[];
  /** What reached the group. Null if the turn came to no decision. */
  sent: { text: string; isAct: boolean }[] | null;
}

export interface Played {
  lines: HeardLine[];
  turns: PlayedTurn[];
  calls: number;
  /** It was not played to its end. */
  wasCut: boolean;
}

const STARTS_AT_MINUTE = 19 * 60 + 30;
/** Enough for a look at the last line, and for typing the answer. */
const AFTER_LAST_MS = 2 * MINUTE;

/** An evening is cut off here, so that its cost has a bound whatever the model does. */
export function mostCalls({ lines }: Evening): number {
  return lines.length;
}

/** Only who the persona is and how it takes turns. All else is as in an empty config, so nothing reaches outside. */
function stagedSettings({ settings, chattiness }: Player, connector: string): Settings {
  const { persona, turn, tools, acts, pacing, outbox, cast } = settings;
  // Each call is held to the caps of the operator's home instead.
  const budget = { tokensPerDay: null };
  return {
    ...settingsSchema.parse({ persona, turn, tools, acts, pacing, outbox, budget }),
    cast,
    paidRetries: 0,
    chatRules: { [connector]: chatRulesSchema.parse({ chattiness }) },
  };
}

/** Plays an evening to the real engine, on a store that is then thrown away and a clock that jumps. */
export async function playEvening(evening: Evening, player: Player): Promise<Played> {
  const folder = await mkdtemp(join(tmpdir(), "persona-eval-"));
  try {
    const store = await openSqliteStore(join(folder, "evening.db"));
    return await playOn(store, evening, player).finally(() => store.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function playOn(store: Store, evening: Evening, player: Player): Promise<Played> {
  const start = nextLocal(STARTS_AT_MINUTE, Date.now(), player.settings.persona.timezone);
  const clock = new Timeline(start);
  const { name } = characterIn({ settings: player.settings, now: start }, null);
  const group = new StagedGroup(clock, name);
  const played: Played = { lines: [], turns: [], calls: 0, wasCut: false };
  const errors: unknown[] = [];
  const model: Model = {
    route: (purpose) => (purpose === "control" || purpose === "reply" ? [player.endpoint] : []),
    async complete(request) {
      const completion = played.wasCut || played.calls >= mostCalls(evening) ? null : await player.ask(request);
      if (completion) played.calls++;
      else played.wasCut = true;
      // Any failure that is not tried again will do.
      return completion ?? { status: null, usage: null, failure: NO_ROOM };
    },
  };
  const engine = createEngine({
    store,
    clock,
    model,
    connectors: [group],
    settings: stagedSettings(player, group.id),
    queue: new LocalQueue(),
    log: { ...SILENT, error: ({ err }, message) => errors.push(err ?? new Error(message)) },
    random: () => 0.5, // so that two runs differ only by the model
    role: { kind: "manual" },
    soleName: "eval",
  });
  const wait = async (ms: number): Promise<void> => {
    await clock.runUntil(engine, clock.now() + ms);
    if (errors.length > 0) throw errors[0];
  };
  try {
    await engine.open();
    for (const [seconds, written, label] of evening.lines) {
      const before = clock.now();
      await wait(seconds * SECOND);
      if (played.wasCut) break;
      const line = written.replaceAll("{name}", () => name);
      const hasSpoken = await engine.run((tx) => hasSpokenSince(tx, before));
      await group.hear(line);
      played.lines.push({
        id: await engine.run(lastHeard),
        line,
        label: label === "answer" && !hasSpoken ? undefined : label,
      });
    }
    await wait(AFTER_LAST_MS);
    return { ...played, turns: await engine.run((tx) => readTurns(tx, played.lines, start)) };
  } finally {
    engine.beginClose();
    await engine.close();
  }
}

async function hasSpokenSince({ db }: Tx, at: number): Promise<boolean> {
  const own = db.selectFrom("messages").select("id").where("own", "=", 1).where("event", "=", 0);
  return (await own.where("at", ">=", at).execute()).length > 0;
}

async function lastHeard({ db }: Tx): Promise<number> {
  const heard = db.selectFrom("messages").select("id").where("own", "=", 0);
  return (await heard.orderBy("id", "desc").executeTakeFirstOrThrow()).id;
}

async function readTurns({ db }: Tx, lines: HeardLine[], start: number): Promise<PlayedTurn[]> {
  const messages = await db.selectFrom("messages").select(["id", "addressed"]).execute();
  const bubbles = await db.selectFrom("bubbles").selectAll().where("state", "=", "delivered").orderBy("id").execute();
  return (await db.selectFrom("turns").selectAll().orderBy("id").execute()).map((turn) => {
    const page = shownOf(turn).page.map(({ message }) => message);
    const triggers = triggersOf(turn);
    const looks = triggers.filter((it) => it.kind === "chatter" || it.kind === "poke");
    const causes = [...page, ...looks.map((it) => (it.kind === "chatter" ? it.message : it.from))];
    const from = Math.min(...page, ...looks.flatMap((it) => it.from ?? []));
    const reasons = [
      ...messages.flatMap(({ id, addressed }) => (page.includes(id) && addressed) || []),
      ...triggers.map((it) => (it.kind === "chatter" && it.why) || it.kind),
    ];
    const sent = bubbles.filter((it) => it.turn === turn.id);
    return {
      ms: turn.startedAt - start,
      reasons: [...new Set(reasons)],
      causes: lines.filter(({ id }) => causes.includes(id)),
      fresh: lines.filter(({ id }) => id >= from && id <= turn.newestMessage),
      sent: turn.state === "decided" ? sent.map((it) => ({ text: readableOf(it), isAct: it.act !== null })) : null,
    };
  });
}
