import { inflateSync } from "node:zlib";
import { GifWriter } from "omggif";
import { describe, expect, it, onTestFinished } from "vitest";
import { createTranscription, createVision } from "../../../adapters/senses/interpreters.js";
import { sensesSchema } from "../../../config/senses.js";
import { errorSaying, ModelSimulator, raw } from "../../simulators/model.js";
import { FakeClock } from "../../support/fake-clock.js";

async function start(keys = {}) {
  const model = await ModelSimulator.start();
  const endpoint = { baseUrl: model.baseUrl, name: "m", apiKey: "k", ...keys };
  const config = sensesSchema.parse({ vision: endpoint, transcription: endpoint });
  const eyes = createVision(config.vision, "zh", new FakeClock());
  const ears = createTranscription(config.transcription, new FakeClock());
  onTestFinished(async () => void (await Promise.all([eyes.close(), ears.close(), model.close()])));
  const { signal } = new AbortController();
  return {
    model,
    see: (bytes) => eyes.interpret({ bytes, type: "image/gif" }, signal),
    hear: () => ears.interpret({ bytes: Buffer.from("ID3"), type: "audio/mpeg" }, signal),
  };
}

/** Two by two: red, blue, blue and a hole, and then all blue. */
function animation() {
  const bytes = Buffer.alloc(200);
  const gif = new GifWriter(bytes, 2, 2, { palette: [0xff0000, 0x0000ff, 0, 0] });
  gif.addFrame(0, 0, 2, 2, [0, 1, 1, 2], { transparent: 2 });
  gif.addFrame(0, 0, 2, 2, [1, 1, 1, 1]);
  return bytes.subarray(0, gif.end());
}

describe("a picture", () => {
  it("that moves is sent as a PNG of its first frame, on white, within the lowest known output cap", async () => {
    const { model, see } = await start();
    model.script = ({ prompt, body }) =>
      prompt.includes("image/gif") || body.max_tokens > 1024 ? errorSaying(400, "invalid input") : "红蓝格子";
    expect(await see(animation())).toMatchObject({ text: "红蓝格子" });
    const png = Buffer.from(/data:image\/png;base64,(\S+)/.exec(model.calls[0].prompt)[1], "base64");
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([2, 2]);
    const rows = inflateSync(png.subarray(png.indexOf("IDAT") + 4));
    expect(rows.toString("hex")).toBe("00 ff0000ff 0000ffff 00 0000ffff ffffffff".replaceAll(" ", ""));
    expect(png.subarray(-12).toString("hex")).toBe("0000000049454e44ae426082");
  });

  const gif = (size, data) => Buffer.from(`474946383961${size}800000000000ffffff2c00000000${size}00${data}003b`, "hex");
  it.each([
    ["is cut short", animation().subarray(0, 40)],
    ["claims four billion pixels", gif("ffffffff", "02024401")],
    ["has a code that refers to itself", gif("08000800", "0202b46d")],
  ])("that %s goes as it is", async (_, bytes) => {
    const { model, see } = await start();
    await see(bytes);
    expect(model.calls[0].prompt).toContain(`data:image/gif;base64,${bytes.toString("base64")}`);
  });
});

describe("a voice message", () => {
  it("reaches Qwen as a chat, since it has no other way in", async () => {
    const { model, hear } = await start({ provider: "qwen" });
    model.script = () => "明天见";
    expect(await hear()).toMatchObject({ text: "明天见", usage: { input: 700 } });
    const content = [{ type: "input_audio", input_audio: { data: "data:audio/mpeg;base64,SUQz" } }];
    expect(model.calls[0].body).toEqual({ model: "m", messages: [{ role: "user", content }] });
  });

  it("counts the tokens that OpenAI reports", async () => {
    const { model, hear } = await start();
    const usage = { type: "tokens", input_tokens: 140, output_tokens: 9, total_tokens: 149 };
    model.transcriptions = () => raw(200, { text: "明天见", usage });
    expect(await hear()).toMatchObject({ usage: { input: 140, output: 9 } });
  });
});
