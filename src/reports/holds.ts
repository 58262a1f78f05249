import { SECOND } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import type { Conversation } from "../chat/conversations.js";
import { scheduleOf } from "../chat/schedule.js";
import { hourlyCapEnd, liveCapUntil } from "../chat/turn-caps.js";
import { hasUsedHalf } from "../model/budget.js";
import { today } from "../model/calls.js";
import { activeAlerts, QUEUE_DOWN } from "../store/alerts.js";
import type { Moment } from "./reins.js";

/** What a work row's reason leaves unsaid: which cap it is, or why work that is due has not begun. */
export type Hold = "live_cap" | "speaker_share" | "bot" | "hourly_cap" | "chat_share" | "day_cap" | "backlog" | "redis";

/** Longer than the sweep takes to find work whose ring was lost. */
const OVERDUE_MS = 2 * SECOND;

export async function hasAlert(moment: Moment, cause: string): Promise<boolean> {
  return (await activeAlerts(moment, moment.now)).some((alert) => alert.cause === cause);
}

/** For a speaker with a pending message. */
export async function holdOn(moment: Moment, conversation: Conversation, speaker: SpeakerId): Promise<Hold | null> {
  const { db, now } = moment;
  const work = await db
    .selectFrom("work")
    .select(["dueAt", "waitingFor", "leaseUntil"])
    .where((eb) => eb.and({ kind: "decide", key: conversation.id }))
    .executeTakeFirst();
  if (!work || work.leaseUntil > now) return null;
  if (work.dueAt !== null && work.dueAt <= now - OVERDUE_MS)
    return (await hasAlert(moment, QUEUE_DOWN)) ? "redis" : "backlog";
  return work.waitingFor === "cap" ? whichCap(moment, conversation, speaker) : null;
}

/** In the order in which a turn meets them. */
async function whichCap(moment: Moment, conversation: Conversation, speaker: SpeakerId): Promise<Hold> {
  const { id, kind, turn } = conversation;
  if (liveCapUntil(moment.settings, conversation) > moment.now) return "live_cap";
  const isSharing = kind !== "private" && !moment.settings.owners.includes(speaker);
  if (isSharing && (await hasUsedHalf(moment, await today(moment), id, speaker))) return "speaker_share";
  if (scheduleOf(conversation).loopGuards?.[speaker]?.brokenAt) return "bot";
  if ((await hourlyCapEnd(moment, speaker, turn)) > moment.now) return "hourly_cap";
  return (await hasAlert(moment, `cap:${id}`)) ? "chat_share" : "day_cap";
}
