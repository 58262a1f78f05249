import { z } from "zod";
import { parseJson } from "../../src/model/index.js";

const partsSchema = z.array(z.object({ type: z.string().optional(), text: z.unknown().optional() }));

/** Reasoning fields are left out on purpose: they hold drafts, never the answer. */
const messageSchema = z.object({
  content: z.union([z.string(), partsSchema]).nullish(),
  refusal: z.unknown().optional(),
});

const choiceSchema = z.object({
  message: messageSchema.nullish(),
  delta: messageSchema.nullish(),
  finish_reason: z.string().nullish(),
  error: z.unknown().optional(),
  usage: z.unknown().optional(),
});

/** Loose, so that `usage` and `error` are read even when the choices are not. */
const envelopeSchema = z.object({
  choices: z.array(choiceSchema).nullish().catch(null),
  usage: z.unknown().optional(),
  error: z.unknown().optional(),
  code: z.unknown().optional(),
  data: z.unknown().optional(),
  /** MiniMax's error, which comes under a 200. */
  base_resp: z.object({ status_code: z.number(), status_msg: z.string() }).optional().catch(undefined),
});

/** What a response body says, whether it came whole or as a stream. */
export interface Body {
  /** What kept the body from being read to its end, if anything did. */
  flaw?: "webPage" | "malformed" | "brokeOff";
  /** Undefined if there was no choice. */
  text?: string;
  finishReason?: string;
  refused?: boolean;
  error?: unknown;
  usage?: unknown;
}

function textOf(content: z.output<typeof messageSchema>["content"]): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map(({ type = "text", text }) => (type === "text" && typeof text === "string" ? text : "")).join("");
}

function fromJson(json: unknown, isNested = false): Body {
  // Gemini puts its error in a list.
  const envelope = envelopeSchema.safeParse(Array.isArray(json) ? json[0] : json).data;
  if (!envelope) return { flaw: "malformed" };
  const { choices, usage, error, code, data, base_resp } = envelope;
  const choice = choices?.[0];
  if (choice) {
    const message = choice.message ?? choice.delta;
    return {
      text: textOf(message?.content),
      finishReason: choice.finish_reason || undefined,
      refused: Boolean(message?.refusal),
      error: error || choice.error || undefined,
      usage: usage ?? choice.usage,
    };
  }
  if (error) return { error, usage };
  if (base_resp?.status_code) return { error: { code: base_resp.status_code, message: base_resp.status_msg }, usage };
  // One gateway wraps the completion in `data`. Another sends `{ code, message, data }` as its error.
  const nested = data && !isNested ? fromJson(data, true) : {};
  if (nested.text !== undefined) return { ...nested, usage: nested.usage ?? usage };
  return { error: code ? json : nested.error, usage: usage ?? nested.usage };
}

function fromStream(stream: string): Body {
  const whole: Body = {};
  for (const line of stream.split(/[\r\n]+/)) {
    const data = line.startsWith("data:") ? line.slice("data:".length).trim() : "";
    if (data === "[DONE]") break;
    if (!data) continue;
    const chunk = fromJson(parseJson(data));
    if (chunk.text !== undefined) whole.text = (whole.text ?? "") + chunk.text;
    whole.flaw ??= chunk.flaw;
    whole.finishReason ??= chunk.finishReason;
    whole.refused ||= chunk.refused;
    whole.error ??= chunk.error;
    whole.usage = chunk.usage ?? whole.usage;
  }
  if (whole.finishReason === undefined) whole.flaw ??= "brokeOff";
  return whole;
}

/** Goes by the text itself, since relays stream unasked and mislabel what they send. */
export function readBody(raw: string): Body {
  // A busy provider keeps the line open with blank lines or `: comments` before it answers.
  const start = raw.search(/^[ \t\ufeff]*[^\s:]/m);
  const text = start < 0 ? "" : raw.slice(start).trimStart();
  if (text.startsWith("<")) return { flaw: "webPage" };
  return /^(data|event|id|retry):/.test(text) ? fromStream(text) : fromJson(parseJson(text));
}
