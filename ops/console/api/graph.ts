import { z } from "zod";
import { speakerSchema } from "../../../src/ports/index.js";
import { MAX_NODES, MAX_SOURCES, readGraph, saidIn } from "../../../src/reports/index.js";
import { read, whole } from "../route.js";
import { conversation } from "./memory.js";

export const graphApi = {
  "graph/read": read(
    z.object({ speaker: speakerSchema.optional(), conversation: conversation.optional() }),
    async ({ home, clock }, focus) => ({
      ...(await readGraph(home.store, focus)),
      limits: { nodes: MAX_NODES, sources: MAX_SOURCES },
      readAt: clock.now(),
    }),
  ),
  "graph/source": read(z.object({ message: whole }), async ({ home }, { message }) => ({
    said: await saidIn(home.store, message),
  })),
};
