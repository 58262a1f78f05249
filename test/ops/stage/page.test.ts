import { describe, expect, it } from "vitest";
import { say } from "../../simulators/model.js";
import { lacksChromium, openTab } from "../../support/console.js";
import { openedStage, paid, SOON } from "./rig.js";

const PIXEL = Buffer.from("R0lGODlhAQABAAAAACH5BAEAAAAALAAAAAABAAEAAAIBAAA=", "base64");

async function visit(options) {
  const rig = await openedStage(options);
  const tab = await openTab({ viewport: { width: 320, height: 240 } });
  const fetched = [];
  tab.on("request", (request) => fetched.push(request.url()));
  await tab.goto(rig.url);
  await tab.waitForSelector("#figure > *");
  const subtitle = () => expect.poll(() => tab.textContent("#subtitle"), SOON);
  return { ...rig, tab, fetched, subtitle };
}

describe.skipIf(lacksChromium)("the stage in Chromium", () => {
  it("moves the mouth with the audio, shows markup as text and nothing private, and replays nothing", async () => {
    const { world, tab, fetched, answer, subtitle } = await visit({ speech: {} });
    await tab.mouse.click(1, 1); // lets it sound, as OBS does unasked
    const frames = await tab.evaluateHandle(() => {
      const seen = { mouths: [], texts: new Set() };
      new MutationObserver(() => {
        const mouth = document.querySelector(".mouth").checkVisibility() ? "open" : "shut";
        if (document.body.dataset.state === "speaking" && seen.mouths.at(-1) !== mouth) seen.mouths.push(mouth);
        seen.texts.add(document.body.textContent.trim());
      }).observe(document.body, { attributes: true });
      return seen;
    });
    const markup = "<b>你好</b><img src=x>";
    world.model.next(say("悄悄话"));
    await world.private(20001, "秘密");
    await answer([markup]);
    await tab.waitForFunction((seen) => seen.texts.size > 1 && document.body.dataset.state === "idle", frames);

    // One opening for the one tone. A mimed line would flap several times.
    expect(await frames.evaluate(({ mouths }) => mouths)).toEqual(["shut", "open", "shut"]);
    expect(await frames.evaluate(({ texts }) => [...texts].sort())).toEqual(["", markup]);
    expect(await tab.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgba(0, 0, 0, 0)");
    expect(fetched.join()).not.toContain("live2d");

    await answer(["重载之前".repeat(30)]);
    await subtitle().toContain("重载之前");
    await tab.reload();
    await tab.waitForSelector("#figure > *");
    expect(await tab.textContent("#subtitle")).toBe("");
  });

  it("uses the operator's pictures, and lets a paid answer interrupt", async () => {
    const emotions = { happy: { image: "happy.gif", open: "open.gif" }, smug: { fallback: "happy" } };
    const { tab, answer, subtitle } = await visit({
      stage: { avatars: { default: { states: { idle: { image: "idle.gif" } }, emotions } } },
      files: { "idle.gif": PIXEL, "happy.gif": PIXEL, "open.gif": PIXEL },
    });
    const shows = (file) =>
      tab.waitForFunction((end) => document.querySelector("img:not([hidden])").src.endsWith(end), file);
    await shows("file-0.gif");
    await answer([{ text: "很长的一句话".repeat(30), emotion: "smug" }, "排在后面"]);
    await shows("file-2.gif");
    await shows("file-1.gif");
    await answer([{ text: "谢谢老板", gesture: "bounce" }], paid("加油"));
    await tab.waitForFunction(() => document.getAnimations().length > 0);
    await subtitle().toBe("谢谢老板");
  });

  it("fetches the renderer for a model, and says so and carries on if the Core does not work", async () => {
    const model = JSON.stringify({ FileReferences: { Moc: "a.moc3", Textures: ["a.png"] } });
    const { tab, fetched, answer, subtitle } = await visit({
      stage: { core: "core.js", avatars: { default: { model: "a.model3.json" } } },
      files: { "core.js": "var Live2DCubismCore = {};", "a.model3.json": model, "a.moc3": "", "a.png": "" },
    });
    await expect.poll(() => tab.textContent("#problem"), SOON).toContain("Live2D could not be loaded");
    expect(fetched.join()).toContain("live2d");
    await answer(["照常"]);
    await subtitle().toBe("照常");
    expect(await tab.isVisible(".face")).toBe(true);
  });
});
