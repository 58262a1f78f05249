import type { FastifyInstance } from "fastify";
import type { Context } from "./context.js";

export function serveMetrics(_app: FastifyInstance, _context: Context): void {}
