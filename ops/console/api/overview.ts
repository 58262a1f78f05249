import { z } from "zod";
import { getConversation } from "../../../src/chat/index.js";
import { openTasks, stopTask } from "../../../src/features/tasks/index.js";
import { wakeExplicitly } from "../../../src/life/index.js";
import { resumeAll } from "../../../src/model/index.js";
import { setMuted } from "../../../src/outbox/index.js";
import {
  connectorNamed,
  countOwed,
  failedTurnsAfter,
  type Histogram,
  holdOn,
  labelled,
  lastDays,
  lastHours,
  lateConversations,
  listGaps,
  type Present,
  pendingConversations,
  quantileOf,
  readPresent,
  readStats,
  type Stats,
} from "../../../src/reports/index.js";
import { type Context, momentOf } from "../context.js";
import { standingAlerts } from "../health.js";
import { action, nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";
import { consolidate } from "./consolidate.js";
import { control } from "./reins.js";

const paged = z.object({ cursor: whole.default(0) });

/** Its connectors are those in the config and any other that runs, but for the console's own chat. */
export async function presentOf({ home, clock, engine, config, page }: Context): Promise<Present> {
  const present = await readPresent(home.store, clock.now(), engine.settings);
  const running = present.connectors.filter(({ id, state }) => state !== "stopped" && id !== page.id);
  const ids = new Set([...config().connectors, ...running].map(({ id }) => id));
  return { ...present, connectors: [...ids].map((id) => connectorNamed(id, present.connectors)) };
}

function latenciesOf(stats: Stats[]): Record<"reply" | "call", Record<"median" | "p95", number | null>> {
  const spread = (all: Histogram[]): Record<"median" | "p95", number | null> => ({
    median: quantileOf(all, 0.5),
    p95: quantileOf(all, 0.95),
  });
  return { reply: spread(stats.map((it) => it.replyLatency)), call: spread(stats.map((it) => it.callLatency)) };
}

export const overviewApi = {
  "overview/now": read(nothing, async (context) => {
    const { store } = context.home;
    const { budget, persona } = context.engine.settings;
    const now = context.clock.now();
    const { periods } = await readStats(store, now, lastDays(now, persona.timezone).slice(-1));
    return {
      ...(await presentOf(context)),
      ...(await countOwed(store)),
      caps: { tokens: budget.tokensPerDay, cost: budget.costPerDay },
      today: periods.flatMap(({ figures: stats }) => stats.uses),
    };
  }),

  "overview/figures": read(
    z.object({ range: z.enum(["day", "week", "month"]) }),
    async ({ home, clock, engine }, { range }) => {
      const now = clock.now();
      const days = lastDays(now, engine.settings.persona.timezone);
      const shown = { day: lastHours(now), week: days.slice(-7), month: days }[range];
      const { periods, isBehind } = await readStats(home.store, now, shown);
      const points = periods.map(({ from, figures: stats }) => {
        const { heard, said, uses } = stats;
        return { from, heard, said, uses, ...latenciesOf([stats]) };
      });
      return { range, points, whole: latenciesOf(periods.map(({ figures: stats }) => stats)), isBehind };
    },
  ),

  "overview/alerts": read(paged, async (context, { cursor }) => {
    const alerts = (await standingAlerts(context)).slice(cursor, cursor + PAGE_SIZE + 1);
    const rows = alerts.map(({ cause, problem, fix, raisedAt }) => ({ cause, problem, fix, raisedAt }));
    return pageOf(rows, () => cursor + PAGE_SIZE);
  }),
  "overview/pending": read(paged, async (context, { cursor }) => {
    const moment = momentOf(context);
    const rows = [];
    for (const row of await pendingConversations(moment, cursor, PAGE_SIZE + 1))
      rows.push({ ...row, hold: await holdOn(moment, await getConversation(moment, row.conversation), row.speaker) });
    return pageOf(rows, () => cursor + PAGE_SIZE);
  }),
  "overview/failed": read(paged, async ({ home }, { cursor }) =>
    pageOf(await failedTurnsAfter(home.store, cursor, PAGE_SIZE + 1), ({ id }) => id),
  ),
  "overview/late": read(paged, async ({ home, clock }, { cursor }) =>
    pageOf(await lateConversations(home.store, clock.now(), cursor, PAGE_SIZE + 1), () => cursor + PAGE_SIZE),
  ),
  "overview/gaps": read(paged, async ({ home }, { cursor }) =>
    pageOf(await listGaps(home.store, cursor, PAGE_SIZE + 1), () => cursor + PAGE_SIZE),
  ),
  "overview/tasks": read(paged, async ({ home: { store } }, { cursor }) => {
    const tasks = (await openTasks(store)).slice(cursor, cursor + PAGE_SIZE + 1);
    const rows = tasks.map(({ id, conversation, text, progress, turns, at }) => ({
      id,
      conversation,
      text,
      progress,
      turns,
      at,
    }));
    return pageOf(await labelled(store, rows), () => cursor + PAGE_SIZE);
  }),

  "overview/stop-task": control(z.object({ id: whole }), (tx, { id }) => stopTask(tx, id)),
  "overview/wake": action(nothing, async ({ engine }) => ({ wasAsleep: await engine.run(wakeExplicitly) })),
  "overview/mute": action(nothing, ({ engine }) => engine.run((tx) => setMuted(tx, true))),
  "overview/unmute": action(nothing, ({ engine }) => engine.run((tx) => setMuted(tx, false))),
  /** After a top-up. What waited for a paused model goes on, and no failed turn is paid for again. */
  "overview/resume-model": action(nothing, ({ engine }) => engine.run(resumeAll)),
  "overview/consolidate": action(nothing, (context) => consolidate(context, null)),
};
