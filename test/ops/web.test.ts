import { expect, it } from "vitest";
import { say } from "../simulators/model.js";
import { SEARCH_KEY, startSearchServices, startSite } from "../simulators/web.js";
import { prepareBridge, until } from "../support/bridge.js";

it("a running bridge takes up the web, searches and reads a result, and shows the key nowhere", async () => {
  const site = await startSite((response) => response.end("<title>浇水</title><p>干透再浇</p>"));
  const service = await startSearchServices(`${site.url}/guide`);
  const bridge = await prepareBridge({ logLevel: "debug" });
  const { qq, model } = bridge;
  model.script = ({ prompt }) => {
    if (prompt.includes("干透再浇")) return say("读到了");
    const tool = prompt.includes("/guide")
      ? { name: "web.read", arguments: { url: `${site.url}/guide` } }
      : { name: "web.search", arguments: { query: "多肉" } };
    return { tools: [tool] };
  };
  await bridge.start();
  const search = { provider: "bocha", baseUrl: service.url, apiKey: SEARCH_KEY };
  bridge.configure({ web: { read: true, allowHosts: [site.host], search } });
  await until(() => bridge.output.includes("The config is reloaded"));
  qq.private(20001, "多肉怎么浇水");
  await qq.sees("private:20001", "读到了");
  expect(JSON.stringify([bridge.output, model.calls.map(({ prompt }) => prompt), site.requests])).not.toContain(
    SEARCH_KEY,
  );
});
