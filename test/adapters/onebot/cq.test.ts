import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseCq } from "../../../adapters/onebot/cq.js";
import { text, toCq } from "../../simulators/napcat-account.js";

describe("parseCq", () => {
  it("splits a pair at its first = and unescapes once", () => {
    expect(parseCq("&amp;#91;&#44;[CQ:image,url=a?b=1&amp;c=2&#44;3,flag][CQ:shake]")).toEqual([
      text("&#91;&#44;"),
      { type: "image", data: { url: "a?b=1&c=2,3" } },
      { type: "shake", data: {} },
    ]);
  });

  it("leaves an escaped or unfinished code as text", () => {
    expect(parseCq("&#91;CQ:at,qq=all&#93; [CQ:at,qq=1")).toEqual([text("[CQ:at,qq=all] [CQ:at,qq=1")]);
  });

  it("stays quick on a million unfinished codes", () => {
    const began = performance.now();
    expect(parseCq("[CQ:a,b=".repeat(1_000_000))).toHaveLength(1);
    expect(performance.now() - began).toBeLessThan(3000);
  });

  it("undoes the encoding of any message", () => {
    const unit = fc.constantFrom("[", "]", "&", ",", "=", "[CQ:", "&amp;", "&#91;", "&#44;", "猫", "\n", "😀");
    const tricky = fc.string({ unit, minLength: 1 });
    const code = fc.record({
      type: fc.constantFrom("at", "image"),
      data: fc.dictionary(fc.constantFrom("qq", "url", "file"), tricky),
    });
    const message = fc.array(fc.tuple(tricky.map(text), code)).map((pairs) => pairs.flat());
    fc.assert(
      fc.property(message, (segments) => void expect(parseCq(toCq(segments))).toEqual(segments)),
      { seed: 11, numRuns: 300 },
    );
  });
});

it("reads any bytes as segments, and leaves those with no code or escape as they are", () => {
  const bytes = fc.uint8Array({ maxLength: 40 }).map((it) => Buffer.from(it).toString());
  const pieces = fc.array(fc.oneof(bytes, fc.constantFrom("[CQ:", "[CQ:at,", "]", ",", "=", "&#")));
  const property = fc.property(pieces, (parts) => {
    const text = parts.join("");
    const segments = parseCq(text);
    for (const segment of segments) expect(segment).toEqual({ type: expect.any(String), data: expect.any(Object) });
    if (text && !/\[CQ:|&/.test(text)) expect(segments).toEqual([{ type: "text", data: { text } }]);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
