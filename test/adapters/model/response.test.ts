import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toCompletion } from "../../../adapters/model/response.js";
import { usedBy } from "../../../src/model/budget.js";
import { completionBody, raw, USAGE } from "../../simulators/model.js";
import { completionFor } from "./rig.js";

const ANSWER = '{"say":["伞在门后"]}';
const DRAFT = '{"say":["不告诉你"]}';
const whole = JSON.stringify(completionBody(ANSWER));
const events = (...chunks) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join("");
const delta = (fields, finishReason = null) => ({ choices: [{ delta: fields, finish_reason: finishReason }] });
const streamed = events(
  delta({ content: null, reasoning_content: DRAFT }),
  delta({ content: ANSWER.slice(0, 9) }),
  delta({ content: ANSWER.slice(9) }),
);
const streamEnd = `${events(delta({}, "stop"), { choices: [], usage: USAGE })}data: [DONE]\n\n`;

describe("an answer comes through", () => {
  it.each(
    Object.entries({
      "after keep-alive lines": `\r\n \n: waiting\n\n${whole}`,
      "after a BOM": `\ufeff${whole}`,
      "beside reasoning": completionBody(ANSWER, { message: { reasoning_content: DRAFT, refusal: null } }),
      "in parts": completionBody([
        { type: "thinking", text: DRAFT },
        { type: "text", text: ANSWER.slice(0, 5) },
        { type: "text", text: ANSWER.slice(5) },
      ]),
      "wrapped in data": { code: 200, data: completionBody(ANSWER) },
      "beside a null error": { ...completionBody(ANSWER), error: null },
      "with no finish reason": completionBody(ANSWER, { finishReason: null }),
      "ending in eos": completionBody(ANSWER, { finishReason: "eos" }),
      "as a stream": `: ping\n\nevent: message\n${streamed}${streamEnd}data: junk`,
    }),
  )("%s", async (_, body) => {
    expect(await completionFor(raw(200, body))).toEqual({
      status: 200,
      text: ANSWER,
      usage: { raw: USAGE, input: 700, cachedInput: null, output: 30 },
    });
  });

  it.each([`<think>也许 ${DRAFT}</think>\n${ANSWER}`, `\`\`\`json\n${ANSWER}\n\`\`\``, "雨".repeat(100_000)])(
    "untouched, whatever its text holds (%#)",
    async (text) => {
      expect((await completionFor(text)).text).toBe(text);
    },
  );
});

