import { type Clock, defineTexts, t } from "../../src/base/index.js";
import { tooLarge } from "../../src/features/senses/index.js";
import type { Senses } from "../../src/ports/index.js";
import { createGuard } from "../http/guard.js";

const MAX_REDIRECTS = 3;

export interface DownloadOptions {
  maxMegabytes: number;
  downloadSeconds: number;
  allowHosts: readonly string[];
}

const TEXTS = defineTexts("download", {
  privateAddress: (host: string) =>
    t(
      `${host} 是内网地址。如果信任它，请把它加入 senses.allowHosts。`,
      `${host} is at a private address. If you trust it, add it to senses.allowHosts.`,
    ),
  timedOut: (seconds: number) =>
    t(`下载超过了 ${seconds} 秒（senses.downloadSeconds）。`, `It took over ${seconds} s (senses.downloadSeconds).`),
});

/** Fetches media through the guard, and names the setting that stopped a download. */
export function createDownloader(
  { maxMegabytes, downloadSeconds: seconds, allowHosts }: DownloadOptions,
  clock: Clock,
): Pick<Senses, "download"> & { close(): Promise<void> } {
  const { fetch, close } = createGuard({ maxMegabytes, seconds, allowHosts, maxRedirects: MAX_REDIRECTS }, clock);
  return {
    async download(url, signal) {
      const fetched = await fetch(url, signal);
      if ("bytes" in fetched) return { bytes: fetched.bytes };
      if ("problem" in fetched) return fetched;
      if (fetched.stoppedBy === "privateAddress") return { problem: TEXTS.privateAddress(fetched.host) };
      return fetched.stoppedBy === "tooLarge" ? tooLarge(maxMegabytes) : { problem: TEXTS.timedOut(seconds) };
    },
    close,
  };
}
