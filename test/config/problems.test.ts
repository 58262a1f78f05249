// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import fc from "fast-check";
import { expect, it } from "vitest";
import { ConfigError } from "../../config/problem.js";
import { load, refusal } from "./home.js";

it("lists every problem with its file, line, key and fix", () => {
  const text = `turn:
  setleMs: 10
  historyMessages: 1
logLevel: loud
budget: { costPerDay: 2 }
model: { provider: ollama, name: tiny }
connectors:
  - type: onebot
    id: qq
`;
  const [heading, ...problems] = refusal(text).split("\n  ");
  expect(heading).toMatch(/config\.yaml has 6 problems:$/);
  expect(problems).toEqual([
    "line 2, turn.setleMs: unknown key; did you mean settleMs?",
    "line 3, turn.historyMessages: write a number of at least 2",
    "line 4, logLevel: write one of: trace, debug, info, warn, error, silent",
    expect.stringMatching(/^line 6, model.prices: is missing, and budget.costPerDay needs it/),
    "line 8, connectors[0].token: is missing; add it, with a value",
    expect.stringMatching(/^line 8, connectors\[0\]: write exactly one of listen/),
  ]);
});

it("refuses a chat model's key where it would have no effect", () => {
  const endpoint = { baseUrl: "http://127.0.0.1:9/v1", name: "m" };
  const message = refusal({
    model: { ...endpoint, embeddings: { name: "e", extraBody: { dimensions: 256 } } },
    senses: { vision: { ...endpoint, json: "none", temperature: 1 }, transcription: { ...endpoint, temperature: 1 } },
  });
  expect(message.match(/\S+(?=: has no effect)/g)).toEqual([
    "model.embeddings.extraBody",
    "senses.vision.json",
    "senses.transcription.temperature",
  ]);
});

it("says that a list is too long, and not that a number is too large", () => {
  const rooms = Array.from({ length: 11 }, (_, index) => index + 1);
  expect(refusal({ connectors: [{ type: "bilibili", id: "b", rooms }] })).toContain(
    "rooms: has too many entries; keep at most 10",
  );
});

it("needs a price for each sense and paid voice under a cap in money", () => {
  const endpoint = { baseUrl: "http://127.0.0.1:9/v1", name: "m" };
  const cloud = { type: "openai", baseUrl: endpoint.baseUrl, model: "m" };
  const configWith = (prices = undefined, price = undefined) => ({
    budget: { costPerDay: 2 },
    senses: { vision: { ...endpoint, prices }, transcription: { ...endpoint, prices } },
    speech: { engines: { cloud: { ...cloud, price }, local: { type: "gpt-sovits" } }, voices: {} },
  });
  expect(refusal(configWith()).match(/\S+(?=: is missing, and budget)/g)).toEqual([
    "senses.vision.prices",
    "senses.transcription.prices",
    "speech.engines.cloud.price",
  ]);
  expect(load(configWith({ input: 0, output: 0 }, 0)).budget.costPerDay).toBe(2);
});

