import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqliteStore } from "../../../adapters/sqlite/store.js";
import { SILENT } from "../../../ops/home/home.js";
import { verbatim } from "../../../src/base/text.js";
import { StoreUnavailable } from "../../../src/store/faults.js";
import { Scheduler } from "../../../src/store/scheduler.js";
import { Transactions } from "../../../src/store/transaction.js";
import { claimLease, finishWork, requestWork, revokeLease } from "../../../src/store/work.js";
import { LocalQueue } from "../../../workers/local-queue.js";
import { FakeClock } from "../../support/fake-clock.js";
import { scratchFolder } from "../../support/folder.js";
import { settingsWith } from "../../support/world.js";

const WORK = { kind: "chores", key: "all", lane: "" } as const;

/** A scheduler on a real store, whose one job is made from its transactions. */
async function schedule(makeJob) {
  const store = await openSqliteStore(join(scratchFolder(), "persona.db"));
  onTestFinished(() => store.close());
  const disk = { failures: 0 };
  const write = (change) =>
    store.write(async (db) => {
      const result = await change(db);
      if (disk.failures > 0 && disk.failures--) throw new StoreUnavailable(verbatim("The disk is full."));
      return result;
    });
  const ports = { store: { ...store, write }, clock: new FakeClock(), log: SILENT };
  const transactions = new Transactions({
    ...ports,
    holder: "sole",
    features: [],
    settings: settingsWith,
    ring: (work, at) => scheduler.ring(work, at),
    abortOf: (kind, key) => scheduler.abortOf(kind, key),
  });
  const scheduler = new Scheduler({ ...ports, transactions, queue: new LocalQueue(), isManual: true });
  scheduler.follow([""], []);
  scheduler.serve(WORK, 1, makeJob(transactions));
  return { transactions, scheduler, disk };
}

describe("a job that a change rings", () => {
  it("shares that change's commit, and goes on only after it", async () => {
    const steps = [];
    const { transactions, scheduler } = await schedule((transactions) => async (key) => {
      await transactions.run(async (tx) => steps.push(`claimed: ${await claimLease(tx, "chores", key)}`));
      steps.push("went on");
    });
    await transactions.run((tx) => requestWork(tx, WORK, tx.now));
    steps.push("committed");
    await scheduler.idle();
    expect(steps).toEqual(["claimed: true", "committed", "went on"]);
  });

  it("finds nothing to claim if the commit fails", async () => {
    const claims = [];
    const { transactions, scheduler, disk } = await schedule((transactions) => async (key) => {
      claims.push(await transactions.run((tx) => claimLease(tx, "chores", key)));
    });
    disk.failures = 1;
    await expect(transactions.run((tx) => requestWork(tx, WORK, tx.now))).rejects.toThrow("full");
    await scheduler.idle();
    expect(claims).toEqual([false]);
  });

  it("is not aborted by the revocation that rang it", async () => {
    const aborted = [];
    const { transactions, scheduler } = await schedule((transactions) => async (key, signal) => {
      await transactions.run((tx) => claimLease(tx, "chores", key));
      aborted.push(signal.aborted);
    });
    await transactions.run((tx) => requestWork(tx, WORK, tx.now + 60_000));
    await transactions.run((tx) => revokeLease(tx, "chores", "all").then(() => revokeLease(tx, "chores", "all")));
    await scheduler.idle();
    expect(new Set(aborted)).toEqual(new Set([false]));
  });

  it("does not spin when it rings itself and its commits fail", async () => {
    let runs = 0;
    const { transactions, scheduler, disk } = await schedule(
      (transactions) => (key) =>
        transactions.run(async (tx) => {
          if (++runs === 50) return;
          disk.failures = 1;
          await claimLease(tx, "chores", key);
          await finishWork(tx, "chores", key, { at: tx.now });
        }),
    );
    await transactions.run((tx) => requestWork(tx, WORK, tx.now));
    await scheduler.idle();
    expect(runs).toBe(2);
  });
});
