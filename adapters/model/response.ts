import { z } from "zod";
import { parseJson } from "../../src/model/index.js";
import type { Completion, Embedded, Failure } from "../../src/ports/index.js";
import { type Body, readBody } from "./body.js";
import type { Outcome } from "./caller.js";
import { classify, toRetryAfterMs } from "./errors.js";
import { type Reason, toFailure } from "./failures.js";
import { toUsage } from "./usage.js";

function reasonForFinish(finishReason: string): Reason | undefined {
  // Gemini adds the filter's name, as in "content_filter: PROHIBITED_CONTENT", and relays pass on that name alone.
  switch (finishReason.toLowerCase().replace(/:.*/s, "")) {
    case "stop":
    case "eos":
      return undefined;
    case "length":
    case "model_context_window_exceeded":
      return "cutOff";
    case "content_filter":
    case "sensitive":
    case "refusal":
    case "safety":
    case "prohibited_content":
    case "blocklist":
      return "moderated";
    case "insufficient_system_resource":
    case "network_error":
    case "error":
      return "brokeOff";
    default:
      return "oddFinish";
  }
}

/** The finish reason is judged before the text, because a cut-off or filtered answer can still look whole. */
function judge({ flaw, text, finishReason, refused }: Body, status: number): { text: string } | { failure: Failure } {
  const unfinished = reasonForFinish(finishReason ?? "stop");
  if (unfinished) return { failure: toFailure(unfinished, status, finishReason) };
  if (refused) return { failure: toFailure("moderated", status, "refusal") };
  if (flaw || text === undefined) return { failure: toFailure(flaw ?? "malformed", status) };
  return text.trim() ? { text } : { failure: toFailure("blank", status) };
}

/** JSON is written out again, since some servers escape their Chinese. A web page is not the API speaking. */
function wordsOf({ error, flaw }: Body, raw: string): string {
  return flaw === "webPage" ? "" : JSON.stringify(error ?? parseJson(raw) ?? raw);
}

export function toCompletion(response: Outcome, provider: string | undefined, now: number): Completion {
  if ("failure" in response) return { ...response, usage: null };
  const { status } = response;
  const body = readBody(response.body);
  const usage = toUsage(body.usage);
  if (status < 300 && body.error === undefined) return { status, usage, ...judge(body, status) };

  const failure = classify({
    status,
    error: body.error,
    words: wordsOf(body, response.body),
    worked: Boolean(body.text || usage?.input || usage?.output),
    retryAfterMs: toRetryAfterMs(response.retryAfter, now),
    provider,
  });
  return { status, usage, failure };
}

const embeddingsSchema = z.object({
  data: z.array(z.object({ index: z.int().catch(0), embedding: z.array(z.number()).min(1).max(16_384) })),
  usage: z.unknown().optional(),
});

export function toEmbedded(response: Outcome, count: number, provider: string | undefined, now: number): Embedded {
  if ("failure" in response) return { ...response, usage: null };
  const { status } = response;
  const body = status < 300 ? embeddingsSchema.safeParse(parseJson(response.body)).data : undefined;
  if (body?.data.length === count) {
    return {
      status,
      usage: toUsage(body.usage),
      vectors: body.data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding),
    };
  }
  // Errors have the same shapes as a chat endpoint's.
  const other = toCompletion(response, provider, now);
  return { status, usage: other.usage, failure: "failure" in other ? other.failure : toFailure("malformed", status) };
}
