import type { FastifyInstance } from "fastify";
import { SECOND } from "../../src/base/index.js";
import {
  BOUNDS,
  countOwed,
  EVER,
  type Histogram,
  keepStats,
  noStats,
  readStats,
  type Use,
  WORK_STATES,
  workDepths,
} from "../../src/reports/index.js";
import { presentOf } from "./api/overview.js";
import type { Context } from "./context.js";
import { standingAlerts } from "./health.js";

interface Sample {
  value: number;
  labels?: Record<string, string | number>;
  metricName?: string;
}

/** In prom-client's JSON form. The numbers are the store's, so every process gives the same and a restart keeps them. */
function metric(
  type: "gauge" | "counter" | "histogram",
  name: string,
  help: string,
  samples: Sample[] | number,
): object {
  const values = (typeof samples === "number" ? [{ value: samples }] : samples).map((it) => ({ labels: {}, ...it }));
  return { type, name, help, values, aggregator: "sum" };
}

const gauge = metric.bind(null, "gauge");
const counter = metric.bind(null, "counter");

function histogram(name: string, help: string, { counts, seconds }: Histogram): object {
  let count = 0;
  const buckets = counts.map((inBucket, index) => {
    count += inBucket;
    return { metricName: `${name}_bucket`, labels: { le: BOUNDS[index] ?? "+Inf" }, value: count };
  });
  const totals = [
    { metricName: `${name}_sum`, value: seconds },
    { metricName: `${name}_count`, value: count },
  ];
  return metric("histogram", name, help, [...buckets, ...totals]);
}

/** A label holds a fixed word, or a connector's id or a model's name from the config. Never anything from a chat. */
async function collect(context: Context): Promise<object[]> {
  const { home, engine, clock } = context;
  const now = clock.now();
  const { outbox, connectors, sleep, muted, spent } = await presentOf(context);
  const owed = await countOwed(home.store);
  const depths = await workDepths(home.store, now);
  const stats = (await readStats(home.store, now, [EVER])).periods[0]?.figures ?? noStats();
  const { tokensPerDay, costPerDay } = engine.settings.budget;

  const by = (label: string, values: Record<string, number | null>): Sample[] =>
    Object.entries(values).flatMap(([key, value]) => (value === null ? [] : { labels: { [label]: key }, value }));
  const byUse = (field: Exclude<keyof Use, "purpose" | "model" | "answers">): Sample[] =>
    stats.uses.map((use) => ({ labels: { purpose: use.purpose, model: use.model }, value: use[field] }));
  const work = depths.flatMap((depth) =>
    WORK_STATES.map((state) => ({ labels: { kind: depth.kind, state }, value: depth[state] })),
  );
  const ages = depths.map(({ kind, dueSince }) => ({ labels: { kind }, value: (now - (dueSince ?? now)) / SECOND }));
  const online = connectors.map(({ id, state }) => ({ labels: { connector: id }, value: Number(state === "online") }));
  const badInputs = connectors.map(({ id, badInputs }) => ({ labels: { connector: id }, value: badInputs }));
  const messages = by("direction", { in: stats.heard, out: stats.said });
  const caps = by("unit", { tokens: tokensPerDay, cost: costPerDay });

  return [
    gauge(
      "persona_store_writable",
      "0 if the store has lately refused a write, or is damaged.",
      Number(engine.fault === null),
    ),
    gauge("persona_asleep", "1 while the persona sleeps.", Number(sleep.asleep)),
    gauge("persona_muted", "1 while it may not write first.", Number(muted)),
    gauge("persona_alerts", "Standing alerts.", (await standingAlerts(context)).length),
    gauge("persona_connector_online", "1 while the account can send.", online),
    counter("persona_connector_bad_inputs_total", "Input that could not be decoded.", badInputs),
    gauge("persona_work", "Work that is owed.", work),
    gauge("persona_work_overdue_seconds", "How long the oldest due work has gone unstarted.", ages),
    gauge("persona_outbox_bubbles", "Bubbles in each state.", by("state", outbox)),
    gauge("persona_messages_pending", "Messages that are owed a turn.", owed.pending),
    gauge("persona_turns_failed", "Failed turns that nothing has followed.", owed.failedTurns),
    counter("persona_messages_total", "Messages stored, imported ones included.", messages),
    histogram("persona_reply_latency_seconds", "From a message to its reply's first bubble.", stats.replyLatency),
    histogram("persona_call_latency_seconds", "How long answered model calls took.", stats.callLatency),
    counter("persona_calls_total", "Model calls that have ended.", byUse("calls")),
    counter("persona_calls_failed_total", "Those that brought no usable answer.", byUse("failed")),
    counter(
      "persona_calls_unobserved_total",
      "Those that may have been billed and gave no usage.",
      byUse("unobserved"),
    ),
    counter("persona_calls_uncosted_total", "Those whose cost is unknown.", byUse("uncosted")),
    counter("persona_tokens_total", "Tokens, as providers reported them.", byUse("tokens")),
    counter("persona_cost_total", "The cost of reported tokens, where a model has prices.", byUse("cost")),
    gauge("persona_budget_spent", "What counts against today's caps, estimates included.", by("unit", { ...spent })),
    gauge("persona_budget_cap", "The daily caps that are set.", caps),
  ];
}

/** Also keeps the figures that these and the overview's charts are read from. */
export function serveMetrics(app: FastifyInstance, context: Context): void {
  let stopKeeping = (): void => {};
  app.addHook("onListen", async () => {
    stopKeeping = keepStats(context.engine, context.clock, context.log);
  });
  app.addHook("onClose", async () => stopKeeping());

  app.get("/metrics", async (_, reply) => {
    const { AggregatorRegistry } = await import("prom-client");
    const registry = AggregatorRegistry.aggregate([await collect(context)]);
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}
