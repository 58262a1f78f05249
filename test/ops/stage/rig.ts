import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { configSchema } from "../../../config/schema.js";
import { stagingOf } from "../../../config/stage.js";
import { openStage } from "../../../ops/stage/open.js";
import { LOOK_MS } from "../../../src/features/stage/director.js";
import { say } from "../../simulators/model.js";
import { scratchFolder } from "../../support/folder.js";
import { endpoint } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

export const TOKEN = "stage-token-51c0de77";
export const ROOM = "qq:live:1000";
export const paid = (text) => [
  { kind: "media", media: "paid", label: "¥30" },
  { kind: "text", text },
];

/** A WAV file of silence, a tone and silence again. */
function beep() {
  const rate = 8000;
  const samples = Int16Array.from({ length: 1.3 * rate }, (_, at) =>
    at > 0.2 * rate && at < 0.9 * rate ? 12_000 * Math.sin(at / 4) : 0,
  );
  const head = Buffer.from("RIFF....WAVEfmt ....................data....");
  const fields = { 4: 36 + samples.byteLength, 16: 16, 20: 0x10001, 24: rate, 28: 2 * rate, 32: 0x100002 };
  for (const [at, value] of Object.entries({ ...fields, 40: samples.byteLength })) head.writeUInt32LE(value, +at);
  return Buffer.concat([head, Buffer.from(samples.buffer)]);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = Object(server.address());
  await once(server.close(), "close");
  return port;
}

/** A world whose live room is staged. With `speech`, its character has a voice under that policy. */
export async function startStage({ stage = {}, files = {}, speech = null, settings = {}, more = {} } = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string);
  }
  const listen = await freePort();
  const config = configSchema.parse({ ...more, stage: { listen, token: TOKEN, conversations: [ROOM], ...stage } });
  const world = await startWorld(settings, ({ settings }) => {
    settings.stage = config.stage && stagingOf(config.stage);
    if (speech) settings.cast = [{ source: "test", values: { voice: "soft", speech: { enabled: true, ...speech } } }];
  });
  const voice = {
    endpoint: endpoint("voice"),
    timeoutMs: 60_000,
    asked: [],
    answer: async (_signal): Promise<object> => ({ status: 200, audio: { bytes: beep(), type: "audio/wav" } }),
    say(text, emotion, signal) {
      voice.asked.push({ text, emotion });
      return voice.answer(signal);
    },
  };
  const url = `http://127.0.0.1:${listen}/${TOKEN}/`;
  const { store, engine, clock, log } = world;
  const home = { folder, config, store, settings: world.settings };
  const open = async () => {
    const opened = await openStage({ home, engine, clock, log }, { presets: new Map([["soft", Object(voice)]]) });
    onTestFinished(() => opened.close());
  };
  const isWatched = async () => (await fetch(`${url}watched`)).status === 204;
  const hear = (words, options = {}) => world.hear(world.message("live", 1000, 20001, words, options));

  return {
    world,
    config,
    voice,
    url,
    open,
    hear,
    isWatched,
    /** Has the persona answer a viewer, and the stage notice. */
    async answer(sayings, words: unknown = "在吗") {
      world.model.next(say(...sayings));
      await hear(words, { isAddressed: true });
      await world.pass(LOOK_MS);
    },
    /** Reads the event stream, as a page does. */
    async watch() {
      const [response] = await once(get(`${url}events`), "response");
      const events = [];
      createInterface(response)
        .on("line", (line) => line && events.push(JSON.parse(line.slice("data: ".length))))
        .on("error", () => {});
      const lines = () => events.flatMap(({ line }) => line ?? []);
      return {
        events,
        lines,
        shows: (...texts) => expect.poll(() => lines().map(({ text }) => text), SOON).toEqual(texts),
        async leave() {
          response.destroy();
          await expect.poll(isWatched, SOON).toBe(false);
        },
      };
    },
  };
}

export const SOON = { interval: 5, timeout: 20_000 };

export async function openedStage(options = {}) {
  const rig = await startStage(options);
  await rig.open();
  return rig;
}
