import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it, vi } from "vitest";

// The renderer's own motion manager runs here. Only drawing needs the real Core.
const Live2DCubismCore = {
  Logging: { csmSetLogFunction() {}, csmGetLogFunction() {} },
  Version: { csmGetVersion: () => 0 },
  Memory: { initializeAmountOfMemory() {} },
};
vi.stubGlobal("navigator", { userAgent: "" });
vi.stubGlobal("Live2DCubismCore", Live2DCubismCore);
vi.stubGlobal("window", { Live2DCubismCore });
const { CubismMotionManager, cubismReady, MotionPriority } = await import("untitled-pixi-live2d-engine/cubism");
const { directMotions } = await import("../../../ops/stage/web/motions.js");
await cubismReady();

/** Two seconds long, and marked to loop, as Live2D's own samples are. */
const LOOPING = new TextEncoder().encode(
  JSON.stringify({ Meta: { Duration: 2, Fps: 30, Loop: true, CurveCount: 0 }, Curves: [] }),
).buffer;

function figure() {
  const motions = { Idle: [{ File: "a" }, { File: "b" }], Talk: [{ File: "c" }], Wave: [{ File: "d" }] };
  const settings = { motions, getEyeBlinkParameters: () => [], getLipSyncParameters: () => [] };
  const manager = Object(new CubismMotionManager(Object({ settings, options: { motionPreload: "NONE" } })));
  manager._loadMotion = async (group, index) => manager.createMotion(LOOPING, group, motions[group][index]);
  const started = [];
  manager.on("motionStart", (group, index) => started.push(motions[group][index].File));
  const playFrom = directMotions(manager);
  let now = 0;
  /** Returns the motions that began meanwhile. */
  async function pose(group, seconds) {
    for (let frame = 0; frame < seconds * 10; frame++) {
      playFrom(group);
      now += 0.1;
      manager.update({}, now);
      await nextTurn();
    }
    return started.splice(0);
  }
  return { manager, pose };
}

it("starts a state's motion at once, repeats it, and leaves it with the state", async () => {
  const { pose } = figure();
  await pose(undefined, 0.5);
  expect(await pose("Talk", 0.3)).toEqual(["c"]);
  expect(await pose("Talk", 3)).toEqual(["c"]);
  expect(await pose(undefined, 0.3)).toEqual([expect.stringMatching(/[ab]/)]);
});

it("goes through the motions of a group, though their files loop", async () => {
  expect(new Set(await figure().pose(undefined, 100))).toEqual(new Set(["a", "b"]));
});

it("lets a gesture finish across a change of state", async () => {
  const { manager, pose } = figure();
  await pose(undefined, 0.5);
  void manager.startMotion("Wave", 0, MotionPriority.FORCE, { loop: false });
  expect(await pose("Talk", 1.5)).toEqual(["d"]);
  expect(await pose("Talk", 1.5)).toEqual(["c"]);
});
