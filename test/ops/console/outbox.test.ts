import { describe, expect, it } from "vitest";
import { FOREVER, MINUTE } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { takeConnector } from "../../../src/chat/connectors.js";
import { BUBBLE_STATES } from "../../../src/ports/connector.js";
import { say } from "../../simulators/model.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

/** A world whose first bubble is in doubt. */
async function start(text = "晚安") {
  const world = await startWorld();
  world.qq.fate = () => ({ kind: "unknown", reason: verbatim("no answer in time") });
  world.model.next(say(text));
  await world.private(20001, "睡了");
  world.qq.fate = () => undefined;
  return { world, ...(await consoleOf(world)) };
}

describe("the console's outbox", () => {
  it("counts and lists each state as the store has it, with the evidence", async () => {
    const { world, read } = await start();
    for (let user = 1; user <= 31; user++) await world.private(user, "你好");
    for (const fate of [{ kind: "refused", reason: verbatim("blocked") }, later()]) {
      world.qq.fate = () => fate;
      world.model.next(say("一", "二"));
      await world.private(40001, "你好");
    }

    const counts = { pending: 1, submitted: 1, delivered: 31, unknown: 1, failed: 1, cancelled: 1 };
    expect(await read("outbox/counts")).toEqual(counts);
    const stored = (await world.rows("bubbles")).reverse();
    for (const state of [...BUBBLE_STATES, "all"]) {
      const { rows, next } = await read("outbox/list", { state });
      if (next !== null) rows.push(...(await read("outbox/list", { state, cursor: next })).rows);
      const expected = stored.filter((bubble) => state === "all" || bubble.state === state);
      expect(rows.map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
    }
    expect((await read("outbox/list", { state: "unknown" })).rows).toMatchObject([
      { text: "晚安", title: "用户20001", trail: [{ state: "submitted" }, { why: "no answer in time" }] },
    ]);
  });

  it("checks again only where the platform can be asked", async () => {
    const { world, read, act } = await start();
    await world.live(3 * MINUTE);
    world.qq.sought = [];
    const runWith = (connector) => world.engine.run((tx) => takeConnector(tx, connector, FOREVER));
    await runWith({ ...world.qq.connector(), seekProof: undefined });
    await expect(act("outbox/check", { id: 1 })).rejects.toThrow(/409 .*cannot be asked/);
    await expect(act("outbox/check", { id: 2 })).rejects.toThrow(/409 .*not in doubt/);

    await runWith(world.qq.connector());
    await world.qq.online();
    expect((await read("outbox/list")).rows).toMatchObject([{ canBeAsked: true }]);
    await act("outbox/check", { id: 1 });
    expect(world.qq.sought).toMatchObject([{ outgoing: { bubble: 1 } }]);
    expect(world.qq.texts).toEqual(["晚安"]);
  });

  it.each([
    ["delivered", "delivered"],
    ["drop", "failed"],
  ])("takes the verdict %s, and no second one", async (verdict, state) => {
    const { world, read, act } = await start();
    await act("outbox/resolve", { id: 1, verdict });
    await expect(act("outbox/resolve", { id: 1, verdict: "resend" })).rejects.toThrow(/409 .*Only an unknown/);
    expect((await read("outbox/list")).rows).toMatchObject([{ state }]);
    expect(world.qq.texts).toEqual(["晚安"]);
  });
});

describe.skipIf(lacksChromium)("the outbox in a browser", () => {
  it("leads from the overview to an unknown send, and sends it again only after a warning", async () => {
    const text = "<b>晚安</b>";
    const { world, visit } = await start(text);
    const tab = await visit("overview");
    await tab.getByRole("img", { name: "Tokens" }).waitFor();
    await tab.getByRole("link", { name: "Unknown sends 1" }).click();
    await tab.getByText(text, { exact: true }).waitFor();
    await tab.getByText("no answer in time").waitFor();

    await tab.getByRole("button", { name: "Send again" }).click();
    const warning = tab.getByRole("dialog");
    expect(await warning.textContent()).toContain("they get it twice");
    expect(world.qq.texts).toEqual([text]);
    await warning.getByRole("button", { name: "Send again" }).click();
    await tab.getByText("No send is in doubt.").waitFor();
    await world.settle();
    expect(world.qq.texts).toEqual([text, text]);
  });
});
