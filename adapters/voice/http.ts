import type { Dispatcher } from "undici";
import { defineTexts, t } from "../../src/base/index.js";
import { openConnections } from "../http/connections.js";
import { exchange } from "../http/exchange.js";
import { type Failed, failed } from "./engine.js";

/** Over a minute of speech at any usual sample rate. */
const MAX_BYTES = 8 * 1024 * 1024;

const TEXTS = defineTexts("voice.http", {
  badProxy: t("代理地址无效。", "The proxy's address is not valid."),
  correctProxy: t("请改正 HTTP_PROXY 或 HTTPS_PROXY。", "Correct HTTP_PROXY or HTTPS_PROXY."),
  busy: t("语音引擎忙得太久。", "The engine was busy for too long."),
  waitLonger: t("请调高它的 timeoutSeconds。", "Raise its timeoutSeconds."),
  unreachable: t("连不上语音引擎。", "The engine could not be reached."),
  disconnected: t("与语音引擎的连接断了。", "The connection to the engine broke."),
  checkEngine: t(
    "请检查它在 speech.engines 里的地址，并确认它在运行。",
    "Check its address in speech.engines, and that it is running.",
  ),
  tooLarge: t("音频超过了 8 MiB。", "The audio is over 8 MiB."),
  sayLess: t("请调低 maxCharacters。", "Lower maxCharacters."),
  timedOut: t("超时了，没有收到音频。", "No audio came in time."),
  raiseTimeout: t("请调高引擎的 timeoutSeconds。", "Raise the engine's timeoutSeconds."),
});

export interface Answer {
  status: number;
  body: Buffer;
}

/** An engine's HTTP API. No request is repeated or redirected. */
export class Http {
  readonly #base: URL;
  readonly #headers: Record<string, string>;
  readonly #connections: Promise<Dispatcher | undefined>;

  constructor(base: string, { apiKey, proxy }: { apiKey?: string; proxy?: string } = {}) {
    this.#base = new URL(base);
    this.#headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    this.#connections = openConnections(this.#base, proxy);
  }

  /** Posts `json`, or without it makes a GET. */
  async call(path: string, signal: AbortSignal, json?: object): Promise<Answer | Failed> {
    const dispatcher = await this.#connections;
    if (!dispatcher) return failed("busy", TEXTS.badProxy, TEXTS.correctProxy);
    if (signal.aborted) return failed("busy", TEXTS.busy, TEXTS.waitLonger);
    const request = {
      origin: this.#base.origin,
      path: this.#base.pathname.replace(/\/+$/, "") + path,
      headers: this.#headers,
      body: json && JSON.stringify(json),
    };
    const reply = await exchange(dispatcher, request, { maxBytes: MAX_BYTES, signal });
    if (reply.kind === "answered") return reply;
    if (reply.kind === "unwritten") return failed("busy", TEXTS.unreachable, TEXTS.checkEngine);
    if (reply.why === "tooLarge") return failed("broken", TEXTS.tooLarge, TEXTS.sayLess, reply.status);
    return reply.why === "cancelled"
      ? failed("broken", TEXTS.timedOut, TEXTS.raiseTimeout)
      : failed("broken", TEXTS.disconnected, TEXTS.checkEngine);
  }

  async close(): Promise<void> {
    await (await this.#connections)?.destroy();
  }
}
