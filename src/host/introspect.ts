import { backlogs } from "../consolidation/backlog.js";
import { listRuns } from "../consolidation/runs.js";
import { getLife } from "../life/life.js";
import { audienceOf } from "../memory/audience.js";
import type { Axes } from "../memory/axes.js";
import type { MemoryRecord } from "../memory/records.js";
import { Shelf } from "../memory/shelf.js";
import { readStatus, type Status } from "../status.js";
import type { Tx } from "../store/transaction.js";
import { type InLanguage, inLanguage, readText } from "../text.js";
import { knownConversation } from "./decide.js";

export interface UnfinishedRun {
  conversation: string;
  paused: boolean;
  problem: string | null;
}

export async function unfinishedRuns(tx: Tx): Promise<UnfinishedRun[]> {
  return (await listRuns(tx)).map(({ conversation, state, problem }) => ({
    conversation,
    problem: readText(problem)?.en ?? null,
    paused: state === "paused",
  }));
}

export interface Introspection {
  status: InLanguage<Status>;
  axes: Axes;
  runs: UnfinishedRun[];
  /** Messages in the conversation that await consolidation. */
  waiting: number;
  /** The newest active records that the conversation may be shown. */
  records: MemoryRecord[];
}

export async function introspect(tx: Tx, id: string, limit: number): Promise<Introspection> {
  const shelf = await Shelf.open(tx, await audienceOf(tx, await knownConversation(tx, id)));
  return {
    status: inLanguage(await readStatus(tx), "en"),
    axes: JSON.parse((await getLife(tx)).axes),
    runs: await unfinishedRuns(tx),
    waiting: (await backlogs(tx, "new", [id]))[0]?.messages ?? 0,
    records: await shelf.page(Number.MAX_SAFE_INTEGER, limit),
  };
}
