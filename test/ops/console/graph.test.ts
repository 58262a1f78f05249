import { describe, expect, it } from "vitest";
import { HOUR } from "../../../src/base/clock.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

it("has an edge for each stored relation, and no other", async () => {
  const world = await startWorld();
  const { read, act } = await consoleOf(world);
  await world.learn(world.private(1, "我住在杭州"), { text: "住在杭州", sourceIds: ["m1"] });
  await world.learn(world.private(2, "我也住在杭州"), { text: "住在杭州", sourceIds: ["m3"] });
  const edges = async (focus = {}) => {
    const { nodes, edges } = await read("graph/read", focus);
    return edges.map(({ from, kind, to }) => `${nodes[from].key} ${kind} ${nodes[to].key}`).sort();
  };
  const first = ["m1 said_by qq:1", "r1 about qq:1", "r1 cites m1", "r1 learned_in qq:private:1"];
  const second = ["m3 said_by qq:2", "r2 about qq:2", "r2 cites m3", "r2 learned_in qq:private:2"];
  expect(await edges()).toEqual([...first, ...second].sort());
  expect([await edges({ speaker: "qq:1" }), await edges({ conversation: "qq:private:2" })]).toEqual([first, second]);

  await act("people/link", { speaker: "qq:1", other: "qq:2" });
  await act("memory/edit", { record: 1, text: "住在南京" });
  expect(await edges({ speaker: "qq:2" })).toEqual(
    expect.arrayContaining(["qq:1 linked qq:2", "r1 superseded_by r3", "r3 cites m1"]),
  );
  expect((await read("graph/source", { message: 1 })).said.text).toBe("我住在杭州");
});

it("keeps the newest records within 2,000 nodes, and says what it cut", async () => {
  const world = await startWorld();
  const { read } = await consoleOf(world);
  const numbers = (length) => Array.from({ length }, (_, n) => n + 1);
  await world.store.write(async (db) => {
    const record = {
      conversation: "self",
      document: "memory",
      state: "active",
      authored: 0,
      promoted: 0,
      createdAt: 1,
    };
    await db
      .insertInto("records")
      .values(numbers(600).map((n) => ({ ...record, text: `念头${n}` })))
      .execute();
    const sources = numbers(600).flatMap((record) =>
      numbers(4).map((n) => ({ record, message: 4 * record + n, speaker: "qq:1" })),
    );
    await db.insertInto("recordSources").values(sources).execute();
  });
  const { nodes, cut } = await read("graph/read");
  expect([cut, nodes[0].label]).toEqual([{ records: true, sources: true }, "念头600"]);
  const sources = nodes.filter(({ kind }) => kind === "source").map(({ key }) => key);
  expect(sources.slice(0, 4)).toEqual(["m2404", "m2403", "m2402", "m2400"]);
  expect(nodes.length).toSatisfy((count) => count > 1990 && count <= 2000);
});

/** Runs in the page: wakes the scene, and counts what one frame draws. */
async function countDraws() {
  const canvas = document.querySelector("canvas");
  const gl = canvas.getContext("webgl2");
  const frame = () => new Promise(requestAnimationFrame);
  canvas.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
  await frame();
  const drawn = { calls: 0, nodes: 0, edges: 0 };
  for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"])
    gl[name] = (...args) => {
      drawn.calls++;
      if (name === "drawElementsInstanced") drawn.nodes += args[4];
      if (args[0] === gl.LINES) drawn.edges += args[2] / 2;
      WebGL2RenderingContext.prototype[name].apply(gl, args);
    };
  await frame();
  return drawn;
}

describe.skipIf(lacksChromium)("in a browser", () => {
  it("draws, shows markup in a name as text, and goes back in time", async () => {
    const name = '<img src="data:,"><b>岚</b>';
    const world = await startWorld();
    await world.learn(world.group(500, 2, "小满 我在学琴"), "在学琴");
    await world.skip(HOUR);
    await world.learn(world.group(501, 1, "小满 我住在杭州", { name }), "住在杭州");
    const { visit } = await consoleOf(world);
    const tab = await visit("graph", { viewport: { width: 900, height: 700 } });
    const stage = tab.locator('.graph-stage[aria-busy="false"]');
    const tag = stage.getByRole("button", { name });

    // A tag stands just above its node, and the tooltip comes only from a node that is really there.
    const { x, y, width, height } = await tag.boundingBox();
    await tab.mouse.move(x + width / 2, y + height + 10);
    await stage.locator(".float-tooltip-kap").getByText(name, { exact: true }).waitFor();
    await tab.mouse.click(x + width / 2, y + height + 10);
    await tab.getByRole("heading", { name }).waitFor();
    expect(await tab.locator("main img, main b").count()).toBe(0);

    const drawsPerFrame = () => tab.evaluate(countDraws);
    const all = await drawsPerFrame();
    await tab.getByLabel("As of").fill("250");
    await tag.waitFor({ state: "hidden" });
    // A conversation, a record, its two sources and a person came later. The persona, who answered both, stays.
    const earlier = await drawsPerFrame();
    expect([all.nodes, earlier.nodes]).toEqual([11, 6]);
    expect(earlier.edges).toBeLessThan(all.edges);
    // One for the nodes and one for the edges, however many there are.
    expect([all.calls, earlier.calls]).toEqual([2, 2]);
  });
});
