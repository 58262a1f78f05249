import { describe, expect, it } from "vitest";
import { completionsUrl } from "../../../adapters/model/request.js";
import { PURPOSES } from "../../../src/ports/model.js";
import { startRig } from "./rig.js";

async function sent(keys, request = {}) {
  const { simulator, ask } = await startRig(keys);
  await ask(request);
  return simulator.calls[0];
}

it.each([
  ["https://a.test", "https://a.test/v1/chat/completions"],
  [" https://a.test/v1// ", "https://a.test/v1/chat/completions"],
  ["https://a.test/v1/chat/completions/", "https://a.test/v1/chat/completions"],
  ["https://a.test/chat/completions", "https://a.test/v1/chat/completions"],
  ["https://a.test/api/paas/v4/", "https://a.test/api/paas/v4/chat/completions"],
  ["http://[::1]:81/x?version=2#top", "http://[::1]:81/x/chat/completions?version=2"],
])("completes the address %j", (baseUrl, url) => {
  expect(completionsUrl(baseUrl)).toBe(url);
});

describe("a request", () => {
  it("carries the key, the purpose, the turn and nothing unasked", async () => {
    const call = await sent({}, { purpose: "reply", turn: "owner" });
    expect(call).toMatchObject({ purpose: "reply", turn: "owner", headers: { authorization: "Bearer sk-test-41" } });
    expect(call.body).toEqual({
      model: "tiny",
      max_tokens: 2000,
      response_format: { type: "json_object" },
      messages: [
        { role: "system", content: "Answer with JSON." },
        { role: "user", content: "在吗" },
      ],
    });
  });

  it("has no header for a key or a turn that it lacks", async () => {
    const { headers } = await sent({ apiKey: "" });
    expect(headers).not.toHaveProperty("authorization");
    expect(headers).not.toHaveProperty("x-persona-turn");
  });

  it("follows the endpoint's profile, with one cap only", async () => {
    const keys = { provider: "kimi", json: "none", temperature: 0, maxOutputTokens: 64, extraBody: { seed: 5 } };
    const { messages: _, ...fields } = (await sent(keys)).body;
    expect(fields).toEqual({
      model: "tiny",
      max_completion_tokens: 64,
      temperature: 0,
      thinking: { type: "disabled" },
      seed: 5,
    });
  });

  it("asks for a schema where plain JSON mode is refused", async () => {
    const { body } = await sent({ provider: "lmstudio" });
    expect(body.response_format).toMatchObject({ type: "json_schema", json_schema: { schema: { type: "object" } } });
  });

  it("has one system message that mentions json, no empty message and no half emoji", async () => {
    const messages = [
      { role: "system", content: "规则" },
      { role: "system", content: "人设" },
      { role: "user", content: " \n" },
      { role: "user", content: "看🌱".slice(0, 2) },
      { role: "system", content: "现在九点" },
    ];
    expect((await sent({}, { messages })).body.messages).toEqual([
      { role: "system", content: "规则\n\n人设\n\nAnswer in json." },
      { role: "user", content: "看\ufffd" },
      { role: "user", content: "现在九点" },
    ]);
  });
});

describe("routes", () => {
  it("put a purpose's own endpoint, or the main one, before the fallbacks", async () => {
    const { model } = await startRig({ routes: { reply: { name: "poet" } }, fallbacks: [{ name: "spare" }] });
    const names = (purpose) => model.route(purpose).map(({ name }) => name);
    expect(names("control")).toEqual(["tiny", "spare"]);
    expect(names("reply")).toEqual(["poet", "spare"]);
  });

  it("keep their own settings when they share a model", async () => {
    const keys = { routes: { consolidation: { name: "tiny", maxOutputTokens: 6000 } } };
    expect((await sent(keys, { purpose: "consolidation" })).body.max_tokens).toBe(6000);
  });

  it("are empty while no model is set", async () => {
    const { model } = await startRig({ provider: "deepseek", apiKey: "", fallbacks: [{ name: "spare" }] });
    expect(PURPOSES.flatMap(model.route)).toEqual([]);
  });

  it("give ids that follow the address, the model and the key, and show no key", async () => {
    const { model } = await startRig(({ baseUrl }) => ({
      fallbacks: [
        { name: "tiny", temperature: 1 },
        { name: "spare" },
        { name: "tiny", apiKey: "sk-test-42" },
        { name: "tiny", apiKey: "sk-test-41", baseUrl: `${baseUrl}/other` },
      ],
    }));
    const ids = model.route("control").map(({ id }) => id);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4]);
    expect(JSON.stringify(model.route("control"))).not.toContain("sk-test");
  });
});
