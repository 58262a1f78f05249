import type { Segment } from "../../base/segment.js";
import { findMessage, type Message, segmentsOf } from "../../chat/messages.js";
import { triggerOf } from "../../chat/schedule.js";
import { runsOf } from "../../chat/tool-runs.js";
import { shownMessages, shownOf, triggersOf } from "../../chat/turns.js";
import type { Caller, ToolShown } from "../../hooks/tool.js";
import { openTasks } from "../tasks/index.js";
import { addressesIn, normalAddress } from "./addresses.js";

/** Whether a person wrote this address here: in a message that the turn was shown or looked up, or in its task. */
export async function isWrittenHere(caller: Caller, address: string): Promise<boolean> {
  const messages = await messagesSeen(caller);
  const holds = (isOwn: boolean, read: (segment: Segment) => (string | null)[]): boolean =>
    messages.some((it) => Boolean(it.own) === isOwn && segmentsOf(it).flatMap(read).includes(address));
  if (holds(false, written)) return true;
  // Words that come with a reply name no author, who may be the persona.
  if (holds(false, quoted) && !holds(true, written)) return true;
  const id = triggerOf(triggersOf(caller.turn), "task")?.id;
  const task = id === undefined ? undefined : (await openTasks(caller.tx)).find((it) => it.id === id);
  return addressesIn(task?.text ?? "").includes(address);
}

async function messagesSeen({ tx, conversation, turn }: Caller): Promise<Message[]> {
  const lookedUp = (await runsOf(tx, turn.id)).flatMap((run) => (JSON.parse(run.shown) as ToolShown).messages ?? []);
  const messages: Message[] = [];
  for (const id of new Set([...shownMessages(shownOf(turn)), ...lookedUp])) {
    const message = await findMessage(tx, id);
    if (message?.conversation === conversation.id && !message.withheld) messages.push(message);
  }
  return messages;
}

/** No label counts, since a caption is a model's words and a title is a site's. */
function written(segment: Segment): (string | null)[] {
  if (segment.kind === "text") return addressesIn(segment.text);
  return segment.kind === "media" && segment.url ? [normalAddress(segment.url)] : [];
}

function quoted(segment: Segment): string[] {
  return segment.kind === "media" && segment.media === "quote" ? addressesIn(segment.label ?? "") : [];
}
