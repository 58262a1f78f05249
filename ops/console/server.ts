import { hash, timingSafeEqual } from "node:crypto";
import { fastify } from "fastify";
import { z } from "zod";
import type { Config } from "../../config/load.js";
import { recallIn } from "../../src/memory/lookup.js";
import type { Model } from "../../src/model/port.js";
import type { Persona } from "../../src/persona.js";
import { Refusal } from "../../src/refusal.js";

export interface ConsoleServer {
  close(): Promise<void>;
}

const searchSchema = z.object({
  conversation: z.string(),
  q: z.string().max(4000),
  limit: z.coerce.number().int().min(1).max(100).default(10),
});

function isBearer(header: string | undefined, token: string | undefined): boolean {
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  return (
    token !== undefined &&
    timingSafeEqual(digest(header?.replace(/^bearer +/i, "Bearer ") ?? ""), digest(`Bearer ${token}`))
  );
}

export async function serveConsole(
  { listen, token }: Config["console"],
  persona: Persona,
  model: Model,
): Promise<ConsoleServer> {
  const app = fastify({ forceCloseConnections: true });
  app.addHook("onRequest", async (request, reply) => {
    if (request.routeOptions.url === "/healthz" || isBearer(request.headers.authorization, token)) return;
    await reply.code(401).send({ error: "Send console.token as a bearer token." });
  });

  // Open to anyone, so it says only whether messages can be stored.
  app.get("/healthz", (_, reply) =>
    persona.fault === null ? reply.send({ status: "ok" }) : reply.code(503).send({ status: "store_unavailable" }),
  );

  app.get("/api/memory/search", async (request, reply) => {
    const { data, error } = searchSchema.safeParse(request.query);
    if (!data) return reply.code(400).send({ error: z.prettifyError(error) });
    return {
      hits: (await recallIn(persona, model.embedder?.(), data.conversation, { text: data.q, limit: data.limit })) ?? [],
    };
  });

  try {
    await app.listen({ ...listen }); // it changes the object that it is given
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Refusal(
      `The console cannot listen on ${listen.host}:${listen.port} (${code}). Stop what uses that port, or change console.listen.`,
    );
  }
  return app;
}
