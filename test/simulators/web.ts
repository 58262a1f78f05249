import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A site on loopback that notes what it is asked. */
export async function startSite(handle: (response: ServerResponse, request) => unknown) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    requests.push(request);
    handle(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${Object(server.address()).port}`;
  return { server, requests, host, url: `http://${host}` };
}

export const SEARCH_KEY = "sk-search-41c7";

/** SearXNG under `/searxng`, Bocha and Tavily. Each finds one page, titled with the query. */
export function startSearchServices(found = "https://example.com/a") {
  return startSite((response, { method, url, headers, body }) => {
    const answer = (status, json) => response.writeHead(status).end(JSON.stringify(json));
    const { pathname, searchParams } = new URL(url, "http://site");
    const results = (title) => ({ query: title, results: [{ title, url: found, content: "摘要", score: 1 }] });
    if (pathname === "/searxng/search" && searchParams.get("format") === "json")
      return answer(200, results(searchParams.get("q")));
    if (method !== "POST" || headers["content-type"] !== "application/json") return answer(403, {});
    if (headers.authorization !== `Bearer ${SEARCH_KEY}`) return answer(401, { message: headers.authorization });
    const { query } = JSON.parse(body);
    if (pathname === "/search") return answer(200, results(query));
    if (pathname !== "/v1/web-search") return answer(404, {});
    const value = [{ name: query, url: found, snippet: "摘要", language: null }];
    return answer(200, { code: 200, msg: null, data: { _type: "SearchResponse", webPages: { value } } });
  });
}
