import { z } from "zod";
import type { Usage } from "../../src/ports/index.js";

const count = z.int().nonnegative().nullish().catch(null);

const usageSchema = z
  .object({
    prompt_tokens: count,
    completion_tokens: count,
    total_tokens: count,
    // A transcription's names for the first two.
    input_tokens: count,
    output_tokens: count,
    prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish().catch(null),
    prompt_cache_hit_tokens: count,
    cached_tokens: count,
  })
  .catch({});

/** A count that is missing or makes no sense is null: zero would claim that the call was free. */
export function toUsage(raw: unknown): Usage | null {
  if (raw === undefined || raw === null) return null;
  const usage = usageSchema.parse(raw);
  const input = usage.prompt_tokens ?? usage.input_tokens ?? null;
  const output = usage.completion_tokens ?? usage.output_tokens ?? null;
  // Gemini's thinking is billed as output, but may be counted only in the total.
  const rest = input === null ? 0 : (usage.total_tokens ?? 0) - input;
  // Three names for one number. A provider may send several, so they are never added up.
  const cached = usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? usage.cached_tokens;
  return {
    raw,
    input,
    cachedInput: cached !== undefined && cached !== null && cached <= (input ?? cached) ? cached : null,
    cacheWrites: usage.prompt_tokens_details?.cache_write_tokens ?? undefined,
    output: rest > (output ?? 0) ? rest : output,
  };
}