describe("a 200 fails", () => {
  it.each([
    ["length", "broken", "cut off"],
    ["model_context_window_exceeded", "broken", "cut off"],
    ["content_filter", "moderation", "content rules"],
    ["content_filter: PROHIBITED_CONTENT", "moderation", "content rules"],
    ["SAFETY", "moderation", "content rules"],
    ["sensitive", "moderation", "content rules"],
    ["insufficient_system_resource", "broken", "failed while answering"],
    ["network_error", "broken", "failed while answering"],
    ["error", "broken", "failed while answering"],
    ["tool_calls", "broken", "tool_calls"],
  ])("on the finish reason %s, though its text parses, and keeps its usage", async (finishReason, kind, problem) => {
    const completion = await completionFor(raw(200, completionBody(ANSWER, { finishReason })));
    expect(completion).toMatchObject({ usage: { raw: USAGE }, failure: { kind } });
    expect(completion.failure.problem.en).toContain(problem);
    expect(completion).not.toHaveProperty("text");
  });

  it.each([
    ["blank lines alone", "\n\n\n", "no readable"],
    ["a web page", "\n<html><h1>PRIVATE</h1></html>", "web page"],
    ["half a body", whole.slice(0, 60), "no readable"],
    ["JSON that is no object", "[1]", "no readable"],
    ["no choices", { choices: [] }, "no readable"],
    ["content of an unknown shape", completionBody({ say: "PRIVATE" }), "no readable"],
    ["null content", completionBody(null), "blank"],
    ["reasoning alone", completionBody(" ", { message: { reasoning_content: DRAFT } }), "blank"],
    ["an error", { choices: null, error: { code: 504, message: "PRIVATE" } }, "HTTP 200, 504"],
    ["an error beside an answer", { ...completionBody(ANSWER), error: "PRIVATE" }, "failed while"],
    ["an error in the choice", { choices: [{ message: { content: ANSWER }, error: { code: 401 } }] }, "failed while"],
    ["a stream that never finishes", `${streamed}data: [DONE]\n\n`, "failed while"],
    ["a stream with a torn chunk", `${streamed}data: {"choi\n\n${streamEnd}`, "no readable"],
    ["a stream with an error", streamed + events({ error: { code: 429 } }) + streamEnd, "failed while"],
  ])("as broken for %s", async (_, body, problem) => {
    const completion = await completionFor(raw(200, body));
    expect(completion.failure).toMatchObject({ kind: "broken", problem: expect.stringContaining(problem) });
    expect(JSON.stringify(completion)).not.toMatch(/PRIVATE|say/);
  });

  it.each([
    completionBody("PRIVATE notice", { finishReason: "content_filter", usage: null }),
    completionBody(ANSWER, { message: { refusal: "PRIVATE" }, usage: null }),
  ])("as moderation for a notice or a refusal (%#)", async (body) => {
    const completion = await completionFor(raw(200, body));
    expect(completion).toMatchObject({ usage: null, failure: { kind: "moderation" } });
    expect(JSON.stringify(completion)).not.toContain("PRIVATE");
  });
});

describe("usage", () => {
  it.each([
    [{ prompt_tokens: 90, prompt_tokens_details: { cached_tokens: 64 }, vendor: { x: 1 } }, [90, 64, null]],
    [{ prompt_tokens: 90, prompt_cache_hit_tokens: 32, prompt_tokens_details: { cached_tokens: 32 } }, [90, 32, null]],
    [{ prompt_tokens: 90, cached_tokens: 0, completion_tokens: 0 }, [90, 0, 0]],
    [{ prompt_tokens: 90, cached_tokens: 91 }, [90, null, null]],
    [{ prompt_tokens: -1, completion_tokens: "many", total_tokens: 5 }, [null, null, null]],
    [{ prompt_tokens: 90, completion_tokens: 10, total_tokens: 400 }, [90, null, 310]],
    ["n/a", [null, null, null]],
  ])("is read from %j and kept as it came", async (usage, [input, cachedInput, output]) => {
    const completion = await completionFor(raw(200, completionBody(ANSWER, { usage })));
    expect(completion.usage).toEqual({ raw: usage, input, cachedInput, output });
  });

  it("prices what was written to the cache at a quarter more", async () => {
    const details = { cached_tokens: 200, cache_write_tokens: 400 };
    const { usage } = await completionFor(
      raw(200, completionBody(ANSWER, { usage: { ...USAGE, prompt_tokens_details: details } })),
    );
    const prices = { input: 1e6, cachedInput: 0, output: 0 };
    expect(usedBy({ prices }, 0, usage)).toEqual({ tokens: 730, cost: 100 + 400 * 1.25 });
  });

  it("outlives choices that cannot be read", async () => {
    expect((await completionFor(raw(200, { choices: "?", usage: USAGE }))).usage.raw).toEqual(USAGE);
  });
});

it("reads any JSON under a 200 without throwing, and never as worth repeating", () => {
  const key = fc.constantFrom("choices", "message", "content", "error", "code", "type", "data", "usage", "text");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, true, 429, 503, "", "1302", "text"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value"), { maxKeys: 4 }),
    ),
  }));
  const property = fc.property(value, (body) => {
    const completion = toCompletion({ status: 200, retryAfter: "1", body: JSON.stringify(body) }, undefined, 0);
    expect(completion.failure?.kind).not.toBe("busy");
  });
  fc.assert(property, { seed: 11, numRuns: 2000 });
});
