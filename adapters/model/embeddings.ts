import { z } from "zod";
import { parseJson } from "../../src/model/index.js";
import type { Embedded } from "../../src/ports/index.js";
import type { HttpResponse } from "./caller.js";
import { toFailure } from "./failures.js";
import { completionsUrl } from "./request.js";
import { toCompletion } from "./response.js";
import { toUsage } from "./usage.js";

export function embeddingsUrl(baseUrl: string): string {
  return completionsUrl(baseUrl.replace(/\/embeddings\/*$/, "")).replace("/chat/completions", "/embeddings");
}

const bodySchema = z.object({
  data: z.array(z.object({ index: z.int().catch(0), embedding: z.array(z.number()).min(1).max(16_384) })),
  usage: z.unknown().optional(),
});

export function toEmbedded(response: HttpResponse, count: number, provider: string | undefined, now: number): Embedded {
  const { status } = response;
  const body = status < 300 ? bodySchema.safeParse(parseJson(response.body)).data : undefined;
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
