import { expect, it } from "vitest";
import { load, refusal } from "./home.js";

const withConnectors = (...overrides) => ({
  connectors: overrides.map((keys) => ({ type: "onebot", id: "qq", listen: 7001, token: "t", ...keys })),
});

it.each([
  [7001, "127.0.0.1"],
  ["7001", "127.0.0.1"],
  ["0.0.0.0:7001", "0.0.0.0"],
  ["localhost:7001", "localhost"],
  ["[::1]:7001", "::1"],
])("listens on %j", (listen, host) => {
  expect(load(withConnectors({ listen })).connectors[0].listen).toEqual({ host, port: 7001 });
});

it("dials out with a url", () => {
  const [connector] = load(
    withConnectors({ listen: undefined, url: "ws://127.0.0.1:7002", account: 52001 }),
  ).connectors;
  expect(connector).toMatchObject({ url: "ws://127.0.0.1:7002", account: "52001" });
});

it("shares an address between accounts", () => {
  expect(load(withConnectors({ account: 52001 }, { id: "alt", account: 52002 })).connectors).toHaveLength(2);
});

it.each([
  [[{ listen: "ws://127.0.0.1:7001" }], "connectors[0].listen: write a port"],
  [[{ listen: 70000 }], "connectors[0].listen: write a port"],
  [[{ listen: "[nope]:7001" }], "connectors[0].listen: write a port"],
  [[{ listen: undefined, url: "http://127.0.0.1:7002" }], "connectors[0].url: write a whole address"],
  [[{ url: "ws://127.0.0.1:7002" }], "exactly one of listen"],
  [[{ token: " " }], "connectors[0].token: is empty"],
  [[{ id: "a:b" }], "connectors[0].id: use up to 32"],
  [[{ id: "terminal" }], "reserved"],
  [[{ account: "me" }], "connectors[0].account: write the persona's QQ number"],
  [[{ groups: { deny: ["610，611"] } }], "groups.deny[0]: write group numbers with plain commas"],
  [[{}, { listen: 7002 }], "connectors[1].id: an earlier connector has this id"],
  [[{}, { id: "alt", account: 52002 }], "connectors[0].account: is missing"],
  [[{ account: 52001 }, { id: "alt", account: "52001" }], "connectors[1].account: an earlier connector"],
  [[{ listen: 6180 }], "console.listen: a connector listens on this address too"],
])("refuses %j", (overrides, explanation) => {
  expect(refusal(withConnectors(...overrides))).toContain(explanation);
});
