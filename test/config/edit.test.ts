import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { editConfig } from "../../config/edit.js";
import { fallbackEdits, mainEdits, typedEndpointSchema } from "../../config/endpoint-edits.js";
import { writeFirstConfig } from "../../config/example.js";
import { loadConfig } from "../../config/load.js";
import { homeWith } from "./home.js";

const ENV = { KEY: "sk-from-env", NAME: "阿梨" };
const variable = (name) => `\${${name}}`;

function fileWith(text?) {
  const home = homeWith(text === undefined ? {} : { "config.yaml": text });
  writeFirstConfig(home);
  const plan = (edits) => editConfig(home, edits, ENV);
  return {
    home,
    text: () => readFileSync(join(home, "config.yaml"), "utf8"),
    config: () => loadConfig(home, ENV),
    edit: (...edits) => plan(() => edits),
    main: (typed) => plan(({ written }) => mainEdits(written.model ?? {}, typedEndpointSchema.parse(typed))),
    fallback: (typed) => plan(({ written }) => fallbackEdits(written.model, typedEndpointSchema.parse(typed))),
  };
}

describe("an edit", () => {
  it("changes only its own lines of the first config, for the owner's eyes only", () => {
    const file = fileWith();
    const before = file.text();
    file.edit([["budget", "tokensPerDay"], null], [["model", "apiKey"], "sk-1"]);
    expect(file.text()).toBe(before.replace("5000000", "null").replace('apiKey: ""', 'apiKey: "sk-1"'));
    expect(readdirSync(file.home)).toEqual(["config.yaml"]);
    if (process.platform !== "win32") expect(statSync(join(file.home, "config.yaml")).mode & 0o777).toBe(0o600);
  });

  it("keeps spellings, variables, blanks, line ends and the comment of a removed key", () => {
    const lines = ["console:", "  token: 007", "persona:", `  name: ${variable("NAME")}`, "  aliases:", "budget:"];
    const file = fileWith([...lines, "  tokensPerDay: 9 # mine", ""].join("\r\n"));
    file.edit([["persona", "name"], "阿梨"], [["budget", "tokensPerDay"]]);
    expect(file.text()).toBe([...lines, "  tokensPerDay: # mine", ""].join("\r\n"));
    expect(file.config().budget.tokensPerDay).toBe(5_000_000);
  });

  it.each(["# empty\n", "{}", "owners: # none\npersona: ~\n", "owners:\n  -\n"])("makes what %j lacks", (text) => {
    const file = fileWith(text);
    file.edit([["owners", 0], "qq:1"], [["owners", 1], "qq:2"], [["persona", "name"], "007"]);
    file.edit([["owners", 0]]);
    expect(file.config()).toMatchObject({ owners: ["qq:2"], persona: { name: "007" } });
    expect(file.text().match(/#.*/)?.[0]).toBe(text.match(/#.*/)?.[0]);
  });

  it.each([undefined, "{ persona: { name: a } }"])("stores any text as text, and reads no variable", (start) => {
    const file = fileWith(start);
    const parts = [..."$${}\n\n \t\r#:\"'\\|*&-好\u0000\u0085\u2028\ufeff", variable("KEY"), "\nmcp: x", "null", "---"];
    const texts = fc.array(fc.constantFrom(...parts), { maxLength: 12 }).map((each) => each.join("").trim());
    const isKept = (text) => {
      file.edit([["persona", "instructions"], text]);
      expect(file.config().persona.instructions).toBe(text);
    };
    fc.assert(fc.property(texts, isKept), {
      seed: 7,
      numRuns: 25,
      examples: [[variable("KEY")], [`a\n$${variable("KEY")}`]],
    });
  });

  it.each([
    [[["mcp", "x", "command"], "x"], /only in config.yaml/],
    [[["plugins", "x", "from"], "./x.mjs"], /only in config.yaml/],
    [[["model", "proxy"], "http://127.0.0.1:1"], /only in config.yaml/],
    [[["connectors", 0, "origin"], "http://127.0.0.1:1"], /only in config.yaml/],
    [[["persona", "timezone"], "Mars"], /Nothing was saved.*persona.timezone: write a time zone name/s],
    [[["persona", "instructions"], "好".repeat(90_000)], /over 256 KiB/],
  ])("that is not allowed or not valid leaves the file alone (%#)", (edit, why) => {
    const file = fileWith();
    const before = file.text();
    expect(() => file.edit([["persona", "name"], "新"], edit)).toThrow(why);
    expect(file.text()).toBe(before);
  });

  it("does not reach another key through an anchor", () => {
    const file = fileWith("persona: { name: &n a }\nmcp: { x: { command: *n } }\n");
    expect(() => file.edit([["persona", "name"], "b"])).toThrow(/anchor/);
  });
});

describe("a stored key", () => {
  const [HERE, THERE] = ["http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"];
  const stored = (more = {}) =>
    fileWith(JSON.stringify({ model: { baseUrl: HERE, name: "a", apiKey: variable("KEY"), ...more } }));

  it("stays, as its variable, while the address does", () => {
    const file = stored({ baseUrl: `${HERE}?key=also-secret` });
    file.main({ baseUrl: HERE, name: "b", prices: { input: 1, output: 2 } });
    expect(file.text()).toContain(variable("KEY"));
    expect(file.config().model.main).toMatchObject({
      name: "b",
      baseUrl: `${HERE}?key=also-secret`,
      prices: { output: 2 },
    });
  });

  it("is dropped at a new address, also for all that inherited it", () => {
    const file = stored({ fallbacks: [{ name: "f" }], routes: { reply: { name: "r" } }, embeddings: { name: "e" } });
    file.main({ baseUrl: THERE, name: "a" });
    expect(file.config().model.embeddings.baseUrl).toBe(THERE);
    expect(JSON.stringify(file.config())).not.toContain(ENV.KEY);
  });

  it("does not do for a new provider", () =>
    expect(() => stored().main({ provider: "kimi", name: "a" })).toThrow(/Paste this provider's API key/));

  it.each([
    { fallbacks: [{ name: "f", apiKey: "own" }] },
    { routes: { reply: { name: "r", apiKey: "own" } } },
    { embeddings: { name: "e", apiKey: "own" } },
  ])("in %j holds the main endpoint where it is", (follower) =>
    expect(() => stored(follower).main({ baseUrl: THERE, name: "a", apiKey: "new" })).toThrow(
      /apiKey: a stored key is never sent/,
    ),
  );

  it("goes to a fallback only at its own address", () => {
    const file = stored();
    const keyAfter = (typed) => {
      file.fallback({ name: "f", ...typed });
      return file.config().model.fallbacks[0].apiKey;
    };
    const own = { baseUrl: THERE, apiKey: "own" };
    const steps = [{}, { baseUrl: THERE }, own, { baseUrl: THERE }, { baseUrl: `${THERE}/x` }, own, {}];
    expect(steps.map(keyAfter)).toEqual([ENV.KEY, "", "own", "own", "", "own", ENV.KEY]);
  });
});

it("sends the thinking switch again when another model takes the place of one that refused it", () => {
  const form = "json: none, extraBody: { thinking: null, reasoning_effort: low, top_p: 0.9 }";
  const file = fileWith(`model: { provider: glm, name: a, apiKey: k, ${form} }`);
  const sent = () => [file.config().model.main.json, file.config().model.main.extraBody];
  file.main({ provider: "glm", name: "a", apiKey: "newer" });
  expect(sent()).toEqual(["none", { reasoning_effort: "low", top_p: 0.9 }]);
  file.main({ provider: "glm", name: "b" });
  expect(sent()).toEqual(["none", { thinking: { type: "disabled" }, top_p: 0.9 }]);
});
