import { z } from "zod";
import { DAY, MINUTE } from "../../src/base/index.js";
import type { GroupNotice } from "./decode.js";
import type { Role } from "./fields.js";
import { parseJson } from "./fields.js";

/** A notice can go missing, so a bar with no end of its own lapses unless something renews it. */
const OPEN_ENDED_MS = DAY;
/** QQ's longest mute. */
const LONGEST_MUTE_MS = 30 * DAY;
const AFTER_REFUSAL_MS = 5 * MINUTE;

/** `since` is by the platform's clock, to compare with messages. `until` is by ours. */
const bar = z.object({ since: z.number(), until: z.number() });
const bars = z.object({ own: bar, everyone: bar, removed: bar, refused: bar, resting: bar }).partial();

/**
 * What stops the account from speaking in one group. Each ends on its own evidence, so they are kept apart. `refused`
 * is a send that was turned down as muted, for an unknown reason and time. `resting` follows sends that went unconfirmed.
 */
export type Bars = z.infer<typeof bars>;

export function parseBars(note: string): Bars {
  return bars.safeParse(parseJson(note)).data ?? {};
}

/** Null if the account may speak. A mute of everyone does not bind an admin. */
export function silentUntil(
  { own, everyone, removed, refused, resting }: Bars,
  role: Role | undefined,
  now: number,
): number | null {
  const isAdmin = role === "admin" || role === "owner";
  const until = Math.max(
    ...[own, removed, refused, resting, isAdmin ? undefined : everyone].map((bar) => bar?.until ?? 0),
  );
  return until > now ? until : null;
}

/** For a notice about the account or about everyone. */
export function afterNotice(bars: Bars, notice: GroupNotice, isEveryone: boolean, now: number): Bars {
  const which = isEveryone ? "everyone" : "own";
  switch (notice.change) {
    case "muted": {
      const lastsMs = notice.durationMs > 0 ? Math.min(notice.durationMs, LONGEST_MUTE_MS) : OPEN_ENDED_MS;
      return { ...bars, [which]: { since: notice.at, until: now + lastsMs } };
    }
    case "unmuted":
      return { ...bars, [which]: undefined, refused: undefined, resting: undefined };
    case "removed":
      return { removed: { since: notice.at, until: now + OPEN_ENDED_MS } };
    case "joined":
      return { ...bars, removed: undefined };
    default:
      return bars;
  }
}

export function afterRefusal(bars: Bars, standing: "muted" | "removed", now: number): Bars {
  return standing === "muted"
    ? { ...bars, refused: { since: now, until: now + AFTER_REFUSAL_MS } }
    : { ...bars, removed: { since: now, until: now + OPEN_ENDED_MS } };
}

/** A message sent after a bar began shows that the bar is over, if the bar would have stopped it. */
export function afterMessage(bars: Bars, message: { sentAt: number; isOwn: boolean; role: Role | undefined }): Bars {
  const unless = (disproved: boolean, bar: Bars["own"]): Bars["own"] =>
    disproved && bar && message.sentAt > bar.since ? undefined : bar;
  return {
    own: unless(message.isOwn, bars.own),
    everyone: unless(message.role === "member", bars.everyone),
    removed: unless(true, bars.removed),
    refused: unless(message.isOwn, bars.refused),
    resting: unless(message.isOwn, bars.resting),
  };
}

/** What a lookup found. Not every implementation says everything. */
export interface Findings {
  isMember?: boolean;
  mutedUntil?: number;
  everyoneMuted?: boolean;
}

export function afterLookup(bars: Bars, { isMember, mutedUntil, everyoneMuted }: Findings, now: number): Bars {
  const next = { ...bars };
  if (isMember) next.removed = undefined;
  if (mutedUntil !== undefined) {
    const until = Math.min(mutedUntil, now + LONGEST_MUTE_MS);
    next.own = until > now ? { since: bars.own?.since ?? now, until } : undefined;
  }
  if (everyoneMuted !== undefined) {
    next.everyone = everyoneMuted ? { since: bars.everyone?.since ?? now, until: now + OPEN_ENDED_MS } : undefined;
  }
  return next;
}
