import type { Quality } from "../model/answer.js";
import type { CallRow } from "../model/calls.js";

/** The upper bounds of a histogram's buckets, in seconds. One more bucket holds the rest. */
export const BOUNDS = [0.1, 0.25, 0.5, 1, 2, 3, 5, 7.5, 10, 15, 20, 30, 60, 120, 300, 900, 3600] as const;

export interface Histogram {
  counts: number[];
  seconds: number;
}

/** The calls to one model for one purpose. */
export interface Use extends Pick<CallRow, "purpose" | "model"> {
  calls: number;
  failed: number;
  /** Only of calls whose provider gave its usage. */
  tokens: number;
  /** Only of those among them whose model had prices. */
  cost: number;
  /** Calls that may have been billed and gave no usage, and the tokens that they count for against the caps. */
  unobserved: number;
  estimatedTokens: number;
  /** Calls whose cost is unknown, for want of usage or of prices. */
  uncosted: number;
  /** How many of its answers were of each quality. */
  answers?: Partial<Record<Quality, number>>;
}

/** What happened in one period. It names no person or conversation, so forgetting need not touch it. */
export interface Stats {
  heard: number;
  said: number;
  /** From storing the last message that a reply answers to submitting its first bubble. */
  replyLatency: Histogram;
  /** Of calls that were answered. */
  callLatency: Histogram;
  uses: Use[];
}

export function noStats(): Stats {
  const empty = (): Histogram => ({ counts: Array(BOUNDS.length + 1).fill(0), seconds: 0 });
  return { heard: 0, said: 0, replyLatency: empty(), callLatency: empty(), uses: [] };
}

export function observe(histogram: Histogram, ms: number): void {
  const seconds = Math.max(ms, 0) / 1000;
  const bucket = BOUNDS.filter((bound) => bound < seconds).length;
  histogram.counts[bucket] = (histogram.counts[bucket] ?? 0) + 1;
  histogram.seconds += seconds;
}

/** In seconds, estimated as Prometheus does: evenly within a bucket, and at most the last bound. Null without samples. */
export function quantileOf(histograms: readonly Histogram[], share: number): number | null {
  const counts = [...BOUNDS, null].map((_, bucket) =>
    histograms.reduce((sum, it) => sum + (it.counts[bucket] ?? 0), 0),
  );
  let rank = share * counts.reduce((sum, count) => sum + count);
  for (const [bucket, count] of counts.entries()) {
    const from = BOUNDS[bucket - 1] ?? 0;
    if (count > 0 && rank <= count) return from + (((BOUNDS[bucket] ?? from) - from) * rank) / count;
    rank -= count;
  }
  return null;
}

export type CountedCall = Omit<CallRow, "conversation" | "turn" | "status" | "usage"> & { hasUsage: boolean };

export function addCall({ uses, callLatency }: Stats, call: CountedCall): void {
  const { purpose, model, outcome, quality, tokens, cost, hasUsage, startedAt, endedAt } = call;
  let use = uses.find((each) => each.purpose === purpose && each.model === model);
  if (!use) {
    use = { purpose, model, calls: 0, failed: 0, tokens: 0, cost: 0, unobserved: 0, estimatedTokens: 0, uncosted: 0 };
    uses.push(use);
  }
  use.calls++;
  if (quality) use.answers = { ...use.answers, [quality]: (use.answers?.[quality] ?? 0) + 1 };
  if (outcome !== "answered") use.failed++;
  else if (endedAt !== null) observe(callLatency, endedAt - startedAt);
  if (hasUsage) {
    use.tokens += tokens;
    use.cost += cost ?? 0;
    if (cost === null) use.uncosted++;
  } else if (tokens > 0) {
    // One that was refused before any work has given its estimate back, and is known to be free.
    use.unobserved++;
    use.estimatedTokens += tokens;
    use.uncosted++;
  }
}
