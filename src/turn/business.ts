import { findRequest } from "../account/requests.js";
import { estimateTokens } from "../model/tokens.js";
import { findTask } from "../phases/tasks.js";
import { cueOf } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { runsOf } from "../tools/runs.js";
import type { ToolShown } from "../tools/tool.js";
import type { Occasion } from "./occasion.js";
import { prefixWithin, quote } from "./quoting.js";
import { wordingFor } from "./sections.js";

/** What a turn has in hand besides messages: a request, a task, and what its tools gave. All of it is quoted data. */
export async function businessOf(
  tx: Tx,
  { cues, turn }: Occasion,
  maxTokens: number,
): Promise<{ lines: string[] } & Required<ToolShown>> {
  const { remind } = wordingFor(tx.settings.persona);
  const [asked, tasked] = [cueOf(cues, "request"), cueOf(cues, "task")];
  const request = asked && (await findRequest(tx, asked.id));
  const task = tasked && (await findTask(tx, tasked.id));
  const lines = [
    ...(request
      ? [remind.request(request.speaker, request.kind === "group" ? request.peer : null, quote(request.comment))]
      : []),
    ...(task
      ? [remind.task(quote(task.text), task.progress && quote(task.progress), tx.settings.life.taskTurns - task.turns)]
      : []),
  ];
  const runs = turn && turn.rounds > 0 ? await runsOf(tx, turn.id) : [];
  const bytesEach = Math.floor((3 * Math.max(maxTokens / 4 - estimateTokens(lines.join()), 100)) / runs.length);
  for (const { name, arguments: given, result, state } of runs) {
    const [args, part] = [prefixWithin(given, bytesEach / 5), prefixWithin(result || state, (4 * bytesEach) / 5)];
    lines.push(remind.toolResult(name, quote(args), quote(part), part.length < result.length));
  }
  const shown: ToolShown[] = runs.map((run) => JSON.parse(run.shown));
  return {
    lines,
    messages: shown.flatMap((it) => it.messages ?? []),
    records: shown.flatMap((it) => it.records ?? []),
  };
}
