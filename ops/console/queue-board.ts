import type { FastifyInstance } from "fastify";
import type { Context } from "./context.js";

export async function serveQueueBoard(_app: FastifyInstance, _context: Context): Promise<void> {}
