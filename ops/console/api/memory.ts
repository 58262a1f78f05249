import { z } from "zod";
import { recallIn } from "../../../src/memory/lookup.js";
import { read, whole } from "../route.js";

export const memoryApi = {
  "memory/search": read(
    z.object({ conversation: z.string(), q: z.string().max(4000), limit: whole.min(1).max(100).default(10) }),
    async ({ persona }, { conversation, q, limit }) => ({
      hits: (await recallIn(persona, undefined, conversation, { text: q, limit })) ?? [],
    }),
  ),
};
