import { z } from "zod";
import { characterIn } from "../../../src/chat/index.js";
import { listActions } from "../../../src/reports/index.js";
import { nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";
import { conversationsApi } from "./conversations.js";
import { dayApi } from "./day.js";
import { graphApi } from "./graph.js";
import { memoryApi } from "./memory.js";
import { outboxApi } from "./outbox.js";
import { overviewApi } from "./overview.js";
import { peopleApi } from "./people.js";
import { queuesApi } from "./queues.js";
import { setupApi } from "./setup.js";

/** Every route under `/api/`. */
export const API = {
  /** What every page needs. */
  frame: read(nothing, async ({ engine, model, clock }) => {
    const { settings } = engine;
    const now = clock.now();
    const { name } = characterIn({ settings, now }, null);
    return { name, timezone: settings.persona.timezone, now, hasModel: model.route("control").length > 0 };
  }),
  actions: read(z.object({ cursor: whole.default(0) }), async ({ home }, { cursor }) =>
    pageOf(await listActions(home.store, cursor, PAGE_SIZE + 1), () => cursor + PAGE_SIZE),
  ),
  ...setupApi,
  ...overviewApi,
  ...queuesApi,
  ...outboxApi,
  ...conversationsApi,
  ...peopleApi,
  ...memoryApi,
  ...dayApi,
  ...graphApi,
};

export type Api = typeof API;
