import { mayHaveBeenBilled, NO_ATTEMPTS } from "../../model/attempts.js";
import { batchInsert, statement } from "../../store/statement.js";
import type { Tables } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import type { Scope } from "./items.js";
import { refOf, selectPatterns } from "./patterns.js";
import type { Batch } from "./plan.js";
import type { Build, Reading } from "./tables.js";

const UNTRIED = { state: "due", attempts: JSON.stringify(NO_ATTEMPTS) } as const;

const addInputs = batchInsert<Tables["readingInputs"]>((db, rows) => db.insertInto("readingInputs").values(rows));

export async function updateReading({ db }: Tx, id: number, changes: Partial<Reading>): Promise<void> {
  await db.updateTable("readings").set(changes).where("id", "=", id).execute();
}

function triesAgain({ id, scheduled }: Build, { state, build, attempts }: Reading): boolean {
  return state === "failed" && build !== id && !(scheduled && mayHaveBeenBilled(JSON.parse(attempts)));
}

/** Makes these, and no others, the readings that a build wants of a scope. */
export async function wantReadings(tx: Tx, build: Build, scope: Scope, batches: readonly Batch[]): Promise<void> {
  await tx.db
    .updateTable("readings")
    .set({ build: 0 })
    .where((eb) => eb.and(scope))
    .execute();
  for (const { key, items, known } of batches) {
    if (known) {
      await updateReading(tx, known.id, { build: build.id, ...(triesAgain(build, known) && UNTRIED) });
      continue;
    }
    const { id } = await tx.db
      .insertInto("readings")
      .values({ ...scope, ...UNTRIED, key, build: build.id, published: 0 })
      .returning("id")
      .executeTakeFirstOrThrow();
    await addInputs(
      tx,
      items.map(({ ref }) => ({ reading: id, ref })),
    );
  }
}

const readersOf = statement((db, { ref }: { ref: string }) =>
  db.selectFrom("readingInputs").select("reading").where("ref", "=", ref),
);

/** Drops every reading that was shown any of these, since its patterns may repeat what they did not cite. False if none was. */
export async function dropReadersOf(tx: Tx, refs: readonly string[]): Promise<boolean> {
  const readings = new Set<number>();
  for (const ref of refs) for (const { reading } of await readersOf(tx, { ref })) readings.add(reading);
  for (const id of readings) await dropReading(tx, id);
  return readings.size > 0;
}

/** With its patterns, and all that was built on them. */
export async function dropReading(tx: Tx, id: number): Promise<void> {
  await dropReadersOf(tx, (await selectPatterns(tx).where("reading", "=", id).execute()).map(refOf));
  await tx.db.deleteFrom("patterns").where("reading", "=", id).execute();
  await tx.db.deleteFrom("readingInputs").where("reading", "=", id).execute();
  await tx.db.deleteFrom("readings").where("id", "=", id).execute();
}
