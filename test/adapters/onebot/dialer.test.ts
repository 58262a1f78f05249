import { describe, expect, it } from "vitest";
import { SECOND } from "../../../src/base/clock.js";
import { freePort } from "../../simulators/napcat.js";
import { bubble, eventually, FRIEND, World } from "./world.js";

/** The socket's end is not observable from outside, so the clock moves in small steps until the next dial. */
async function untilOpened(world, count) {
  const began = world.clock.now();
  await eventually(async () => {
    await world.clock.advance(100);
    expect(world.qq.wire.opened).toBe(count);
  });
  return world.clock.now() - began;
}

describe("a dialling connector", () => {
  it.each(["napcat", "llonebot", "lagrange"])("talks to %s", async (dialect) => {
    const world = new World({ dialect });
    await world.start({ url: await world.qq.listen() });
    await world.becomes("online");
    world.qq.private(81001, "听得到吗");
    await eventually(() => expect(world.events.texts()).toEqual(["听得到吗"]));
    expect(await world.connector.send(bubble(FRIEND, "听得到"))).toMatchObject({ kind: "sent" });
  });

  it("keeps trying until the implementation is up, and again after a drop", async () => {
    const world = new World();
    const port = await freePort();
    await world.start({ url: `ws://127.0.0.1:${port}/?access_token=secret` });
    await eventually(() =>
      expect(world.events.status.problem.en).toBe(`Cannot connect to 127.0.0.1:${port} (ECONNREFUSED).`),
    );
    await world.qq.listen(port);
    await untilOpened(world, 1);
    await world.becomes("online");
    world.qq.hangUp();
    await world.becomes("connecting");
    await untilOpened(world, 2);
    await world.becomes("online");
    expect(JSON.stringify([world.logs, world.events.reports])).not.toContain("secret");
  });

  it.each(["napcat", "llonebot", "lagrange"])("recognises how %s refuses a token", async (dialect) => {
    const world = new World({ dialect, token: "another" });
    await world.start({ url: await world.qq.listen() });
    await eventually(() => expect(world.events.status.problem.en).toContain("different tokens"));
    expect(world.events.reports.map(({ state }) => state)).not.toContain("online");
  });

  it("backs off from a socket that opens and is then refused", async () => {
    const world = new World({ token: "another" });
    await world.start({ url: await world.qq.listen() });
    await eventually(() => expect(world.qq.wire.opened).toBe(1));
    expect(await untilOpened(world, 4)).toBeGreaterThanOrEqual((1 + 2 + 4) * SECOND);
  });

  it("recognises the silence of a wrong path", async () => {
    const world = new World({ dialect: "llonebot" });
    await world.start({ url: `${await world.qq.listen()}onebot` });
    await eventually(async () => {
      await world.clock.advance(SECOND);
      expect(world.events.status.fix.en).toContain("path");
    });
  });

  it("refuses a URL that carries only one direction", async () => {
    await expect(new World().start({ url: "ws://127.0.0.1:3001/api" })).rejects.toThrow("Remove that ending");
  });

  it("refuses another account", async () => {
    const world = new World();
    await world.start({ url: await world.qq.listen(), account: "70002" });
    await eventually(() => expect(world.events.status.problem.en).toContain("belongs to 70002"));
    expect(world.events.bound).toBeNull();
  });

  it("can be started again after a stop", async () => {
    const world = new World();
    await world.start({ url: await world.qq.listen() });
    await world.becomes("online");
    await world.connector.stop();
    await eventually(() => expect(world.qq.wire.isOpen).toBe(false));
    await world.connector.start(world.events);
    await world.becomes("online");
    expect(world.qq.wire.opened).toBe(2);
  });
});
