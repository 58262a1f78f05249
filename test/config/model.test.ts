import { describe, expect, it } from "vitest";
import { PRESETS, PROVIDERS, providerAt } from "../../config/providers.js";
import { load, refusal } from "./home.js";

const main = { provider: "deepseek", name: "small", apiKey: "main-key" };
const modelOf = (model) => load({ model }).model;

describe("no model", () => {
  it.each([
    {},
    { concurrency: 2 },
    { ...main, apiKey: "", fallbacks: [{ name: "big" }] },
    { baseUrl: "https://api.moonshot.ai/v1", name: "k" },
  ])("is set by %j", (model) => {
    const { main, fallbacks, routes } = modelOf(model);
    expect([main, fallbacks, routes]).toEqual([undefined, [], {}]);
  });
});

it("loads with embeddings off where the provider offers none", () => {
  const model = modelOf({ ...main, embeddings: { name: "e" } });
  expect([model.main.name, model.embeddings, model.noEmbeddingsAt]).toEqual(["small", undefined, "deepseek"]);
});

describe("presets", () => {
  it.each([
    ["deepseek", "deepseek-flash", { thinking: { type: "disabled" } }],
    ["qwen", "qwen-plus", { enable_thinking: false }],
    ["qwen", "qwq-plus", {}],
    ["siliconflow", "deepseek-ai/DeepSeek-R1", {}],
    ["glm", "glm-4.6", { thinking: { type: "disabled" } }],
    ["glm", "GLM-5.3-Flash", { reasoning_effort: "low" }],
    ["qwen", "glm-5.3", { reasoning_effort: "low" }],
    ["openrouter", "z-ai/glm-5.3", { reasoning: { effort: "low" } }],
    ["openrouter", "minimax/minimax-m2.5", { reasoning: { effort: "low" } }],
    ["openai", "gpt-6-astra", { reasoning_effort: "low" }],
    ["kimi", "kimi-k2.5", { thinking: { type: "disabled" } }],
    ["kimi", "kimi-k2.7", {}],
    ["kimi", "kimi-k3", {}],
    ["ark", "ep-1", { thinking: { type: "disabled" } }],
    ["openai", "gpt-4o-mini", {}],
    ["openai", "gpt-5-mini", { reasoning_effort: "minimal" }],
    ["openai", "gpt-5.1", { reasoning_effort: "none" }],
    ["gemini", "gemini-2.5-flash", { reasoning_effort: "none" }],
    ["gemini", "gemini-2.5-pro", { reasoning_effort: "low" }],
    ["openrouter", "qwen/qwen3-32b", { reasoning: { enabled: false } }],
    ["ollama", "qwen3:8b", { reasoning_effort: "none" }],
    ["llamacpp", "local", { chat_template_kwargs: { enable_thinking: false } }],
  ])("turn thinking down on %s for %s", (provider, name, fields) => {
    expect(modelOf({ provider, name, apiKey: "k" }).main.extraBody).toEqual(fields);
  });

  it.each(PROVIDERS.filter((provider) => PRESETS[provider].hosts))("know %s by its address", (provider) => {
    expect(providerAt(PRESETS[provider].baseUrl)).toBe(provider);
  });

  it("apply to a known address, and not to one that only looks like it", () => {
    const at = (baseUrl) => modelOf({ baseUrl, name: "m", apiKey: "k" }).main;
    expect(at(" https://api.openai.com/v1/ ").outputCapField).toBe("max_completion_tokens");
    expect(at("http://localhost:1234").json).toBe("schema");
    expect(at("https://api.anthropic.com/v1/").json).toBe("none");
    expect(at("https://api.openai.com.relay.test/v1").provider).toBeUndefined();
  });

  it("yield to the operator, whose null removes a field", () => {
    const { json, extraBody } = modelOf({ ...main, json: "none", extraBody: { thinking: null, top_p: 0.9 } }).main;
    expect([json, extraBody]).toEqual(["none", { top_p: 0.9 }]);
  });

  it("are not needed, nor is a key, at an address of one's own", () => {
    expect(modelOf({ baseUrl: "http://127.0.0.1:8080", name: "m" }).main).toMatchObject({ apiKey: "", json: "object" });
  });
});

describe("a fallback or route", () => {
  it("with only a name shares the address and key, but not the prices", () => {
    const prices = { input: 1, output: 4 };
    const model = modelOf({ ...main, prices, fallbacks: [{ name: "big" }], routes: { reply: { name: "big" } } });
    expect(model.main.prices).toEqual({ input: 1, cachedInput: 1, output: 4 });
    for (const endpoint of [model.fallbacks[0], model.routes.reply]) {
      expect(endpoint).toMatchObject({ name: "big", baseUrl: "https://api.deepseek.com", apiKey: "main-key" });
      expect(endpoint.prices).toBeUndefined();
    }
  });

  it.each([
    [{ provider: "deepseek" }, "main-key"],
    [{ baseUrl: "https://api.deepseek.com/" }, "main-key"],
    [{ baseUrl: "https://relay.test" }, ""],
    [{ provider: "ollama" }, ""],
  ])("at %j gets the key %j", (address, apiKey) => {
    expect(modelOf({ ...main, fallbacks: [{ ...address, name: "other" }] }).fallbacks[0].apiKey).toBe(apiKey);
  });

  it("does not carry a relay's key to the provider behind it", () => {
    const model = { ...main, baseUrl: "https://relay.test", fallbacks: [{ provider: "deepseek", name: "big" }] };
    expect(refusal({ model })).toContain("model.fallbacks[0].apiKey: is missing");
  });

  it("needs prices of its own under a cap in money", () => {
    const model = { ...main, prices: { input: 1, output: 2 }, routes: { reply: { name: "big" } } };
    expect(refusal({ model, budget: { costPerDay: 3 } })).toMatch(/a problem:\n.*model.routes.reply.prices/);
  });
});

it.each([
  [{ name: "m", apiKey: "k" }, "model.baseUrl: is missing"],
  [{ provider: "new-api", name: "m", apiKey: "k" }, "model.baseUrl: is missing"],
  [{ provider: "glm", apiKey: "k" }, "model.name: is missing"],
  [{ ...main, baseUrl: "api.deepseek.com" }, "model.baseUrl: write a whole address"],
  [{ ...main, proxy: "localhost:7890" }, "model.proxy: write a whole address"],
  [{ ...main, extraBody: { max_completion_tokens: 9 } }, "model.extraBody: may not hold"],
  [{ ...main, embeddings: { name: "e", baseUrl: "nowhere" } }, "model.embeddings.baseUrl: write a whole address"],
])("refuses %j", (model, explanation) => {
  expect(refusal({ model })).toContain(explanation);
});
