import { expect } from "vitest";
import { Text } from "../../src/base/text.js";

// A test may expect a text by its English. Two texts are still compared whole.
expect.addEqualityTesters([
  (a, b) => {
    const [text, other] = a instanceof Text ? [a, b] : [b, a];
    return text instanceof Text && typeof other === "string" ? text.en === other : undefined;
  },
]);

// Vitest asks these matchers before any equality tester, so they have to learn it themselves.
for (const matcher of [expect.stringContaining(""), expect.stringMatching("")]) {
  const prototype = Object.getPrototypeOf(matcher);
  const match = prototype.asymmetricMatch;
  prototype.asymmetricMatch = function (value) {
    return match.call(this, value instanceof Text ? value.en : value);
  };
}
