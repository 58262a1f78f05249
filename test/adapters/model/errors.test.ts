import { expect, it } from "vitest";
import { storeText } from "../../../src/base/text.js";
import { apiError, errorSaying, raw, USAGE } from "../../simulators/model.js";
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
  expect(completion.failure.problem.en).toContain(code ? `(HTTP ${status}, ${code})` : `(HTTP ${status})`);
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
  [400, "Content Exists Risk", "content rules"],
  [500, "upstream error: Content Exists Risk (request id: 41)", "content rules"],
  [400, "Input data may contain inappropriate content.", "content rules"],
  [400, "The request was rejected because it was considered high risk", "content rules"],
  [400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy.", "content rules"],
  [403, "请求中含有敏感词：余额不足", "content rules"],
  [400, "Your credit balance is too low to access the API.", "balance"],
  [429, "余额不足，请充值", "balance"],
  [401, "该令牌额度已用尽", "balance"],
  [403, "The free tier of the model has been exhausted.", "free quota"],
  [400, "This model's maximum context length is 8192 tokens.", "too long"],
  [400, "Model Not Exist", "no such"],
  [429, "You exceeded your current quota of requests per minute.", "limiting calls"],
  [400, "Parameter names are case-sensitive; content must be a string.", "refused the request"],
  [422, `Cannot parse this input: ${"人设".repeat(300)} 我话费余额不足`, "refused the request"],
])("reads the cause of a %i from its message alone (%#)", async (status, message, problem) => {
  const { failure } = await completionFor(errorSaying(status, message));
  expect(failure.problem.en).toContain(problem);
  expect(JSON.stringify(failure)).not.toContain(message);
});

it.each([
  ["as bare text", raw(400, "Content Exists Risk"), "moderation"],
  ["as the error itself", raw(400, { error: "Content Exists Risk" }), "moderation"],
  ["at the top", raw(400, { code: 20015, message: "Content Exists Risk" }), "moderation"],
  ["in escapes", raw(400, '{"detail":"\\u4f59\\u989d\\u4e0d\\u8db3"}'), "locked_out"],
  ["from upstream", raw(400, { error: { code: 400, metadata: { raw: "Content Exists Risk" } } }), "moderation"],
  ["in a list", raw(400, [{ error: { code: 400, message: "Please pass a valid API key" } }]), "locked_out"],
  ["under a 200", raw(200, { base_resp: { status_code: 1008, status_msg: "insufficient balance" } }), "locked_out"],
  ["but not in a web page", raw(502, "<html>See our content policy</html>"), "broken"],
  ["but not beside a time to return", errorSaying(402, "Insufficient credits", { "retry-after": "3" }), "busy"],
])("finds the message %s", async (_, response, kind) => {
  expect((await completionFor(response)).failure.kind).toBe(kind);
});

it("does not blame the key for a free quota that has run out", async () => {
  expect((await completionFor(apiError(403, "AllocationQuota.FreeTierOnly"))).failure.problem.en).toContain(
    "free quota",
  );
});

it.each([
  ["qwen", apiError(429, "insufficient_quota"), "busy"],
  ["openrouter", apiError(403, 403), "moderation"],
  ["deepseek", raw(503), "busy"],
])("knows what %s means", async (provider, response, kind) => {
  expect((await completionFor(response, { provider })).failure.kind).toBe(kind);
});

it("gives a failure a code, with its details as parameters and in both languages", async () => {
  const { problem, fix } = (await completionFor(apiError(401, "invalid_api_key"))).failure;
  expect([problem.code, fix.code]).toEqual(["endpoint.badKey.problem", "endpoint.badKey.fix"]);
  expect(problem.params).toEqual(["HTTP 401", "invalid_api_key"]);
  expect(problem.zh).toBe("服务商不接受这个密钥（HTTP 401，invalid_api_key）。");
});

it.each(["sk-live-88aa", "8613800001111", "user said 你好"])("does not repeat the code %j", async (code) => {
  const { problem } = (await completionFor(apiError(401, code))).failure;
  expect(problem.en).toMatch(/\(HTTP 401\)\.$/);
  expect(storeText(problem)).not.toContain(code);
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
