import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { FastifyInstance } from "fastify";
import { built } from "../home/built.js";

const BUILT = built("ops/console/public");
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".md": "text/plain",
  ".svg": "image/svg+xml",
};

/** Each built file has a route of its own, so no path ever comes from a request. */
export function servePages(app: FastifyInstance): void {
  for (const name of existsSync(BUILT) ? readdirSync(BUILT) : []) {
    const isPage = name === "index.html";
    app.get(isPage ? "/" : `/${name}`, async (_, reply) => {
      // Every other name holds a hash of its content.
      if (!isPage) reply.header("cache-control", "private, max-age=31536000, immutable");
      return reply.type(`${TYPES[extname(name)]}; charset=utf-8`).send(await readFile(join(BUILT, name)));
    });
  }
}
