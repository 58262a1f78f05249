import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { Agent, type Dispatcher, request } from "undici";
import { type Clock, type CodedText, defineTexts, SECOND, t } from "../../src/base/index.js";
import { MEGABYTE } from "../../src/features/senses/index.js";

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

const REDIRECTS = [301, 302, 303, 307, 308];

export interface GuardOptions {
  /** Of the body, both as it comes and unpacked. */
  maxMegabytes: number;
  /** For all of a fetch, with its redirects. */
  seconds: number;
  maxRedirects: number;
  /** Hosts that may be private, each with or without a port. */
  allowHosts: readonly string[];
  headers?: Record<string, string>;
}

/** The caller words `stoppedBy`, since it knows which setting lifts that. */
export type Fetched =
  | { bytes: Buffer; contentType?: string }
  | { stoppedBy: "privateAddress"; host: string }
  | { stoppedBy: "tooLarge" | "timedOut" }
  | { problem: CodedText };

export interface Guard {
  /** Never rejects. */
  fetch(url: string, signal: AbortSignal): Promise<Fetched>;
  close(): Promise<void>;
}

const TEXTS = defineTexts("download", {
  notHttp: t("它的地址不是 http 或 https。", "Its address is not http or https."),
  status: (status: number) => t(`它的服务器返回了 HTTP ${status}。`, `Its server answered HTTP ${status}.`),
  redirected: (times: number) => t(`它跳转了超过 ${times} 次。`, `It was redirected more than ${times} times.`),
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
export function createGuard(options: GuardOptions, clock: Clock): Guard {
  const { seconds, maxRedirects, allowHosts } = options;
  const maxBytes = Math.floor(options.maxMegabytes * MEGABYTE);
  const guarded = new Agent({ connect: { lookup: lookupPublic } });
  const trusting = new Agent();

  function dispatcherFor({ host, hostname }: URL): Dispatcher {
    if (allowHosts.includes(host) || allowHosts.includes(hostname)) return trusting;
    // An address that is written out is never looked up.
    const literal = hostname.replace(/^\[|\]$/g, "");
    if (isIP(literal) && !isPublic(literal)) throw new PrivateAddress(host);
    return guarded;
  }

  async function get(url: URL, redirects: number, signal: AbortSignal): Promise<Fetched> {
    if (!/^https?:$/.test(url.protocol)) return { problem: TEXTS.notHttp };
    const response = await request(url, { dispatcher: dispatcherFor(url), headers: options.headers, signal });
    const { statusCode, headers, body } = response;
    if (statusCode === 200) return collect(response);
    await body.dump();
    if (!REDIRECTS.includes(statusCode)) return { problem: TEXTS.status(statusCode) };
    if (redirects === maxRedirects) return { problem: TEXTS.redirected(maxRedirects) };
    return get(new URL(String(headers.location), url), redirects + 1, signal);
  }

  async function collect({ headers, body }: Dispatcher.ResponseData): Promise<Fetched> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > maxBytes) return { stoppedBy: "tooLarge" };
      chunks.push(chunk);
    }
    const packed = Buffer.concat(chunks);
    const encoding = String(headers["content-encoding"]).toLowerCase();
    const unpack = encoding === "br" ? promisify(brotliDecompress) : /gzip|deflate/.test(encoding) && promisify(unzip);
    const bytes = unpack ? await unpack(packed, { maxOutputLength: maxBytes }) : packed;
    return { bytes, contentType: [headers["content-type"]].flat().at(-1) };
  }

  return {
    async fetch(url, signal) {
      const timeout = new AbortController();
      const timer = clock.setTimeout(() => timeout.abort(), seconds * SECOND);
      try {
        return await get(new URL(url), 0, AbortSignal.any([signal, timeout.signal]));
      } catch (error) {
        if (error instanceof PrivateAddress) return { stoppedBy: "privateAddress", host: error.host };
        if (timeout.signal.aborted) return { stoppedBy: "timedOut" };
        const { code } = error as NodeJS.ErrnoException;
        if (code === "ERR_BUFFER_TOO_LARGE") return { stoppedBy: "tooLarge" };
        // An error's message can quote the URL, which holds a key.
        return { problem: TEXTS.failed(code) };
      } finally {
        clock.clearTimeout(timer);
      }
    },
    close: () => Promise.all([guarded.destroy(), trusting.destroy()]).then(() => {}),
  };
}
