import { isChat } from "../../chat/conversations.js";
import type { Feature } from "../../hooks/feature.js";
import { IMPERSONAL } from "../../hooks/tables.js";
import { clearAlert } from "../../store/alerts.js";
import { requestWork } from "../../store/work.js";
import { UNPLANNED, WORK, wantToday } from "./days.js";
import { dayJob } from "./job.js";
import { showDay } from "./section.js";

export { type DayReport, type Days, editDay, planAgain, readDays } from "./days.js";

/** One day of its own, so that it tells everyone the same story. No chat feeds it, so every chat may see it. */
export const day: Feature = {
  tables: { days: { ...IMPERSONAL, shownTo: (eb) => eb.and([]) } },
  jobs: [{ kind: WORK.kind, create: dayJob }],
  prompt: [{ slot: "self", read: showDay }],
  on: {
    configured: (tx) => (tx.settings.life.day ? requestWork(tx, WORK, tx.now) : clearAlert(tx, UNPLANNED)),
    // Before the turn where it can be, so that the plan has a head start on the reply.
    heard: async (tx, { isPending }) => (isPending ? wantToday(tx) : undefined),
    decided: async (tx, { conversation }) => (isChat(conversation) ? wantToday(tx) : undefined),
  },
};
