import { once } from "node:events";
import { connect } from "node:net";
import type { Dispatcher } from "undici";

/** A parsed URL spells each address in one way. 0.0.0.0 is what local model servers print as their own. */
const THIS_MACHINE = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/** As curl does, takes `127.0.0.1:7890` for an HTTP proxy. */
function proxyFromEnvironment(name: string): string {
  const proxy = (process.env[name] || process.env[name.toUpperCase()] || "").trim();
  return !proxy || proxy.includes("://") ? proxy : `http://${proxy}`;
}

/**
 * The connection pool for an endpoint, or undefined if its proxy's address is not valid. Loading undici takes about
 * 20 MB and over 100 ms, so it waits for the first call.
 */
export async function openConnections(url: URL, proxy: string | undefined): Promise<Dispatcher | undefined> {
  const { Agent, EnvHttpProxyAgent, ProxyAgent } = await import("undici");
  if (THIS_MACHINE.test(url.hostname)) return new Agent();
  try {
    if (proxy) return new ProxyAgent(proxy);
    return new EnvHttpProxyAgent({
      httpProxy: proxyFromEnvironment("http_proxy"),
      httpsProxy: proxyFromEnvironment("https_proxy"),
    });
  } catch {
    return undefined;
  }
}

const KNOCK_MS = 4000;

/** Whether nothing takes a connection at an address. It sends nothing, and cannot tell from behind a proxy. */
export async function isUnreachable(url: URL, proxy: string | undefined): Promise<boolean> {
  const isProxied = proxy || proxyFromEnvironment("https_proxy") || proxyFromEnvironment("http_proxy");
  if (isProxied && !THIS_MACHINE.test(url.hostname)) return false;
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const socket = connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(KNOCK_MS) });
    return false;
  } catch {
    return true;
  } finally {
    socket.destroy();
  }
}
