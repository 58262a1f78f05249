import type { FastifyInstance } from "fastify";
import { isWrongClock } from "../../src/inbox/index.js";
import type { Alert } from "../../src/ports/index.js";
import { activeAlerts, STORE_DAMAGED, STORE_UNAVAILABLE } from "../../src/store/index.js";
import { STORE_LOST } from "../home/disk.js";
import type { Context } from "./context.js";

/** The stored alerts, after the store's own fault. They may be unreadable while that stands. */
export async function standingAlerts({ home, engine, clock }: Context): Promise<(Alert & { raisedAt: number })[]> {
  const stored = await activeAlerts(home.store, clock.now()).catch((error) => {
    engine.noteFailedRead(error);
    if (!engine.fault) throw error;
    return [];
  });
  const { fault } = engine;
  return fault ? [fault, ...stored.filter(({ cause }) => cause !== fault.cause)] : stored;
}

/** The causes under which the bridge cannot be relied on, and what `/healthz` calls each. */
const UNHEALTHY: Record<string, string> = {
  [STORE_UNAVAILABLE]: "store_unavailable",
  [STORE_DAMAGED]: "store_damaged",
  [STORE_LOST]: "store_lost",
};

async function healthOf(context: Context): Promise<string> {
  const { fault } = context.engine;
  // A store that is away would keep the answer waiting.
  const alerts = fault ? [fault] : await standingAlerts(context).catch(() => [{ cause: STORE_UNAVAILABLE }]);
  return alerts.map(({ cause }) => (isWrongClock(cause) ? "clock_wrong" : UNHEALTHY[cause])).find(Boolean) ?? "ok";
}

/** Open to anyone, so it gives only one of a few fixed words. */
export function serveHealth(app: FastifyInstance, context: Context): void {
  app.get("/healthz", async (_, reply) => {
    const status = await healthOf(context);
    return reply.code(status === "ok" ? 200 : 503).send({ status });
  });
}
