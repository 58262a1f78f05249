import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    toolRuns: Numbered<ToolRun>;
  }
}

/** One use of a tool. Its name and state are the record of what ran; its text is kept only while its turn lasts. */
export interface ToolRun {
  id: number;
  turn: number;
  name: string;
  /** JSON. */
  arguments: string;
  /** `started` is the journal entry of an outside tool, and `unknown` what a crash leaves of it. */
  state: "asked" | "started" | "ran" | "refused" | "unknown";
  result: string;
  /** JSON: `ToolShown`. */
  shown: string;
  /** What an outside tool left for the turn's later tools. */
  kept: string | null;
  at: number;
  /** When it reached outside, if it did. */
  startedAt: number | null;
}

export function runsOf({ db }: Session, turn: number): Promise<ToolRun[]> {
  return db.selectFrom("toolRuns").selectAll().where("turn", "=", turn).orderBy("id").execute();
}

export async function updateToolRun({ db }: Tx, id: number, changes: Partial<ToolRun>): Promise<void> {
  await db.updateTable("toolRuns").set(changes).where("id", "=", id).execute();
}

/** Drops a turn's arguments and results, and what it had asked for but not yet run. */
export async function blankRuns({ db }: Tx, turn: number): Promise<void> {
  await db
    .updateTable("toolRuns")
    .set({ state: "refused" })
    .where("turn", "=", turn)
    .where("state", "=", "asked")
    .execute();
  await db
    .updateTable("toolRuns")
    .set({ state: "unknown" })
    .where("turn", "=", turn)
    .where("state", "=", "started")
    .execute();
  await db.updateTable("toolRuns").set({ arguments: "{}", result: "", kept: null }).where("turn", "=", turn).execute();
  await db.updateTable("turns").set({ carried: null }).where("id", "=", turn).execute();
}
