import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadConfig } from "../../config/load.js";
import { apiError, errorSaying, refusing } from "../simulators/model.js";
import { prepareBridge } from "../support/bridge.js";

async function prepare(keys, script) {
  const bridge = await prepareBridge();
  bridge.configure({ model: { ...Object(bridge.config.model), ...keys } });
  bridge.model.script = script;
  return {
    calls: bridge.model.calls,
    text: () => readFileSync(join(bridge.home, "config.yaml"), "utf8"),
    saved: () => loadConfig(bridge.home).model,
    doctor: async (flags = "") => (await bridge.run(`doctor${flags}`)).stdout,
  };
}

const unlessToldNotToThink = ({ body }) => (body.enable_thinking === false ? undefined : apiError(400));

it.each([
  ["glm", refusing("thinking"), "object", { reasoning_effort: "low" }],
  ["siliconflow", refusing("enable_thinking", "reasoning_effort"), "object", {}],
  ["deepseek", refusing("response_format"), "none", { thinking: { type: "disabled" } }],
  ["openrouter", refusing("reasoning", "reasoning_effort", "response_format"), "none", {}],
  ["new-api", unlessToldNotToThink, "object", { enable_thinking: false }],
])("doctor --yes saves the least change that a model on %s takes", async (provider, script, json, extraBody) => {
  const { calls, doctor, saved } = await prepare({ provider }, script);
  expect(await doctor(" --yes")).toMatch(/^ok +model .*saved in config.yaml$/m);
  expect(calls.filter((call) => !script(call))).toHaveLength(1);
  expect([saved().main.json, saved().main.extraBody]).toEqual([json, extraBody]);
});

it("doctor saves nothing unasked, and then saves for each place that has the endpoint", async () => {
  const spare = { name: "spare" };
  const { calls, doctor, text, saved } = await prepare(
    { provider: "glm", fallbacks: [spare], routes: { reply: spare } },
    (call) => (call.body.model === "spare" ? refusing("thinking")(call) : undefined),
  );
  const before = text();
  expect(await doctor()).toMatch(/With extraBody.thinking: null, extraBody.reasoning_effort: low.*\nFAIL .*--yes/);
  expect(text()).toBe(before);
  await doctor(" --yes");
  const { main, fallbacks, routes } = saved();
  expect([main, fallbacks[0], routes.reply].map((it) => Object.keys(it.extraBody).join())).toEqual([
    "thinking",
    "reasoning_effort",
    "reasoning_effort",
  ]);
  calls.length = 0;
  expect(await doctor()).not.toMatch(/FAIL +model/);
  expect(calls).toHaveLength(2);
});

it.each([
  ["a failure that may be billed", () => apiError(500), 1, "failed while answering"],
  ["a wrong name", () => errorSaying(400, "Model Not Exist"), 1, "no such address or model"],
  ["a content refusal", () => errorSaying(400, "Content Exists Risk"), 1, "content rules"],
  [
    "a paid answer that is of no use",
    (call) => refusing("thinking")(call) ?? " ",
    2,
    "another way. The answer is blank",
  ],
  ["the last form", () => apiError(400), 6, "did not help"],
])("doctor stops at %s, and saves nothing", async (_, script, count, words) => {
  const { calls, doctor, text } = await prepare({ provider: "glm" }, script);
  const before = text();
  expect(await doctor(" --yes")).toContain(words);
  expect([calls.length, text()]).toEqual([count, before]);
});
