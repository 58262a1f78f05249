import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { freePort } from "../simulators/napcat.js";
import { scratchFolder } from "./folder.js";

export const hasRedis = !spawnSync("redis-server", ["--version"]).error;

/** Starts a Redis of the test's own, which saves nothing. Without one on the machine the test is skipped, except in CI. */
export async function startRedis({ skip }, ...flags: string[]) {
  if (!hasRedis && process.env.CI) throw new Error("redis-server is not on the PATH, and CI may not skip a test");
  skip(!hasRedis, "redis-server is not on the PATH");
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--dir", scratchFolder(), ...flags];
  let server: ReturnType<typeof spawn>;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "ignore"] });
      await new Promise((ready) =>
        server.stdout.on("data", (data) => String(data).includes("Ready to accept") && ready(true)),
      );
    },
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
  };
  await redis.start();
  onTestFinished(redis.stop);
  return redis;
}
