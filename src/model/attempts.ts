import { MINUTE, SECOND } from "../base/clock.js";
import { defineTexts, t } from "../base/text.js";
import type { Completion, Endpoint, Failure } from "../ports/model.js";
import type { Next } from "../store/work.js";

/** What has been tried for one answer. It is stored, so that a restart does not buy more tries. */
export interface Attempts {
  /** By endpoint id. `spent` says why an endpoint may not simply be asked again. */
  tried: Record<string, { spent?: "broken" | "bad_request"; refusals: number; notBefore: number; revision?: string }>;
  paidRetries: number;
  /** Calls that a crash, a shutdown or a lost lease left without an answer. */
  cutOffs: number;
}

export const NO_ATTEMPTS: Attempts = { tried: {}, paidRetries: 0, cutOffs: 0 };

const MAX_CUT_OFF_REPEATS = 3;
/** About three minutes of backing off. */
const MAX_REFUSALS = 8;
const UNTRIED = { refusals: 0, notBefore: 0 };

/** We ourselves ended the call after it went out. Any other failure stands, even if it came during a shutdown. */
export function isCutOff(completion: Completion, signal: AbortSignal): boolean {
  return signal.aborted && "failure" in completion && completion.failure.kind === "broken";
}

export type Choice =
  { kind: "call"; endpoint: Endpoint; attempts: Attempts } | { kind: "wait"; next: Next } | { kind: "give_up" };

export interface Circumstances {
  now: number;
  paidRetries: number;
  /** When each paused endpoint may be tried again. */
  pauses: ReadonlyMap<string, number>;
}

/** No surprise bills: this is the only place that allows a second call for one answer. Free tries come before paid ones. */
export function chooseEndpoint(route: readonly Endpoint[], attempts: Attempts, circumstances: Circumstances): Choice {
  const { now, paidRetries, pauses } = circumstances;
  if (attempts.cutOffs > MAX_CUT_OFF_REPEATS) return { kind: "give_up" };
  const all = route.map((endpoint) => ({
    endpoint,
    spent: undefined,
    pausedUntil: pauses.get(endpoint.id) ?? 0,
    ...(attempts.tried[endpoint.id] ?? UNTRIED),
  }));
  const unspent = all.filter(({ spent, refusals }) => !spent && refusals < MAX_REFUSALS);
  const unpaused = unspent.filter(({ pausedUntil }) => pausedUntil <= now);

  const ready = unpaused.find(({ notBefore }) => notBefore <= now);
  if (ready) return { kind: "call", endpoint: ready.endpoint, attempts };
  if (unpaused.length > 0) {
    return { kind: "wait", next: { at: Math.min(...unpaused.map((it) => it.notBefore)), waitingFor: "retry" } };
  }
  const broken = all.find(({ spent, pausedUntil }) => spent === "broken" && pausedUntil <= now);
  if (broken && attempts.paidRetries < paidRetries) {
    const tried = { ...attempts.tried, [broken.endpoint.id]: { refusals: broken.refusals, notBefore: 0 } };
    return {
      kind: "call",
      endpoint: broken.endpoint,
      attempts: { ...attempts, tried, paidRetries: attempts.paidRetries + 1 },
    };
  }
  // To wait for a paused endpoint would keep the conversation from the one that only failed this once.
  if (unspent.length < all.length) return { kind: "give_up" };
  return { kind: "wait", next: { at: Math.min(...unspent.map((it) => it.pausedUntil)), waitingFor: "model" } };
}

/** `jitter` is from 0 to 1. A lock-out leaves no mark here, since it pauses the endpoint for everyone. */
export function withFailure(
  attempts: Attempts,
  endpoint: Endpoint,
  failure: Failure,
  now: number,
  jitter: number,
): Attempts {
  const { kind, retryAfterMs = 0 } = failure;
  const tried = { ...(attempts.tried[endpoint.id] ?? UNTRIED), revision: endpoint.revision };
  if (kind === "broken" || kind === "bad_request") Object.assign(tried, { spent: kind });
  if (kind === "busy") {
    const backoff = Math.min(2 ** tried.refusals++ * SECOND, MINUTE) * (1 + jitter / 2);
    tried.notBefore = now + Math.round(Math.max(backoff, retryAfterMs));
  }
  return { ...attempts, tried: { ...attempts.tried, [endpoint.id]: tried } };
}

export function mayHaveBeenBilled({ tried, cutOffs }: Attempts): boolean {
  return cutOffs > 0 || Object.values(tried).some(({ spent }) => spent === "broken");
}

const TEXTS = defineTexts("turn", {
  noRoom: t("人设太长，提示词里放不下消息了。", "The character leaves no room for messages in the prompt."),
  noRoomFix: t(
    "请缩短 persona.instructions，或调高 model.maxInputTokens。",
    "Shorten persona.instructions, or raise model.maxInputTokens.",
  ),
});

export const NO_ROOM: Failure = { kind: "bad_request", problem: TEXTS.noRoom, fix: TEXTS.noRoomFix };
