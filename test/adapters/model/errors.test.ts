import { expect, it } from "vitest";
import { apiError, raw, USAGE } from "../../simulators/model.js";
import { FakeClock } from "../../support/fake-clock.js";
import { completionFor, startRig } from "./rig.js";

it.each([
  [401, null, "locked_out"],
  [403, "unsupported_country_region_territory", "locked_out"],
  [402, null, "locked_out"],
  [429, "insufficient_quota", "locked_out"],
  [429, "1113", "locked_out"],
  [403, "AccountOverdueError", "locked_out"],
  [403, "insufficient_user_quota", "locked_out"],
  [400, "Arrearage", "locked_out"],
  [429, 1308, "locked_out"],
  [200, 402, "locked_out"],
  [429, null, "busy"],
  [429, "1302", "busy"],
  [503, null, "busy"],
  [400, null, "bad_request"],
  [404, null, "bad_request"],
  [413, null, "bad_request"],
  [422, null, "bad_request"],
  [400, "1261", "bad_request"],
  [400, "1301", "moderation"],
  [400, "data_inspection_failed", "moderation"],
  [400, "InputTextSensitiveContentDetected", "moderation"],
  [408, null, "broken"],
  [500, null, "broken"],
  [502, 429, "broken"],
  [200, 429, "broken"],
])("classes %i with the code %s as %s, after one request and in its own words", async (status, code, kind) => {
  const { simulator, ask } = await startRig();
  simulator.next(apiError(status, code));
  const completion = await ask();
  expect(completion).toMatchObject({ status, usage: null, failure: { kind } });
  expect(completion.failure.problem).toContain(code ? `(HTTP ${status}, ${code})` : `(HTTP ${status})`);
  expect(JSON.stringify(completion)).not.toMatch(/PRIVATE|org-7741|sk-/);
  expect(simulator.calls).toHaveLength(1);
});

it.each([
  ["a type and no code", raw(429, { error: { type: "exceeded_current_quota_error" } }), "locked_out"],
  ["a code at the top", raw(400, { code: 30001, message: "…", data: null }), "locked_out"],
  ["an error that is only text", raw(400, { error: "no model loaded" }), "bad_request"],
  ["a gateway's page under 429", raw(429, "<html>slow down</html>"), "busy"],
  ["a gateway's page under 503", raw(503, "<html>upstream reset</html>"), "broken"],
  ["a 402 that says when to return", apiError(402, 402, { "retry-after": "3" }), "busy"],
  ["a refusal that reports spent tokens", raw(429, { error: {}, usage: USAGE }), "broken"],
])("reads %s", async (_, response, kind) => {
  expect((await completionFor(response)).failure.kind).toBe(kind);
});

it.each([
  ["qwen", apiError(429, "insufficient_quota"), "busy"],
  ["openrouter", apiError(403, 403), "moderation"],
  ["deepseek", raw(503), "busy"],
])("knows what %s means", async (provider, response, kind) => {
  expect((await completionFor(response, { provider })).failure.kind).toBe(kind);
});

it.each(["sk-live-88aa", "8613800001111", "user said 你好"])("does not repeat the code %j", async (code) => {
  expect((await completionFor(apiError(401, code))).failure.problem).toMatch(/\(HTTP 401\)\.$/);
});

it.each([
  ["7", 7000],
  ["0.5", 500],
  ["86400", 300_000],
  [new Date(new FakeClock().now() + 40_000).toUTCString(), 40_000],
  [new Date(0).toUTCString(), undefined],
  ["-3", undefined],
  ["soon", undefined],
])("reads Retry-After: %s", async (header, ms) => {
  expect((await completionFor(apiError(429, null, { "retry-after": header }))).failure.retryAfterMs).toBe(ms);
});
