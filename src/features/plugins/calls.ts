import { HOUR } from "../../base/clock.js";
import type { SpeakerId } from "../../base/segment.js";
import type { ChatConversation } from "../../chat/conversations.js";
import type { Numbered } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { NO_CONNECTOR, requestWork } from "../../store/work.js";
import type { Plugin, PluginCommandCall, PluginNoticeCall, PluginSpeaker } from "./plugin.js";

declare module "../../store/store.js" {
  interface Tables {
    pluginCalls: Numbered<CallRow>;
  }
  interface WorkKinds {
    plugin: true;
  }
}

/** A command or a notice for a plugin. Once it has run it stays, without its input, to be counted. */
export interface CallRow {
  id: number;
  plugin: string;
  conversation: string;
  speaker: SpeakerId;
  message: number;
  kind: keyof typeof PER_HOUR;
  at: number;
  /** JSON: `Input`. Null once it is over. */
  input: string | null;
  /** How often it has been begun. */
  tries: number;
}

export type Input = { speaker: PluginSpeaker } & (
  | ({ command: string } & Pick<PluginCommandCall, "argument" | "mentions">)
  | ({ notice: keyof NonNullable<Plugin["notices"]> } & Pick<PluginNoticeCall, "target">)
);

/** For one plugin in one chat. Each may end in a send, and a stranger must not be able to cause any number of those. */
const PER_HOUR = { command: { speaker: 20, chat: 300 }, notice: { speaker: 5, chat: 60 } };

/** Puts a call in its plugin's queue, unless it is over a limit. */
export async function queueCall(
  tx: Tx,
  plugin: string,
  { id: conversation }: ChatConversation,
  message: number,
  input: Input,
): Promise<void> {
  const { db, now } = tx;
  const [kind, speaker] = ["command" in input ? "command" : "notice", input.speaker.id] as const;
  // One that is ahead was made by a clock that has gone back since.
  await db
    .deleteFrom("pluginCalls")
    .where("input", "is", null)
    .where((eb) => eb("at", "<=", now - HOUR).or("at", ">", now + HOUR))
    .execute();
  const recent = await db
    .selectFrom("pluginCalls")
    .select("speaker")
    .where((eb) => eb.and({ plugin, conversation, kind }))
    .execute();
  const limits = PER_HOUR[kind];
  const isOver = recent.length >= limits.chat || recent.filter((it) => it.speaker === speaker).length >= limits.speaker;
  if (isOver && !tx.settings.owners.includes(speaker))
    return tx.log("info", { plugin, conversation, message }, `A plugin's ${kind} was over its hourly limit`);
  const row = { plugin, conversation, speaker, message, kind, at: now, input: JSON.stringify(input), tries: 0 };
  await db.insertInto("pluginCalls").values(row).execute();
  await requestWork(tx, { kind: "plugin", key: plugin, lane: NO_CONNECTOR }, now);
}

export function waitingCalls({ db }: Tx) {
  return db.selectFrom("pluginCalls").selectAll().where("input", "is not", null).orderBy("id");
}

export async function updateCall(
  { db }: Tx,
  id: number,
  changes: Partial<Pick<CallRow, "input" | "tries">>,
): Promise<void> {
  await db.updateTable("pluginCalls").set(changes).where("id", "=", id).execute();
}
