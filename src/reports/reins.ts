import type { SpeakerId } from "../base/segment.js";
import type { Conversation } from "../chat/conversations.js";
import { getLife } from "../chat/life.js";
import { blocksOf, isOnTrial } from "../chat/reins.js";
import type { Tx } from "../store/transaction.js";

/** The store, read at a time and under the settings of that time. */
export type Moment = Pick<Tx, "db" | "now" | "settings">;

/** What holds a chat just now. A time is null unless it is still to come. */
export interface Held {
  isOnTrial: boolean;
  quietedUntil: number | null;
  takenOverUntil: number | null;
}

export function heldState({ now, settings }: Moment, conversation: Conversation): Held {
  const { quietedUntil, takenOverUntil } = conversation;
  return {
    isOnTrial: isOnTrial(settings, conversation),
    quietedUntil: quietedUntil > now ? quietedUntil : null,
    takenOverUntil: takenOverUntil > now ? takenOverUntil : null,
  };
}

/** Until when each is blocked. For those that the config names it is null, since only the config can end that. */
export async function allBlocks(moment: Moment): Promise<Map<SpeakerId, number | null>> {
  const configured = moment.settings.blocked.map((speaker) => [speaker, null] as const);
  return new Map<SpeakerId, number | null>([...blocksOf(await getLife(moment), moment.now), ...configured]);
}
