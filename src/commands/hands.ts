import { decideRequest, findRequest, isUndecided, undecided } from "../account/requests.js";
import type { ChatConversation } from "../inbox/conversations.js";
import { MAX_TASK_LENGTH, post } from "../phases/mailbox.js";
import type { Tx } from "../store/transaction.js";
import { quoteShort } from "../turn/quoting.js";
import type { Answers } from "./answers.js";

export async function listRequests(tx: Tx, answers: Answers): Promise<string> {
  const lines = (await undecided(tx, 10)).map(
    ({ id, kind, peer, speaker, comment }) =>
      `#${id} ${speaker}${kind === "group" ? ` → ${peer}` : ""} ${quoteShort(comment, 60)}`,
  );
  return lines.length > 0 ? [...lines, answers.howToApprove].join("\n") : answers.noRequests;
}

export async function answerRequest(tx: Tx, approve: boolean, argument: string, answers: Answers): Promise<string> {
  const [, id = "0", remark = null] = /^#?(\d{1,15})(?:\s+(.+))?$/.exec(argument.normalize("NFKC")) ?? [];
  const request = await findRequest(tx, Number(id));
  if (!isUndecided(request)) return answers.howToApprove;
  await decideRequest(tx, request.id, approve, remark);
  return answers.noted;
}

const USUAL_PERSONAL_TURNS = 5;

export async function steer(
  tx: Tx,
  { id }: ChatConversation,
  name: "task" | "personal" | "bye",
  argument: string,
  answers: Answers,
): Promise<string> {
  if (name === "task" && (!argument || argument.length > MAX_TASK_LENGTH)) return answers.howToTask;
  if (name === "personal")
    await post(tx, {
      kind: "grant_personal",
      turns: /^\d{1,3}$/.test(argument) ? Number(argument) : USUAL_PERSONAL_TURNS,
    });
  else
    await post(
      tx,
      name === "task" ? { kind: "task", conversation: id, text: argument } : { kind: "goodbye", conversation: id },
    );
  return answers.noted;
}
