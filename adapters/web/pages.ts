import pLimit from "p-limit";
import { type Clock, defineTexts, t } from "../../src/base/index.js";
import type { Page, WebFailure } from "../../src/ports/index.js";
import { ChildReader } from "../child/reader.js";
import { createGuard } from "../http/guard.js";
import type { Body } from "./main-text.js";

const FETCHING = { maxMegabytes: 3, seconds: 15, maxRedirects: 5 };
const READING = { seconds: 10, heapMib: 256 };
const AT_ONCE = 2;
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; persona-bridge)",
  accept: "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.1",
  "accept-encoding": "gzip, br",
};

const TEXTS = defineTexts("page", {
  privateAddress: t(
    "它在内网，而且不在 web.allowHosts 里。",
    "It is at a private address that is not in web.allowHosts.",
  ),
  tooLarge: t(`它超过了 ${FETCHING.maxMegabytes} MB。`, `It is larger than ${FETCHING.maxMegabytes} MB.`),
  timedOut: t(`下载超过了 ${FETCHING.seconds} 秒。`, `It took over ${FETCHING.seconds} s.`),
  notPage: t("它不是网页或文本。", "It is not a page or a text."),
  busy: t("正在读的网页太多了。", "Too many pages are being read just now."),
  heavy: t("它太复杂，读不了。", "It is too complex to read."),
  empty: t("它没有正文，可能需要登录或运行脚本。", "It has no text. It may need a login, or scripts."),
});

const reading = pLimit(AT_ONCE);

export interface PageOptions {
  allowHosts: readonly string[];
  /** The built `child.js`. */
  program: string;
}

/** Each page is parsed in a process of its own, so that none can hold up a reply or use up the bridge's memory. */
export async function readPage(
  { allowHosts, program }: PageOptions,
  url: string,
  clock: Clock,
  signal: AbortSignal,
): Promise<Page | WebFailure> {
  const guard = createGuard({ ...FETCHING, allowHosts, headers: HEADERS }, clock);
  const fetched = await guard.fetch(url, signal).finally(guard.close);
  if ("problem" in fetched) return fetched;
  if ("stoppedBy" in fetched) return { problem: TEXTS[fetched.stoppedBy] };
  const { bytes, contentType = "text/html" } = fetched;
  const isHtml = /^\s*(text\/html|application\/xhtml)/i.test(contentType);
  if (!isHtml && !/^\s*(text\/|application\/json)/i.test(contentType)) return { problem: TEXTS.notPage };
  // A turn that waited in a long line would keep other chats from theirs.
  if (reading.pendingCount >= AT_ONCE) return { problem: TEXTS.busy };
  const charset = /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1];
  const reader = new ChildReader<Body, Page>(program, clock, READING);
  const page = await reading(() => reader.read({ bytes, isHtml, charset })).catch(() => null);
  reader.close();
  if (!page || "reason" in page) return { problem: TEXTS.heavy };
  return page.text ? page : { problem: TEXTS.empty };
}
