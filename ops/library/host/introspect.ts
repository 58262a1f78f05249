import { type InLanguage, inLanguage, readText } from "../../../src/base/index.js";
import { audienceOf, getLife } from "../../../src/chat/index.js";
import { type Axes, backlogs, listRuns, type MemoryRecord, VisibleMemory } from "../../../src/memory/index.js";
import type { PromptMessage } from "../../../src/ports/index.js";
import { readStatus, type Status } from "../../../src/reports/index.js";
import type { Tx } from "../../../src/store/index.js";
import { knownConversation } from "../inputs.js";
import { preview } from "./decide.js";
import { describePage, type PendingEvent, type PendingPage } from "./turns.js";
// The published types of `status` need what these declare.
import "../../../src/features/requests/index.js";
import "../../../src/features/tasks/index.js";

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

export interface Composed {
  messages: PromptMessage[];
  pending: PendingEvent[];
  pendingPage: PendingPage;
  tokens: number;
  tokenAccounting: "utf8_bytes_estimate";
}

export async function composeFrozen(tx: Tx, id: string, maxTokens: number): Promise<Composed> {
  const conversation = await knownConversation(tx, id);
  const { prompt, shown } = await preview(tx, conversation, maxTokens);
  const composed: Composed = {
    ...(await describePage(tx, conversation.id, shown)),
    messages: prompt.messages,
    tokens: prompt.tokens,
    tokenAccounting: "utf8_bytes_estimate",
  };
  return JSON.parse(JSON.stringify(composed), (_, value) => Object.freeze(value));
}
