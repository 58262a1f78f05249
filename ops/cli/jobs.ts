import { setTimeout as pause } from "node:timers/promises";
import { createModel } from "../../adapters/model/client.js";
import { systemClock } from "../../src/clock.js";
import { spendOf } from "../../src/model/budget.js";
import type { Endpoint, Model } from "../../src/model/port.js";
import type { Session, WorkKind } from "../../src/store/store.js";
import type { Change } from "../../src/store/transaction.js";
import { type Text, t, verbatim } from "../../src/text.js";
import { UserError } from "../../src/user-error.js";
import { engineOf, type Home, inHome, syncVault } from "../home.js";
import { noModel } from "./printing.js";
import { stopRequested } from "./stopping.js";

/** For a command that consolidates. `endpoint` is the first choice for that. */
export function withModel(use: (home: Home, model: Model, endpoint: Endpoint) => Promise<void>): Promise<void> {
  return inHome(async (home) => {
    const model = createModel(home.config.model, { clock: systemClock });
    try {
      const [endpoint] = model.route("consolidation");
      if (!endpoint) throw new UserError(noModel(home.config));
      await syncVault(home);
      await use(home, model, endpoint);
    } finally {
      await model.close();
    }
  });
}

export function costInWords(endpoint: Endpoint, estimate: Record<"calls" | "input" | "output", number>): Text {
  const { tokens, cost } = spendOf(endpoint, estimate.input, estimate.output);
  const price = endpoint.prices
    ? t(`（按你设的价格是 ${cost.toFixed(2)}）`, ` (${cost.toFixed(2)} at your prices)`)
    : verbatim("");
  return t(
    `估计要调用 ${endpoint.name} ${estimate.calls} 次，用掉 ${tokens} token${price.zh}`,
    `an estimated ${estimate.calls} calls to ${endpoint.name} and ${tokens} tokens${price}`,
  );
}

export interface Jobs {
  kinds: readonly WorkKind[];
  start: Change<unknown>;
  isUnderWay(session: Session): Promise<boolean>;
  /** Runs if the operator interrupts. */
  interrupt?: Change<unknown>;
}

/** Runs the jobs here, under leases, so it works whether or not a bridge is running them too. */
export async function runJobs(home: Home, model: Model, jobs: Jobs): Promise<void> {
  const persona = engineOf(home, { model, role: { kind: "helper", jobs: jobs.kinds } });
  let isStopped = false;
  void stopRequested().then(() => {
    isStopped = true;
  });
  try {
    await persona.open();
    await persona.run(jobs.start);
    while (!isStopped && (await jobs.isUnderWay(home.store))) await pause(50);
    if (!isStopped) await persona.idle();
    else if (jobs.interrupt) await persona.run(jobs.interrupt);
  } finally {
    await persona.close();
  }
}
