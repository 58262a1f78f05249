import { z } from "zod";
import type { Schedule } from "../../../src/chat/index.js";
import { countOwed, hasAlert, listWork, WORK_STATES, workDepths } from "../../../src/reports/index.js";
import { QUEUE_DOWN } from "../../../src/store/index.js";
import { momentOf } from "../context.js";
import { nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";

export const queuesApi = {
  "queues/depths": read(nothing, async (context) => {
    const { home, clock } = context;
    const { failedTurns, failedRuns } = await countOwed(home.store);
    const depths = await workDepths(home.store, clock.now());
    const isRedisDown = await hasAlert(momentOf(context), QUEUE_DOWN);
    return { depths, failedTurns, failedRuns, isRedisDown, hasBoard: home.config.redisUrl !== undefined };
  }),

  "queues/work": read(
    z.object({ state: z.enum(WORK_STATES), cursor: whole.default(0) }),
    async ({ home, clock }, { state, cursor }) => {
      const work = await listWork(home.store, clock.now(), state, cursor, PAGE_SIZE + 1);
      const rows = work.map(({ agenda: schedule, ...row }) => {
        const { triggers = [] }: Schedule = JSON.parse(schedule ?? "{}");
        const trigger = triggers.find(({ at }) => row.kind === "decide" && at === row.dueAt)?.kind ?? null;
        return { ...row, cue: trigger, isConversation: schedule !== null };
      });
      return pageOf(rows, () => cursor + PAGE_SIZE);
    },
  ),
};
