import { describe, expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { connected, eventually, World } from "./world.js";

describe.each(["napcat", "llonebot"])("invitations on %s", (dialect) => {
  it("are found on connecting, unless they are answered or old", async () => {
    const world = await new World({ dialect }).start();
    world.qq.invite(9100, 81001);
    world.clock.jump(8 * DAY);
    world.qq.invite(9200, 81002, true);
    const id = String(world.qq.invite(9300, 81003).id);
    await world.connect();
    await eventually(() =>
      expect(world.events.requests).toEqual([
        { kind: "group", peer: "9300", speaker: "qq:81003", comment: "", key: id, handle: id },
      ]),
    );
  });

  it("have the same key live and in the list", async () => {
    const world = await connected({ dialect });
    const id = String(world.qq.invite(9100, 81001).id);
    await world.settled();
    world.qq.hangUp();
    await eventually(() => expect(world.events.requests.map(({ key }) => key)).toEqual([id, id]));
  });

  it("are refused for good once QQ has forgotten them", async () => {
    const { qq, connector } = await connected({ dialect });
    qq.forgetRequests();
    expect(await connector.account.answer({ kind: "group", handle: "1" }, true, null)).toMatchObject({
      kind: "refused",
    });
  });
});
