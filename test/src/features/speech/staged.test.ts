import { expect, it, onTestFinished } from "vitest";
import { MINUTE, SECOND } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { BUILT_IN_FACE } from "../../../../src/features/stage/avatar.js";
import { Director } from "../../../../src/features/stage/director.js";
import { AUDIO, speakingWorld } from "./rig.js";

async function start() {
  const world = await speakingWorld();
  const stage = { conversations: ["qq:group:500"], avatars: { default: BUILT_IN_FACE } };
  world.settings = { ...world.settings, stage };
  await world.engine.updateSettings(world.settings);
  const [heard, asked] = [[], []];
  const director = new Director({
    store: world.store,
    clock: world.clock,
    log: world.log,
    stage,
    settings: () => world.settings,
    viewers: { isPresent: true, tell: (event) => event.kind === "line" && heard.push(event.line.audio) },
    speak: async (utterance) => (asked.push(utterance) ? AUDIO : null),
  });
  await director.start();
  onTestFinished(() => director.stop());
  async function speak() {
    world.model.next({ say: [{ text: "起风了", voice: true }] });
    await world.group(500, 1, "说句话", { mention: true });
    await world.pass(SECOND);
    await expect.poll(() => heard).toHaveLength(1);
  }
  return { world, heard, asked, speak };
}

it("plays a voice message on the stage without a second call, and then lets its audio go", async () => {
  const { world, heard, asked, speak } = await start();
  await speak();
  expect([world.sent(), heard, asked]).toEqual([["voice 起风了"], [AUDIO.bytes.toString("base64")], []]);
  world.model.next({ say: ["嗯"] });
  await world.group(500, 1, "好听", { mention: true });
  await world.skip(MINUTE);
  expect(await world.rows("recordings")).toEqual([]);
});

it("does not ask again for speech that failed on its way to the chat", async () => {
  const { world, heard, asked, speak } = await start();
  world.synthesise.mockResolvedValue({
    status: null,
    failure: { kind: "broken", problem: verbatim("Cut off."), fix: verbatim("") },
  });
  await speak();
  expect([world.sent(), heard, asked]).toEqual([["起风了"], [null], []]);
});
