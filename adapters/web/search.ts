import { z } from "zod";
import { type Clock, defineTexts, SECOND, t } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import type { SearchHit, WebFailure } from "../../src/ports/index.js";
import { openConnections } from "../http/connections.js";
import { exchange } from "../http/exchange.js";

export interface SearchOptions {
  provider: "searxng" | "bocha" | "tavily";
  baseUrl: string;
  apiKey?: string;
}

const SECONDS = 15;
const MAX_BYTES = 2 * 1024 * 1024;
const COUNT = 5;
/** A bad key, no credit, or SearXNG with its JSON off. 432 and 433 are Tavily's, for a plan that is used up. */
const REFUSALS = [401, 402, 403, 432, 433];

/** None repeats the service's answer, which may quote the key. */
const TEXTS = defineTexts("search", {
  refused: (status: number) =>
    t(`搜索服务拒绝了请求（HTTP ${status}）。`, `The search service refused the request (HTTP ${status}).`),
  checkKey: t("请检查 web.search.apiKey 和账户余额。", "Check web.search.apiKey, and the account's credit."),
  allowJson: t(
    "请在 SearXNG 的 settings.yml 里把 json 加入 search.formats。",
    "Add json to search.formats in SearXNG's settings.yml.",
  ),
  status: (status: number) => t(`搜索服务返回了 HTTP ${status}。`, `The search service answered HTTP ${status}.`),
  unanswered: t("搜索服务没有回应。", "The search service did not answer."),
  malformed: t("读不懂搜索服务的回答。", "The search service's answer could not be read."),
});

const words = z.string().catch("");
const results = z
  .object({ results: z.array(z.object({ title: words, url: words, content: words })) })
  .transform((it) => it.results.map(({ title, url, content }) => ({ title, url, snippet: content })));
const webPages = z
  .object({
    data: z.object({
      webPages: z.object({ value: z.array(z.object({ name: words, url: words, snippet: words })).nullish() }).nullish(),
    }),
  })
  .transform(({ data }) =>
    (data.webPages?.value ?? []).map(({ name, url, snippet }) => ({ title: name, url, snippet })),
  );

interface Provider {
  request(query: string): { path: string; body?: object };
  answer: z.ZodType<SearchHit[]>;
}

const PROVIDERS: Record<SearchOptions["provider"], Provider> = {
  searxng: { request: (q) => ({ path: `/search?${new URLSearchParams({ q, format: "json" })}` }), answer: results },
  bocha: { request: (query) => ({ path: "/v1/web-search", body: { query, count: COUNT } }), answer: webPages },
  tavily: { request: (query) => ({ path: "/search", body: { query, max_results: COUNT } }), answer: results },
};

/** The operator chose the service, so it may be on this machine. No redirect is followed, so the key goes nowhere else. */
export async function search(
  { provider, baseUrl, apiKey }: SearchOptions,
  query: string,
  clock: Clock,
  signal: AbortSignal,
): Promise<SearchHit[] | WebFailure> {
  const base = new URL(baseUrl);
  const { path, body } = PROVIDERS[provider].request(query);
  const connections = await openConnections(base, undefined);
  if (!connections) return { problem: TEXTS.unanswered };
  const outcome = await exchange(
    connections,
    {
      origin: base.origin,
      path: base.pathname.replace(/\/+$/, "") + path,
      headers: {
        accept: "application/json",
        ...(body && { "content-type": "application/json" }),
        ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      },
      body: body && JSON.stringify(body),
    },
    { maxBytes: MAX_BYTES, timeout: { clock, ms: SECONDS * SECOND }, signal },
  );
  await connections.destroy();
  if (outcome.kind !== "answered") return { problem: TEXTS.unanswered };
  const { status } = outcome;
  if (REFUSALS.includes(status))
    return { problem: TEXTS.refused(status), fix: provider === "searxng" ? TEXTS.allowJson : TEXTS.checkKey };
  if (status !== 200) return { problem: TEXTS.status(status) };
  return PROVIDERS[provider].answer.safeParse(parseJson(outcome.body.toString())).data ?? { problem: TEXTS.malformed };
}
