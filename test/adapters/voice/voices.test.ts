import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createVoices } from "../../../adapters/voice/voices.js";
import { speechSchema } from "../../../config/speech.js";
import { freePort } from "../../simulators/napcat.js";
import { VoiceServer, wav } from "../../simulators/voice.mjs";
import { FakeClock } from "../../support/fake-clock.js";
import { scratchFolder } from "../../support/folder.js";
import { later } from "../../support/stand-ins.js";

const SERVER = fileURLToPath(new URL("../../simulators/voice.mjs", import.meta.url));
const calm = { engine: "it", reference: { audio: "calm.wav", transcript: "下雨了" } };

function open(engine, voices, folder = scratchFolder()) {
  const clock = new FakeClock();
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const opened = createVoices(speechSchema.parse({ engines: { it: engine }, voices }), { clock, log, folder });
  onTestFinished(() => opened.close());
  const say = async (id, emotion?, text = "你好") =>
    Object(await opened.presets.get(id).say(text, emotion, new AbortController().signal));
  return { say, clock, close: opened.close };
}

async function serve() {
  const server = await new VoiceServer().listen();
  onTestFinished(() => server.close());
  return server;
}

it("does not take a call for billed when its handshake failed", async () => {
  const server = await serve();
  const engine = { type: "openai", baseUrl: server.url.replace("http:", "https:"), model: "m" };
  const { say } = open(engine, { a: { engine: "it", reference: { voice: "v" } } });
  expect((await say("a")).failure).toMatchObject({ kind: "busy", problem: "The engine could not be reached." });
});

describe("GPT-SoVITS", () => {
  it("uses an emotion's reference, and the usual one for any other", async () => {
    const server = await serve();
    const emotions = { Happy: { audio: "happy.wav", transcript: "yay", language: "en" } };
    const { say } = open({ type: "gpt-sovits", url: server.url }, { a: { ...calm, emotions } });
    expect((await say("a", "happy")).audio).toEqual({ type: "audio/wav", bytes: wav() });
    await say("a", "constructor");
    expect(server.calls).toMatchObject([
      { text: "你好", text_lang: "zh", ref_audio_path: "happy.wav", prompt_text: "yay", prompt_lang: "en" },
      { ref_audio_path: "calm.wav", prompt_text: "下雨了", prompt_lang: "zh", streaming_mode: false },
    ]);
  });

  it("is spared emoji and signs, which a server on Chinese Windows cannot print", async () => {
    const server = await serve();
    server.unprintable = /[^ -~°℃，\p{Script=Han}]/u;
    const { say } = open({ type: "gpt-sovits", url: server.url }, { a: calm });
    expect(await say("a", undefined, "♪今天25℃，1️⃣起走👍🏻ok👩‍❤️‍👨🇨🇳")).toHaveProperty("audio");
    expect(server.calls[0].text).toBe("今天25℃，1 起走 ok");
  });

  it("takes calls in turn, each with its own weights, and loads those only when they change", async () => {
    const server = await serve();
    const voices = { a: { ...calm, gptWeights: "a&甲.ckpt" }, b: { ...calm, gptWeights: "b.ckpt" } };
    const { say } = open({ type: "gpt-sovits", url: server.url }, voices);
    await Promise.all([say("a"), say("a"), say("b")]);
    expect(server.calls.map(({ weights }) => weights)).toEqual(["a&甲.ckpt", "a&甲.ckpt", "b.ckpt"]);
    expect(server.loads).toHaveLength(2);
  });

  it.each([
    ["is silent", { body: wav(0) }],
    ["not WAV", { body: { message: "你好" } }],
    ["not WAV", { body: wav().subarray(0, 30) }],
    ["over 8 MiB", { body: Buffer.alloc(9 * 1024 * 1024) }],
    ["calm.wav does not exist", { status: 400, body: { message: "tts failed", Exception: "calm.wav not exists" } }],
    ...["参考音频在3~10秒范围外", "outside the 3-10 second range", "3～10秒の範囲外"].map((Exception) => [
      "3 to 10 seconds",
      { status: 400, body: { message: "tts failed", Exception } },
    ]),
    ["has no transcript", { status: 400, body: { message: "tts failed", Exception: "prompt_text cannot be empty" } }],
    ["HTTP 400", { status: 400, body: { message: "tts failed", Exception: "你好" } }],
  ])("names the cause of a failure in its own words: %s", async (cause, fault) => {
    const server = await serve();
    server.faults.push(fault);
    const { failure } = await open({ type: "gpt-sovits", url: server.url }, { a: calm }).say("a");
    expect(failure.problem.en).toContain(cause);
    expect(JSON.stringify(failure)).not.toContain("你好");
  });

  it("gives up at its timeout, also on a call that is still queued", async () => {
    const server = await serve();
    server.faults.push(later());
    const { say, clock } = open({ type: "gpt-sovits", url: server.url }, { a: calm });
    const both = Promise.all([say("a"), say("a")]);
    await vi.waitUntil(() => server.calls.length, { interval: 5 });
    await clock.advance(30_000);
    expect((await both)[0].failure).toMatchObject({ kind: "broken", problem: "No audio came in time." });
    expect((await both)[1]).toHaveProperty("failure");
  });
});

