import { describe, expect, it } from "vitest";
import { SECOND } from "../../../src/base/clock.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

async function start() {
  const world = await startWorld();
  const entry = { text: "在学琴", importance: 3, keywords: ["乐器"], about: ["qq:20001"] };
  await world.learn(world.group(500, 20001, "小满 我在学琴", { name: "阿岚" }), entry);
  await world.learn(world.group(501, 20002, "小满 我住在杭州", { name: "老周" }), "住在杭州");
  await world.pass(SECOND);
  return consoleOf(world);
}

it("finds a group by a member's name or number", async () => {
  const { read } = await start();
  for (const q of ["阿岚", "20001"])
    expect((await read("conversations/list", { q })).rows.map(({ id }) => id)).toEqual(["qq:group:500"]);
});

it("finds a record by its id, and shows whom it concerns", async () => {
  const { read } = await start();
  for (const q of ["r2", "R2", "2"])
    expect((await read("memory/find", { q })).records).toMatchObject([{ text: "住在杭州" }]);
  expect((await read("memory/find", { q: "r2", conversation: "qq:group:500" })).records).toEqual([]);
  expect((await read("memory/show", { record: 1 })).record.members).toEqual([{ id: "qq:20001", name: "阿岚" }]);
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("keeps a search through Back, and offers no link to oneself", async () => {
    const tab = await (await start()).visit("people");
    await tab.getByRole("searchbox").fill("阿岚");
    await tab.getByText("老周").waitFor({ state: "hidden" });
    await tab.waitForURL(/q=/);
    await tab.getByText("阿岚").click();
    await tab.getByRole("button", { name: "Link another…" }).click();
    await tab.getByRole("dialog").getByText("老周").waitFor();
    expect(await tab.getByRole("dialog").getByText("阿岚").count()).toBe(0);
    await tab.goBack();
    await tab.getByPlaceholder("Search names and accounts").waitFor();
    expect(await tab.getByRole("searchbox").inputValue()).toBe("阿岚");
  });

  it("searches the graph, follows a source to its message, and comes back to the same node and view", async () => {
    const tab = await (await start()).visit("graph", { viewport: { width: 900, height: 700 } });
    await tab.locator('.graph-stage[aria-busy="false"]').waitFor();
    await tab.getByRole("searchbox").fill("m1");
    await tab.locator(".graph-found").getByRole("button").click();
    const tag = tab.locator(".graph-stage").getByRole("button", { name: "阿岚" });
    const placeOfTag = () => tag.evaluate(({ style }) => style.cssText.match(/-?[\d.]+(?=px)/g).map(Math.round));
    const unturned = await placeOfTag();
    await tab.locator(".graph-stage canvas").dispatchEvent("wheel", { deltaY: 600 });
    await expect.poll(placeOfTag).not.toEqual(unturned);
    const turned = await placeOfTag();
    await tab.getByRole("link", { name: "In the transcript" }).click();
    await tab.waitForURL(/conversations\?id=qq%3Agroup%3A500&message=1$/);
    await tab.locator(".talk").waitFor();
    await tab.goBack();
    await tab.locator(".graph-detail").getByText("小满 我在学琴").waitFor();
    expect(await tab.getByRole("searchbox").inputValue()).toBe("m1");
    await tab.locator('.graph-stage[aria-busy="false"]').waitFor();
    // A slow machine ends the layout early, so the node may not be quite where it was.
    const [x, y] = await placeOfTag();
    const distanceTo = (place) => Math.hypot(x - place[0], y - place[1]);
    expect(distanceTo(turned)).toBeLessThan(distanceTo(unturned));
  });
});
