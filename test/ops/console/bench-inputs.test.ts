import { expect, it } from "vitest";
import { INPUTS } from "../../../ops/bench/console.js";
import { API } from "../../../ops/console/api/index.js";

it("the benchmark has an input that fits each of the console's reads", () => {
  const reads = Object.entries(API).filter(([, { method }]) => method === "GET");
  const unfit = reads.filter(([name, { schema }]) =>
    (INPUTS[name] ?? [{}]).some((it) => !schema.safeParse(it).success),
  );
  expect(unfit.map(([name]) => name)).toEqual([]);
});
