import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, it, onTestFinished } from "vitest";
import { png, v2 } from "../adapters/cards/cards.js";
import { listen, raw, say } from "../simulators/model.js";
import { freePort } from "../simulators/napcat.js";
import { VoiceServer } from "../simulators/voice.mjs";
import { API_KEY, prepareBridge, until } from "../support/bridge.js";

const STAGE_TOKEN = "stage-token-0b7e44d2";
const GROUP = "qq:group:500";
const CAPTIONS = { cat: "窗台上的橘猫", wave: "挥手的兔子", nod: "点头的小人" };

/** A file's name is its content, by which the simulated vision model knows it. */
async function servePictures() {
  const server = createServer((request, response) => response.end(`GIF89a${request.url.slice(1)}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${Object(server.address()).port}`;
}

async function watchStage(port) {
  const [response] = await once(get(`http://127.0.0.1:${port}/${STAGE_TOKEN}/events`), "response");
  const lines = [];
  createInterface(response)
    .on("line", (event) => lines.push(...(event ? [JSON.parse(event.slice("data: ".length)).line ?? []].flat() : [])))
    .on("error", () => {});
  return lines;
}

it("runs a card, the senses, stickers, speech, the stage and an export as one program", async () => {
  const bridge = await prepareBridge();
  const { qq, model, home } = bridge;
  const [host, voice, stagePort] = [await servePictures(), await new VoiceServer().listen(), await freePort()];
  onTestFinished(() => voice.close());
  writeFileSync(join(home, "card.png"), png({ chara: v2() }));
  expect(await bridge.run("character import card.png --id deng")).toMatchObject({ code: 0, stderr: "" });
  mkdirSync(join(home, "stickers"));
  writeFileSync(join(home, "stickers", "点头.gif"), "GIF89anod");
  const endpoint = (name) => ({ baseUrl: model.baseUrl, name });
  bridge.configure({
    characters: { bindings: [{ in: GROUP, character: "deng", voice: "soft", speech: { enabled: true } }] },
    senses: { vision: endpoint("eyes"), transcription: endpoint("ears"), allowHosts: [host] },
    stickers: {},
    speech: {
      engines: { cloud: { type: "openai", baseUrl: `${voice.url}/v1`, apiKey: voice.key, model: "tts" } },
      voices: { soft: { engine: "cloud", reference: { voice: "alex" } } },
    },
    stage: { listen: stagePort, token: STAGE_TOKEN, conversations: [GROUP] },
  });
  let answer: object;
  model.transcriptions = () => raw(200, { text: "明天去爬山" });
  model.script = ({ purpose, prompt }) => {
    if (purpose === "caption") return CAPTIONS[atob(/base64,(\S+)/.exec(prompt)[1]).slice("GIF89a".length)];
    if (purpose !== "consolidation") return answer;
    return { entries: prompt.includes("爬山") ? [{ document: "memory", text: `要去爬山，钥匙是 ${API_KEY}` }] : [] };
  };
  const turns = () => model.calls.filter(({ purpose }) => purpose === "control");
  /** Gives the prompt of the turn that `post` opens, once its bubbles are out. */
  async function turnAfter(post, ...bubbles) {
    const [calls, sends] = [turns().length, qq.sends.length];
    answer = bubbles.length > 0 ? say(...bubbles) : listen();
    post();
    await until(() => turns().length > calls && qq.sends.length === sends + bubbles.length);
    return turns().at(-1).prompt;
  }
  const picture = (name, more = {}) => ({ type: "image", data: { url: `http://${host}/${name}`, ...more } });
  const mention = (user, words) => () => qq.group(500, user, words, { mention: true });
  await bridge.start();
  await until(() => bridge.output.includes("The stage is at"));
  const lines = await watchStage(stagePort);

  qq.account.recordings.set("a.amr", Buffer.from("ID3 a voice"));
  expect(await turnAfter(() => qq.private(20001, [picture("cat")]), "悄悄话")).toContain(CAPTIONS.cat);
  const heard = await turnAfter(() => qq.private(20001, [{ type: "record", data: { file: "a.amr" } }]));
  expect(heard).toContain("明天去爬山");
  expect(heard).not.toContain("灯塔");

  for (const user of [20002, 20003]) await turnAfter(mention(user, [picture("wave", { sub_type: 1 })]));
  const bubbles = [{ sticker: CAPTIONS.wave }, { sticker: "点头" }, { text: "起风了", voice: true }];
  const prompt = await turnAfter(mention(20002, "说句话"), ...bubbles);
  expect(prompt).toContain("阿灯守着一座灯塔");
  expect(prompt).not.toMatch(/橘猫|爬山|悄悄话/);
  const sent = qq.sends.slice(1).map(({ params }) => params.message[0]);
  expect(sent.map(({ type }) => type)).toEqual(["image", "image", "record"]);
  expect(sent.slice(0, 2).map(({ data }) => atob(data.file.slice("base64://".length)))).toEqual([
    "GIF89awave",
    "GIF89anod",
  ]);
  await until(() => lines.length > 0);
  expect(lines).toMatchObject([{ text: "起风了", audio: expect.any(String) }]);
  expect(voice.calls).toHaveLength(1);
  expect(model.calls.filter(({ purpose }) => purpose === "caption")).toHaveLength(3);

  const [explained] = await Promise.all([bridge.run(`config explain ${GROUP}`), bridge.run("consolidate")]);
  expect(explained.stdout).toMatch(/阿灯.*binding: qq:group:500/);
  expect(await bridge.run("export --out model.json")).toMatchObject({ code: 0 });
  const exported = readFileSync(join(home, "model.json"), "utf8");
  expect(exported).toContain("要去爬山，钥匙是 [key]");
  expect(exported).not.toContain("20001");
  for (const secret of [API_KEY, voice.key, STAGE_TOKEN])
    expect(bridge.output + explained.stdout + exported).not.toContain(secret);
  expect(await bridge.stop("SIGTERM")).toBe(0);
}, 60_000);
