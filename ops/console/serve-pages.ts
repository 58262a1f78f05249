import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { FastifyInstance } from "fastify";

/** The same folder from this file's source and from its build. */
const BUILT = new URL(import.meta.url.endsWith(".ts") ? "../../dist/ops/console/public/" : "public/", import.meta.url);
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** Each built file has a route of its own, so no path ever comes from a request. */
export function servePages(app: FastifyInstance): void {
  for (const name of existsSync(BUILT) ? readdirSync(BUILT) : []) {
    const isPage = name === "index.html";
    app.get(isPage ? "/" : `/${name}`, async (_, reply) => {
      // Every other name holds a hash of its content.
      if (!isPage) reply.header("cache-control", "private, max-age=31536000, immutable");
      return reply.type(`${TYPES[extname(name)]}; charset=utf-8`).send(await readFile(new URL(name, BUILT)));
    });
  }
}
