import { z } from "zod";
import { t, UserError, verbatim } from "../../src/base/index.js";
import { type Conversation, findConversation, SIGNALS } from "../../src/chat/index.js";
import type { Incoming } from "../../src/ports/index.js";
import type { Tx } from "../../src/store/index.js";

/** Checks a caller's argument. */
export function check<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw new UserError(verbatim(z.prettifyError(result.error)));
  return result.data;
}

/** An id stands unquoted in prompts, so it is held to characters that cannot say anything. */
const idSchema = z.string().regex(/^[\p{L}\d_.@-]{1,64}$/u, { error: "use up to 64 letters, digits, _ . @ or -" });
/** No speaker's id can be this, since `~` is not allowed in one. */
export const ACCOUNT = "host:~persona";
const callerIdSchema = z.string().min(1).max(256);
export const textSchema = z.string().trim().min(1).max(1_000_000);

const inputSchema = z.strictObject({
  /** Deduplicates, within its conversation. */
  id: callerIdSchema,
  speaker: z.strictObject({ id: idSchema, name: z.string().max(256).default("") }),
  text: textSchema,
  at: z.int().nonnegative().optional(),
  mentionsPersona: z.boolean().default(false),
  /** The `id` or `receiptId` of the message that it quotes. */
  quotes: callerIdSchema.optional(),
  /** Where `readTrace` finds a fuller original. */
  trace: z.string().max(2000).optional(),
});
export type Input = z.input<typeof inputSchema>;

const environmentSchema = z.strictObject({
  kind: z.enum(["private", "group"]),
  peer: idSchema,
  title: z.string().max(256).optional(),
});
export type Environment = z.input<typeof environmentSchema>;

export function toIncoming(input: Input, environment: Environment | undefined, now: number): Incoming {
  const { id, speaker, text, at = now, mentionsPersona, quotes, trace } = check(inputSchema, input);
  const { title, ...chat } = check(environmentSchema, environment ?? { kind: "private", peer: speaker.id });
  if (chat.kind === "private" && chat.peer !== speaker.id)
    throw new UserError(t("私聊的 peer 必须是发言者的 id。", "A private chat's peer must be its speaker's id."));
  return {
    chat,
    chatTitle: title,
    platformId: id,
    sentAt: at,
    quotes,
    trace,
    speaker: { id: `host:${speaker.id}`, name: speaker.name },
    segments: [...(mentionsPersona ? [{ kind: "mention", speaker: ACCOUNT } as const] : []), { kind: "text", text }],
  };
}

export const signalSchema = z.union([
  z.enum(SIGNALS),
  z.object({ type: z.enum(SIGNALS) }).transform(({ type }) => type),
]);

export const decideContextSchema = z.strictObject({
  /** From `requestDecision`. */
  controlId: z
    .string()
    .regex(/^\d{1,15}$/)
    .optional(),
  /** Without this or `controlId`, the decision is a self turn's. */
  conversation: z.string().nullish(),
  /** A repeat with the same id changes nothing, and returns the first result. */
  operationId: callerIdSchema.optional(),
  /** False leaves the messages pending for the host to `deliver` an answer to. */
  executeReply: z.boolean().default(true),
});

export const deliverContextSchema = z.strictObject({
  conversation: z.string(),
  deliveryId: callerIdSchema.optional(),
  /** The pending messages that these words answer. With none, they are proactive. */
  pendingEventIds: z.array(z.int()).max(10_000).default([]),
});

export const pageSchema = z.object({
  conversation: z.string(),
  completeEventIds: z.array(z.int()),
  progress: z.record(z.string().regex(/^\d+$/), z.int().nonnegative().nullable()),
});

export const searchSchema = z.strictObject({
  query: z.string().max(4000),
  limit: z.int().min(1).max(200).default(10),
  /** Epoch milliseconds. */
  asOf: z.int().optional(),
  /** Also what has lapsed or been superseded. */
  past: z.boolean().optional(),
});

export const forgetSchema = z.union([
  z.strictObject({ person: z.string() }),
  z.strictObject({ conversation: z.string() }),
  z.strictObject({ eventId: z.int() }).transform(({ eventId }) => ({ message: eventId })),
  z
    .strictObject({ recordId: z.string().regex(/^r\d+$/), withSources: z.boolean().optional() })
    .transform(({ recordId, withSources }) => ({ record: Number(recordId.slice(1)), withSources })),
]);

export async function knownConversation(tx: Tx, id: string): Promise<Conversation> {
  const conversation = await findConversation(tx, id);
  if (!conversation)
    throw new UserError(
      t(
        "没有这个对话。请使用 accept() 返回的 id。",
        "There is no such conversation. Use the id that accept() returned.",
      ),
    );
  return conversation;
}

export const receiptSchema = z.union([
  z.object({ status: z.literal("delivered"), receiptId: z.string().min(1) }),
  z.object({ status: z.enum(["submitted", "unknown", "not_sent", "refused"]) }),
]);
