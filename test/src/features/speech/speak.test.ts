import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { later } from "../../../support/stand-ins.js";
import { AUDIO, ownIn, speakingWorld, spoken, statesIn } from "./rig.js";

const voice = (text, more = {}) => ({ text, voice: true, ...more });
const failure = (kind) => ({
  status: 500,
  failure: { kind, problem: verbatim("It broke."), fix: verbatim("Mend it.") },
});

describe("a voice bubble", () => {
  it("is spoken with its emotion, recorded as a call, and joins the history with its words", async () => {
    const world = await speakingWorld();
    await world.answer(voice("晚安", { emotion: "Happy" }), "明天见");
    expect(world.model.last.prompt).toMatch(/"voice": true[\s\S]*happy/);
    expect(world.sent()).toEqual(["voice 晚安", "明天见"]);
    expect(world.synthesise.mock.calls).toMatchObject([["晚安", "happy", {}]]);
    expect((await world.rows("calls")).at(-1)).toMatchObject({ purpose: "speech", outcome: "answered", cost: 2 });
    expect([(await ownIn(world))[0], await world.rows("recordings")]).toEqual([spoken("晚安"), []]);
  });

  it.each([{ takes: [] }, { speech: { enabled: false } }])("is neither offered nor made with %j", async (options) => {
    const world = await speakingWorld(options);
    await world.answer(voice("晚安"));
    expect(world.model.last.prompt).not.toContain('"voice"');
    expect([world.sent(), world.synthesise.mock.calls]).toEqual([["晚安"], []]);
  });

  it("keeps to the policy's length and interval", async () => {
    const world = await speakingWorld({ speech: { maxCharacters: 3 } });
    await world.answer(voice("一二三四"), voice("……"), voice("一二三"), voice("二"));
    await world.skip(MINUTE);
    await world.answer(voice("三"));
    expect(world.sent()).toEqual(["一二三四", "……", "voice 一二三", "二", "voice 三"]);
  });

  it("goes as text when synthesis fails, and the operator is told why", async () => {
    const world = await speakingWorld();
    world.synthesise.mockResolvedValue(failure("broken"));
    await world.answer(voice("晚安"));
    expect([world.sent(), await ownIn(world)]).toEqual([["晚安"], [[{ kind: "text", text: "晚安" }]]]);
    expect([world.synthesise.mock.calls.length, await world.alerts()]).toEqual([1, ["speech:soft"]]);
  });

  it("makes no call over a cap, or to an engine that has locked it out", async () => {
    const world = await speakingWorld({ settings: { budget: { costPerDay: 5 } } });
    world.synthesise.mockResolvedValue(failure("locked_out"));
    await world.answer(voice("一二三四五六"), voice("一"), voice("二"));
    expect(world.sent()).toEqual(["一二三四五六", "一", "二"]);
    expect(world.synthesise.mock.calls.map(([text]) => text)).toEqual(["一"]);
  });

  it("is paid for once across a retry and a restart", async () => {
    const world = await speakingWorld();
    world.qq.fate = () => (world.qq.attempts.length === 1 ? { kind: "not_sent", reason: verbatim("busy") } : undefined);
    await world.answer(voice("晚安"));
    await world.restart();
    await world.pass(2 * SECOND);
    expect(world.qq.attempts.map(({ media }) => media.bytes)).toEqual([AUDIO.bytes, AUDIO.bytes]);
    expect([world.synthesise.mock.calls.length, await statesIn(world)]).toEqual([1, ["delivered"]]);
  });

  it("goes as text after a crash during synthesis", async () => {
    const world = await speakingWorld();
    world.synthesise.mockReturnValue(later());
    await world.answer(voice("晚安"));
    expect(await statesIn(world)).toEqual(["pending"]);
    await world.restart();
    expect([world.sent(), world.synthesise.mock.calls.length]).toEqual([["晚安"], 1]);
  });

  it("is dropped, audio and all, if what it answers is withdrawn during synthesis", async () => {
    const world = await speakingWorld();
    const synthesis = later();
    world.synthesise.mockReturnValue(synthesis);
    await world.recall(await world.answer(voice("晚安")));
    synthesis.give({ status: 200, audio: AUDIO });
    await world.pass(SECOND);
    expect([world.sent(), await world.rows("recordings")]).toEqual([[], []]);
  });

  it("goes as text if the platform refuses it, but not if it may have arrived", async () => {
    const world = await speakingWorld();
    const fates = ["refused", undefined, "unknown"];
    world.qq.fate = () => {
      const kind = fates.shift() as "refused" | "unknown";
      return kind && { kind, reason: verbatim("no") };
    };
    await world.answer(voice("一"), voice("二"));
    await world.restart();
    expect([world.sent(), await world.rows("recordings")]).toEqual([["voice 一", "一", "voice 二"], []]);
  });
});
