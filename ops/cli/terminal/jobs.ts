import { setTimeout as pause } from "node:timers/promises";
import { createModel } from "../../../adapters/model/client.js";
import { systemClock, UserError } from "../../../src/base/index.js";
import type { Endpoint, Model } from "../../../src/ports/index.js";
import type { Change, Session, WorkKind } from "../../../src/store/index.js";
import { engineOf, type Home, inHome, syncVault } from "../../home/home.js";
import { noModel } from "./printing.js";
import { stopRequested } from "./stopping.js";

/** For a command that runs jobs which call the model. `endpoint` is the first choice for consolidating. */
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

export interface Jobs {
  kinds: readonly WorkKind[];
  start: Change<unknown>;
  isUnderWay(session: Session): Promise<boolean>;
  /** Runs if the operator interrupts. */
  interrupt?: Change<unknown>;
}

/** Runs the jobs here, under leases, so it works whether or not a bridge is running them too. */
export async function runJobs(home: Home, model: Model, jobs: Jobs): Promise<void> {
  const engine = engineOf(home, { model, role: { kind: "helper", jobs: jobs.kinds } });
  let isStopped = false;
  void stopRequested().then(() => {
    isStopped = true;
  });
  try {
    await engine.open();
    await engine.run(jobs.start);
    while (!isStopped && (await jobs.isUnderWay(home.store))) await pause(50);
    if (!isStopped) await engine.idle();
    else if (jobs.interrupt) await engine.run(jobs.interrupt);
  } finally {
    await engine.close();
  }
}
