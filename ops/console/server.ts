import { fastify } from "fastify";
import type { Address } from "../../config/values.js";
import { Refusal } from "../../src/refusal.js";

export interface ConsoleServer {
  close(): Promise<void>;
}

/** `/healthz` is open to anyone, so it says only whether messages can be stored. */
export async function serveConsole({ host, port }: Address, isHealthy: () => boolean): Promise<ConsoleServer> {
  const app = fastify({ forceCloseConnections: true });
  app.get("/healthz", (_, reply) =>
    isHealthy() ? reply.send({ status: "ok" }) : reply.code(503).send({ status: "store_unavailable" }),
  );
  try {
    await app.listen({ host, port });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Refusal(
      `The console cannot listen on ${host}:${port} (${code}). Stop what uses that port, or change console.listen.`,
    );
  }
  return app;
}
