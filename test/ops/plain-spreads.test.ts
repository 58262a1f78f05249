import { expect, it } from "vitest";
import { withPlainSpreads } from "../../ops/cli/plain-spreads.js";

it.each([
  ['({ ...{ a: "小满🌱", b: 1 }, b: { ...{ c: 2 }, d: 3 } })', 2],
  ["({ ...{ a: 1 }, __proto__: null })", 0],
  ['(({ ...rest }) => [rest, "{ ...a, b }"])({ a: 1, ...{ b: 2 } })', 0],
])("the bundle's rewriting of %s changes %i spreads and no value", (code, count) => {
  const rewritten = withPlainSpreads(code);
  expect(rewritten.split("Object.prototype")).toHaveLength(count + 1);
  expect(new Function(`return ${rewritten}`)()).toStrictEqual(new Function(`return ${code}`)());
});
