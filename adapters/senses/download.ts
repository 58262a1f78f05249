import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { Agent, type Dispatcher, request } from "undici";
import { type Clock, defineTexts, SECOND, t } from "../../src/base/index.js";
import { MEGABYTE, tooLarge } from "../../src/features/senses/index.js";
import type { Senses, Unread } from "../../src/ports/index.js";

function listOf(family: "ipv4" | "ipv6", ...subnets: string[]): BlockList {
  const list = new BlockList();
  for (const [address = "", bits] of subnets.map((it) => it.split("/"))) list.addSubnet(address, Number(bits), family);
  return list;
}

const SPECIAL_V4 = listOf(
  "ipv4",
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
);
const GLOBAL_V6 = listOf("ipv6", "2000::/3");
/** Teredo and 6to4, which wrap an IPv4 address of any kind. */
const TUNNELS_V6 = listOf("ipv6", "2001::/32", "2002::/16");

/** False for private, loopback, link-local and reserved addresses, and for what is no address at all. */
export function isPublic(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, "ipv4");
  return isIP(address) === 6 && GLOBAL_V6.check(address, "ipv6") && !TUNNELS_V6.check(address, "ipv6");
}

const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface DownloadOptions {
  maxMegabytes: number;
  downloadSeconds: number;
  /** Hosts that may be private, each with or without a port. */
  allowHosts: readonly string[];
}

type Download = { bytes: Uint8Array } | Unread;

const TEXTS = defineTexts("download", {
  privateAddress: (host: string) =>
    t(
      `${host} 是内网地址。如果信任它，请把它加入 senses.allowHosts。`,
      `${host} is at a private address. If you trust it, add it to senses.allowHosts.`,
    ),
  notHttp: t("它的地址不是 http 或 https。", "Its address is not http or https."),
  status: (status: number) => t(`它的服务器返回了 HTTP ${status}。`, `Its server answered HTTP ${status}.`),
  redirected: (times: number) => t(`它跳转了超过 ${times} 次。`, `It was redirected more than ${times} times.`),
  timedOut: (seconds: number) =>
    t(`下载超过了 ${seconds} 秒（senses.downloadSeconds）。`, `It took over ${seconds} s (senses.downloadSeconds).`),
  failed: (code?: string) => t(`下载失败（${code ?? "原因不明"}）。`, `It could not be fetched (${code}).`),
});

class PrivateAddress extends Error {
  constructor(readonly host: string) {
    super();
  }
}

/** The socket connects to the very addresses that are checked here, so a name cannot change its answer in between. */
const lookupPublic: LookupFunction = (hostname, options, done) =>
  lookup(hostname, options, (error, found, family) => {
    if (error) return done(error, found, family);
    const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
    done(addresses.every(isPublic) ? null : new PrivateAddress(hostname), found, family);
  });

/** Fetches what strangers link to. It takes no proxy, which would do the connecting and so bypass the address rule. */
export function createDownloader(
  { maxMegabytes, downloadSeconds, allowHosts }: DownloadOptions,
  clock: Clock,
): Pick<Senses, "download"> & { close(): Promise<void> } {
  const guarded = new Agent({ connect: { lookup: lookupPublic } });
  const trusting = new Agent();

  function dispatcherFor({ host, hostname }: URL): Dispatcher {
    if (allowHosts.includes(host) || allowHosts.includes(hostname)) return trusting;
    // An address that is written out is never looked up.
    const literal = hostname.replace(/^\[|\]$/g, "");
    if (isIP(literal) && !isPublic(literal)) throw new PrivateAddress(host);
    return guarded;
  }

  async function get(url: URL, redirects: number, signal: AbortSignal): Promise<Download> {
    if (!/^https?:$/.test(url.protocol)) return { problem: TEXTS.notHttp };
    const { statusCode, headers, body } = await request(url, { dispatcher: dispatcherFor(url), signal });
    if (statusCode === 200) return collect(body);
    await body.dump();
    if (!REDIRECTS.includes(statusCode)) return { problem: TEXTS.status(statusCode) };
    if (redirects === MAX_REDIRECTS) return { problem: TEXTS.redirected(MAX_REDIRECTS) };
    return get(new URL(String(headers.location), url), redirects + 1, signal);
  }

  async function collect(body: AsyncIterable<Buffer>): Promise<Download> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > maxMegabytes * MEGABYTE) return tooLarge(maxMegabytes);
      chunks.push(chunk);
    }
    return { bytes: Buffer.concat(chunks) };
  }

  return {
    async download(url, signal) {
      const timeout = new AbortController();
      const timer = clock.setTimeout(() => timeout.abort(), downloadSeconds * SECOND);
      try {
        return await get(new URL(url), 0, AbortSignal.any([signal, timeout.signal]));
      } catch (error) {
        if (error instanceof PrivateAddress) return { problem: TEXTS.privateAddress(error.host) };
        if (timeout.signal.aborted) return { problem: TEXTS.timedOut(downloadSeconds) };
        // An error's message can quote the URL, which holds a key.
        return { problem: TEXTS.failed((error as NodeJS.ErrnoException).code) };
      } finally {
        clock.clearTimeout(timer);
      }
    },
    close: () => Promise.all([guarded.destroy(), trusting.destroy()]).then(() => {}),
  };
}