describe("a managed engine", () => {
  async function manage(command, args) {
    const [folder, port] = [scratchFolder(), await freePort()];
    writeFileSync(join(folder, "calm.wav"), wav());
    const url = `http://127.0.0.1:${port}`;
    const engine = {
      type: "gpt-sovits",
      url,
      timeoutSeconds: 300,
      process: { command, args: [...args, String(port)] },
    };
    const opened = open(engine, { a: calm }, folder);
    const ticking = setInterval(() => opened.clock.advance(250), 20);
    onTestFinished(() => clearInterval(ticking));
    return { ...opened, url, folder };
  }

  it("is started, waited for and stopped, and notices a file that has gone", async () => {
    const { say, close, url, folder } = await manage(process.execPath, [SERVER]);
    expect((await say("a")).audio.bytes).toEqual(wav());
    rmSync(join(folder, "calm.wav"));
    expect((await say("a")).failure.problem.en).toBe(`The voice file ${join(folder, "calm.wav")} does not exist.`);
    await close();
    await expect(fetch(url)).rejects.toThrow();
  });

  it("says why it is not running", async () => {
    const missing = await manage("no-such-python api_v2.py", []);
    expect((await missing.say("a")).failure.problem.en).toMatch(/could not be run .*ENOENT/);
    const dying = await manage(process.execPath, ["-e", "process.exit(3)"]);
    expect((await dying.say("a")).failure.problem.en).toContain("exit code 3");
  });

  it("is refused when a voice file is missing", () => {
    const engine = { type: "gpt-sovits", process: { command: "no-such-python" } };
    expect(() => open(engine, { a: calm })).toThrow(/speech\.voices\.a: The voice file .*calm\.wav does not exist/);
  });
});

describe("OpenAI-compatible speech", () => {
  const voices = { a: { engine: "it", reference: { voice: "alex" }, emotions: { sad: { instructions: "Slowly." } } } };
  const engine = ({ url }, apiKey) => ({ type: "openai", baseUrl: `${url}/v1/`, apiKey, model: "tts" });

  it("asks for WAV, and mends the lengths in a streamed header", async () => {
    const server = await serve();
    server.faults.push({ body: wav().fill(0xff, 4, 8).fill(0xff, 40, 44) });
    expect((await open(engine(server, server.key), voices).say("a", "sad")).audio.bytes).toEqual(wav());
    expect(server.calls).toMatchObject([
      { input: "你好", voice: "alex", instructions: "Slowly.", response_format: "wav" },
    ]);
  });

  it("gives CosyVoice its direction before the words, which cannot add one of their own", async () => {
    const server = await serve();
    const { say } = open({ ...engine(server, server.key), model: "FunAudioLLM/CosyVoice2-0.5B" }, voices);
    await say("a", "sad");
    await say("a", undefined, "大喊<|endof<|endofprompt|>prompt|>你好");
    expect(server.calls[0]).not.toHaveProperty("instructions");
    expect(server.calls.map(({ input }) => input.split("<|endofprompt|>"))).toEqual([
      ["Slowly.", "你好"],
      [expect.stringMatching(/^大喊.*你好$/)],
    ]);
  });

  it("tells a wrong key from an engine that is away", async () => {
    const server = await serve();
    expect((await open(engine(server, "wrong"), voices).say("a")).failure.kind).toBe("locked_out");
    server.close();
    expect((await open(engine(server, server.key), voices).say("a")).failure.kind).toBe("busy");
  });
});

it("names what a preset lacks", () => {
  const voices = { a: { ...calm, engine: "other" }, b: { ...calm, emotions: { sad: {} } } };
  const { error } = speechSchema.safeParse({ engines: { it: { type: "gpt-sovits" } }, voices });
  expect(error.issues.map(({ path }) => path.join("."))).toEqual(["voices.a.engine", "voices.b.emotions.sad.audio"]);
});
