import type { z } from "zod";
import type { SpeakerId } from "../base/segment.js";
import type { Text } from "../base/text.js";
import type { Conversation } from "../chat/conversations.js";
import type { Trigger } from "../chat/schedule.js";
import type { Turn } from "../chat/turns.js";
import type { Chat } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";

/** The messages, records and turns whose words a result repeats, so that forgetting can find it. */
export interface ToolShown {
  messages?: number[];
  records?: number[];
  turns?: number[];
}

export interface ToolResult extends ToolShown {
  text: string;
}

interface Described {
  name: string;
  /** Its arguments and what it does, in one line for the prompt. Another program's is in whatever language that wrote. */
  usage: Text | string;
  /** No grant can give it to a visitor's turn. */
  isPrivileged?: boolean;
  /** Whatever the grants, a turn has it just when it has this trigger. */
  onlyWith?: Trigger["kind"];
  /** Whatever the grants, every turn in a chat has it, and no self turn. */
  isForAllChats?: boolean;
}

export interface Caller {
  tx: Tx;
  conversation: Conversation;
  turn: Turn;
}

/** Runs inside the turn's transaction, so it happens once or not at all. */
export interface StoreTool extends Described {
  inStore(caller: Caller, given: unknown): Promise<ToolResult>;
}

/** Where a turn is, and whose messages it is answering. A self turn has neither. */
export interface Asked {
  chat: { id: string; kind: Chat["kind"] } | null;
  speakers: { id: SpeakerId; name: string }[];
}

export interface OutsideResult {
  text: string;
  /** It holds words that anyone may have written. Once a turn is shown them, it is a visitor's. */
  isUntrusted?: boolean;
  /** For the turn's later tools, and never shown. It goes with the result. */
  kept?: string;
}

/** Reaches outside, so it is journalled first. Unless it only reads, a replayed turn does not run it again. */
export interface OutsideTool extends Described {
  isReadOnly: boolean;
  /** Runs in the transaction that would journal it. It answers in the tool's place, or says what `outside` is given. */
  prepare?(caller: Caller, given: unknown): Promise<ToolResult | { given: unknown }>;
  /** Never rejects: a failure is a result. `connector` is that of the turn's conversation. */
  outside(given: unknown, signal: AbortSignal, connector: string, asked: Asked): Promise<string | OutsideResult>;
}

export type Tool = StoreTool | OutsideTool;

export function storeTool<Arguments>(
  described: Described,
  schema: z.ZodType<Arguments>,
  run: (caller: Caller, args: Arguments) => Promise<ToolResult>,
): StoreTool {
  return {
    ...described,
    async inStore(caller, given) {
      const parsed = schema.safeParse(given);
      return parsed.success ? run(caller, parsed.data) : { text: `refused: the arguments are ${described.usage}` };
    },
  };
}
