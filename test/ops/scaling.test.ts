import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { say } from "../simulators/model.js";
import { prepareBridge, until } from "../support/bridge.js";
import { lacksPostgres, scratchDatabase, startPostgres } from "../support/postgres.js";
import { startRedis } from "../support/redis.js";

describe.skipIf(lacksPostgres)("on PostgreSQL", () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.remove());

  it("a connector and a worker lose and repeat nothing when the server crashes under load, and stop without it", async (context) => {
    const [redis, databaseUrl] = [await startRedis(context), await scratchDatabase(postgres.url)];
    const bridge = await prepareBridge({ databaseUrl, redisUrl: redis.url });
    bridge.model.script = ({ prompt }) => say(`答${[...prompt.matchAll(/→.*?(问\d+)/g)].map(([, words]) => words)}`);
    bridge.spawn("start", "--role", "worker").stdout.resume();
    await bridge.start("--role", "connector");
    const asked = [];
    const ask = (count) => {
      for (let n = 0; n < count; n++)
        bridge.qq.private(81_000 + (asked.length % 20), `问${asked.push(`问${asked.length + 1}`)}`);
    };
    const answered = () => bridge.qq.sends.flatMap(({ text }) => text.slice(1).split(","));
    ask(40);
    await until(() => answered().length > 0);
    ask(20);
    await postgres.stop();
    ask(20);
    await postgres.start();
    ask(20);
    await until(() => answered().length >= asked.length);
    await until(async () => (await bridge.status()).outbox.submitted === 0);
    expect(answered().sort()).toEqual(asked.sort());
    expect(await bridge.status()).toMatchObject({
      messages: { accepted: 100, pending: 0 },
      outbox: { pending: 0, unknown: 0 },
    });

    bridge.output = "";
    await postgres.stop();
    await bridge.stop("SIGTERM").finally(postgres.start);
    // A process that is ended at its time limit is still waiting, and has not yet said this.
    expect(bridge.output).toContain("PostgreSQL cannot be used");
  });

  it("a home moves in whole, and is backed up and restored there", async () => {
    const bridge = await prepareBridge();
    await bridge.start();
    for (const [user, words] of [
      [1, "我养了一只橘猫"],
      [2, "我在学拉花"],
    ] as const)
      bridge.qq.private(81_000 + user, words);
    await until(() => bridge.qq.sends.length === 2);
    await bridge.stop("SIGTERM");
    const { messages, outbox } = await bridge.status();
    const finds = (user, word) => bridge.run(`memory search ${word} --conversation qq:private:8100${user}`);

    bridge.configure({ databaseUrl: await scratchDatabase(postgres.url) });
    expect((await bridge.run("status")).stderr).toContain('Run "move"');
    expect((await bridge.run("move")).stdout).toMatch(/Moved \d+ rows/);
    expect(existsSync(join(bridge.home, "persona.db"))).toBe(false);
    expect(await bridge.status()).toMatchObject({ messages, outbox });

    for (const command of ["backup copy.db", "forget --person qq:81002 --yes", "restore copy.db --yes"])
      expect(await bridge.run(command)).toMatchObject({ code: 0, stderr: "" });
    expect([await finds(1, "猫"), await finds(2, "拉花")]).toMatchObject([
      { stdout: expect.stringContaining("橘猫") },
      { stdout: "", stderr: expect.stringContaining("no such conversation") },
    ]);
    await bridge.start();
    bridge.qq.private(81_001, "还在吗");
    await until(() => bridge.qq.sends.length === 3);
    expect((await bridge.run("restore copy.db --yes")).stderr).toContain("Stop it first");
  });
});

it("a role needs Redis", async () => {
  expect((await (await prepareBridge()).run("start --role worker")).stderr).toContain("--role needs redisUrl");
});
