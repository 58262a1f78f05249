import { existsSync } from "node:fs";
import { defineConfig } from "vite";

/** Native, or loaded only when configured, or reading files of their own. */
const LEFT_OUT = [
  "better-sqlite3",
  "pg",
  "bullmq",
  "ioredis",
  "@bull-board/api",
  "@bull-board/fastify",
  "prom-client",
  "pino-pretty",
];

const hasBilibili = existsSync(new URL("../../adapters/bilibili/", import.meta.url));

// The command as a few files. Node spends more time finding and linking a thousand modules than running them.
export default defineConfig({
  logLevel: "warn",
  ssr: { noExternal: true, external: LEFT_OUT },
  build: {
    ssr: "main.ts",
    target: "node20",
    outDir: "../../dist/bin",
    emptyOutDir: true,
    assetsDir: "",
    license: { fileName: "LICENSES.md" },
    rolldownOptions: { external: hasBilibili ? [] : [/adapters\/bilibili\//] },
  },
});