it.each([
  ["model:\n  base_url: x", "did you mean baseUrl?"],
  ["model:\n  routes:\n    replay: { name: x }", "did you mean reply?"],
  ["connectors:\n  - { type: onebot, lisen: 1 }", "did you mean listen?"],
  ["stage:\n  avatars:\n    x: { states: { idle: { imag: a } } }", "idle.imag: unknown key; did you mean image?"],
  ["speech:\n  voices:\n    x: { sped: 1 }", "did you mean speed?"],
  ["ownrs:", "did you mean owners?"],
  ["outbox:\n  colour: red", "use one of: deadlineMinutes, spacingMs"],
  ["model:\napiKey: x", "line 2, apiKey: belongs under model"],
  ["persona:\n  owners: []", "belongs at the top level"],
  ["connectors: [{ type: irc }]", "connectors[0].type: write one of: onebot"],
  ["owners: 41001", "owners: write a list"],
  ["budget:\n  tokensPerDay: 5,000", "write a number, in plain digits"],
  ["- a\n- b", "write a section"],
  ["just words", "write a section"],
  ["persona:\n\tname: 茶茶", "line 2: is indented with a tab"],
  ["persona:\n  name：茶茶", "line 2: has a full-width colon"],
  ["persona:\n  name： 茶茶\n  language: zh", "line 2: has a full-width colon"],
  ["persona:\n\u3000name: 茶茶", "line 2: is indented with a full-width"],
  ["turn:\n  settleMs:500\n  pageTokens: 900", "line 2: has no plain space after the colon"],
  ["```yaml\npacing: true\n```", "line 1: is a Markdown fence"],
  ["pacing: true\npacing: false", "line 2: repeats a key"],
  ['console:\n  token: "“abc”"', "curly quote"],
  ['persona:\n  name: "茶茶”\n  language: zh', "line 2: ends a plain quote with a curly one"],
  ["persona: { name: 茶茶，language: zh }", "line 1: has a full-width comma"],
  ["persona: { name: 茶茶，language：zh }", "line 1: has a full-width comma"],
  ['owners: ["1"，"2"]', "line 1: has a full-width comma"],
  ["connectors:\n  - groups: { chattiness: { 610：0 } }", "line 2: has a full-width colon"],
  ["connectors:\n  - groups: { chattiness: { 610:0 } }", "line 2: has no plain space"],
  ["connectors:\n  - { type: onebot, id: qq，token：x }", "line 2: has a full-width comma"],
  ["turn: ｛settleMs: 5｝", "line 1: has a full-width bracket"],
  ["owners: [41001】\npacing: true", "line 1: has a full-width bracket"],
  ["owners:\n  -\u300041001", "line 2: has a full-width dash or space"],
  ["＃ 我的\npacing: true", "line 1: begins a comment with a full-width"],
  ["console:\n  token: ${T:-x}", "no variable's name"],
  ["model:\n  extraBody: &loop { again: *loop }", "nested too deeply"],
  [`a: &a [1]\nb: [${"*a,".repeat(101)}]`, "over 100 aliases"],
])("explains %j", (text, explanation) => {
  expect(refusal(text)).toContain(explanation);
});

it("does not take the character's prose for a slip", () => {
  expect(refusal("persona:\n  instructions: |\n    MBTI：INFP\n    Q:hi\npacing: 3")).toContain("has a problem");
});

it.each([
  'model:\n  apiKey: "sk-s3cret',
  'model:\n  apiKey: ""sk-s3cret',
  "model:\n  apiKey: sk-s3cret: x",
  "model:\n  apiKey：sk-s3cret",
  "model: { apiKey:sk-s3cret }",
  "model:\n  sk-s3cret: 1",
  "model:\n  apiKey: *s3cret",
  "model:\n  apiKey: !s3cret",
  "model:\n  apiKey: |s3cret",
  "model:\n  apiKey: ${sk-s3cret}",
  "model:\n  provider: sk-s3cret",
  "model:\n  baseUrl: https://me:s3cret@relay.test",
  "redisUrl: http://:s3cret@127.0.0.1",
])("keeps the secret in %j out of the message", (text) => {
  expect(refusal(text)).not.toContain("s3cret");
});

it("answers any text with a config or a ConfigError", () => {
  const keys = ["model", "connectors", "budget", "console", "routes", "fallbacks", "groups", "baseUrl", "__proto__"];
  const piece = fc.constantFrom(
    ...keys.map((key) => `${key}: `),
    ...["type: onebot", "\n", "\n  ", "- ", "[", "]", "{", "}", ", ", "&a ", "*a", "null", "1", '"', "? ", "${X}"],
  );
  const property = fc.property(fc.array(piece, { maxLength: 14, size: "max" }), (pieces) => {
    try {
      expect(load(pieces.join("")).persona.name).toBeTruthy();
    } catch (error) {
      expect(error).toBeInstanceOf(ConfigError);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

it.each([500, 20_000])("refuses %i open brackets without overflowing the stack", (depth) => {
  expect(refusal(`owners: ${"[".repeat(depth)}${"]".repeat(depth)}`)).toContain("nested too deeply");
});

it("refuses a trial on a connector that is not configured, where it would hold nothing", () => {
  const text =
    'trial: ["qq:group:1", "QQ:group:2"]\nconnectors: [{ type: onebot, id: qq, listen: 6199, token: abcdefgh12345678 }]';
  expect(refusal(text)).toMatch(/trial\[1\]: names no connector; begin it with one of: qq/);
  expect(refusal(text)).not.toContain("trial[0]");
});
