import { expect, it } from "vitest";
import { consoleOf, IN_CHINESE, lacksChromium } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

async function reminded() {
  const world = await startWorld();
  world.model.next({ say: ["好"], remind: [{ at: "+1h", text: "<b>吃药</b>", every: "day" }] });
  await world.private(1, "提醒我");
  return consoleOf(world);
}

it("lists reminders and cancels one, in either language", async () => {
  const { read, act } = await reminded();
  expect((await read("reminders/list", { conversation: "qq:group:404" })).rows).toEqual([]);
  expect((await read("reminders/list")).rows).toMatchObject([{ id: 1, speaker: "qq:1", every: "daily" }]);
  await act("reminders/cancel", { id: 1 });
  await expect(act("reminders/cancel", { id: 1 }, IN_CHINESE)).rejects.toThrow("已经发出或取消");
});

it.skipIf(lacksChromium)(
  "the page does so on a phone",
  async () => {
    const tab = await (await reminded()).visit("reminders", { viewport: { width: 360, height: 740 } });
    await tab.getByText("<b>吃药</b>").waitFor();
    expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await tab.getByRole("button", { name: "Cancel reminder" }).click();
    await tab.getByRole("dialog").getByRole("button", { name: "Cancel reminder" }).click();
    await tab.getByText("will be here").waitFor();
  },
  60_000,
);
