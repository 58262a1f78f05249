import { type InLanguage, inLanguage, readText } from "../../../src/base/index.js";
import { audienceOf, getLife } from "../../../src/chat/index.js";
import type { Axes, MemoryRecord } from "../../../src/memory/index.js";
import { backlogs, listRuns, VisibleMemory } from "../../../src/memory/index.js";
import { readStatus, type Status } from "../../../src/reports/index.js";
import type { Tx } from "../../../src/store/index.js";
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
  const visible = await VisibleMemory.open(tx, await audienceOf(tx, await knownConversation(tx, id)));
  return {
    status: inLanguage(await readStatus(tx), "en"),
    axes: JSON.parse((await getLife(tx)).axes),
    runs: await unfinishedRuns(tx),
    waiting: (await backlogs(tx, "new", [id]))[0]?.messages ?? 0,
    records: await visible.page(Number.MAX_SAFE_INTEGER, limit),
  };
}
