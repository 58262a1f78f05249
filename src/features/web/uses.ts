import { DAY } from "../../base/clock.js";
import { runsOf } from "../../chat/tool-runs.js";
import type { Caller, ToolResult } from "../../hooks/tool.js";
import type { Web } from "../../ports/web.js";

export const READ = "web.read";
export const SEARCH = "web.search";

/** A refusal, if the tool has reached outside as often as it may. */
export async function overLimit({ tx, conversation }: Caller, name: string, web: Web): Promise<ToolResult | null> {
  const uses = await tx.db
    .selectFrom("toolRuns")
    .innerJoin("turns", "turns.id", "toolRuns.turn")
    .select("turns.conversation")
    .where("toolRuns.name", "=", name)
    .where("toolRuns.startedAt", ">", tx.now - DAY)
    .execute();
  const here = uses.filter((use) => use.conversation === conversation.id);
  const isOver = uses.length >= web.perDay || here.length >= web.perChatPerDay;
  return isOver ? { text: "refused: it has been used as often as it may be in a day" } : null;
}

/** What this turn's earlier uses of a tool kept. */
export async function keptBy<Kept>({ tx, turn }: Caller, name: string): Promise<Kept[]> {
  return (await runsOf(tx, turn.id)).flatMap((run) => (run.name === name && run.kept ? [JSON.parse(run.kept)] : []));
}
