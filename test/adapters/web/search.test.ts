import { describe, expect, it } from "vitest";
import { webSchema } from "../../../config/web.js";
import { webOf } from "../../../ops/parts/optional.js";
import { SEARCH_KEY, startSearchServices, startSite } from "../../simulators/web.js";
import { FakeClock } from "../../support/fake-clock.js";

const ask = (search) =>
  webOf({ web: webSchema.parse({ search }) }, new FakeClock()).search("多肉 & 水", new AbortController().signal);

describe("search services", () => {
  it.each([
    ["searxng", "/searxng/", {}],
    ["bocha", "", { apiKey: SEARCH_KEY }],
    ["tavily", "", { apiKey: SEARCH_KEY }],
  ])("%s gives titles, addresses and snippets", async (provider, path, key) => {
    const { url } = await startSearchServices();
    expect(await ask({ provider, baseUrl: url + path, ...key })).toEqual([
      { title: "多肉 & 水", url: "https://example.com/a", snippet: "摘要" },
    ]);
  });

  it("name the fix for a refusal, and never the key", async () => {
    const { url: baseUrl } = await startSearchServices();
    const refused = await ask({ provider: "tavily", baseUrl, apiKey: "wrong-key" });
    expect(refused.fix.en).toContain("web.search.apiKey");
    expect(JSON.stringify(refused)).not.toContain("wrong-key");
    expect((await ask({ provider: "searxng", baseUrl })).fix.en).toContain("search.formats");
  });

  it.each([
    ["HTTP 302", (response) => response.writeHead(302, { location: "/elsewhere" }).end()],
    ["could not be read", (response) => response.end("<html>")],
    ["did not answer", (response) => response.destroy()],
  ])("are asked once, and a passing failure has no fix: %s", async (why, handle) => {
    const { url, requests } = await startSite(handle);
    const { problem, fix } = await ask({ provider: "bocha", baseUrl: url, apiKey: SEARCH_KEY });
    expect([problem.en, fix, requests.length]).toEqual([expect.stringContaining(why), undefined, 1]);
  });
});
