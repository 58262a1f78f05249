import type { FastifyInstance } from "fastify";
import { t } from "../../src/base/index.js";
import { connectorQueue } from "../../src/store/index.js";
import type { BullMqQueue } from "../../workers/bullmq-queue.js";
import type { Context } from "./context.js";

/** Looser than the console's own in two things that the board needs: a `<base>`, and inline styles. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'";
/** Its page asks for fonts from elsewhere. */
const FOREIGN_LINKS = /<link [^>]*href="https?:[^>]*>/g;

/** Bull Board, read-only: the store says what is owed, so there is nothing to retry or remove in Redis. */
export async function serveQueueBoard(app: FastifyInstance, { home: { config }, queue, page }: Context): Promise<void> {
  if (!config.redisUrl) {
    app.get("/queues", (_, reply) => reply.redirect("/#/queues"));
    return;
  }
  const { createBullBoard } = await import("@bull-board/api");
  const { BullMQAdapter } = await import("@bull-board/api/bullMQAdapter");
  const { FastifyAdapter } = await import("@bull-board/fastify");
  const outboxes = [...config.connectors, page].map(({ id }) => connectorQueue("outbox", id));
  const serverAdapter = new FastifyAdapter();
  const uiConfig = { boardTitle: "persona-bridge", hideDocsLink: true };
  const board = createBullBoard({ queues: [], serverAdapter, options: { uiConfig } });

  await app.register(async (scope) => {
    scope.addHook("onRequest", async ({ method, headers }, reply) => {
      if (method !== "GET" && method !== "HEAD")
        return reply.code(405).send({ error: t("这个面板是只读的。", "The board is read-only.") });
      const queues = (queue as BullMqQueue).inspect(["decide", "consolidate", ...outboxes]);
      if (!queues && headers.accept?.includes("text/html")) return reply.redirect("/#/queues");
      if (!queues)
        return reply.code(503).send({
          error: t("Redis 连不上。“队列”页不需要它也能用。", "Redis is down. The Queues page works without it."),
        });
      board.replaceQueues(queues.map((each) => new BullMQAdapter(each, { readOnlyMode: true })));
      reply.header("content-security-policy", POLICY);
    });
    scope.addHook("onSend", async (_, reply, body) =>
      typeof body === "string" && String(reply.getHeader("content-type")).startsWith("text/html")
        ? body.replace(FOREIGN_LINKS, "")
        : body,
    );
    await scope.register(serverAdapter.registerPlugin(), { prefix: "/queues" });
  });
}
