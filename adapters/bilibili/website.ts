import type { Text } from "../../src/base/index.js";
import { HOUR, MINUTE, SECOND } from "../../src/base/index.js";
import type { SendOutcome } from "../../src/ports/index.js";
import type { Cookies, Credentials } from "./credentials.js";
import type { Files } from "./files.js";
import { causeOf, Http, type Reply, type SiteRequest } from "./http.js";
import { type Identity, identityIn, keepDevice, LOGIN_CHECK, loadDevice, NEW_DEVICE, sign } from "./identity.js";
import type { BilibiliOptions } from "./options.js";
import { judgeWrite, pauseFor } from "./outcome.js";
import type { Pauses } from "./pauses.js";
import { CAUSES } from "./reasons.js";
import type { Answer, Call, Context, Site } from "./surface.js";

const CHECK_EVERY_MS = 6 * HOUR;
/** A write cannot be tried again with a new key, so it is not signed with an old one. */
const FRESH_KEY_MS = 10 * MINUTE;
const [NO_LOGIN, BAD_CSRF] = [-101, -111];
const SERVER_FAULTS = [-500, -503, -504];

/** Each path backs off alone, and so does each private chat, so that a broken one does not starve the rest. */
function faultKey({ path, query }: Call): string {
  return `${path} ${query?.talker_id ?? ""}`;
}

export interface WebsitePorts {
  context: Context;
  options: BilibiliOptions;
  files: Files;
  pauses: Pauses;
  /** The account's standing may have changed. */
  onChange(): void;
}

/** The website, for the length of one login. */
export class Website implements Site {
  credentials: Credentials;
  /** Unknown until the first login check has passed. */
  identity: Identity | undefined;
  /** Why the website is taken for unreachable. Until a login check passes, nothing else is read. */
  outage: Text | undefined;
  isExpired = false;
  readonly #ports: WebsitePorts;
  readonly #http: Http;
  readonly #faults = new Map<string, { delayMs: number; until: number }>();
  #device: Cookies | undefined;
  #checkedAt = 0;
  #checkAt = 0;
  #badCsrfs = 0;

  constructor(credentials: Credentials, ports: WebsitePorts) {
    this.credentials = credentials;
    this.#ports = ports;
    this.#http = new Http(ports.options, ports.context.clock);
    this.#device = credentials.cookies.buvid3 ? {} : loadDevice(ports.files);
  }

  get uid(): string {
    return this.identity?.uid ?? "";
  }

  get userAgent(): string {
    return this.#http.userAgent;
  }

  get deviceId(): string {
    return this.#cookies.buvid3 ?? "";
  }

  async checkIfDue(): Promise<void> {
    if (this.#now >= this.#checkAt) await this.#check();
  }

  doubtLogin(): void {
    this.#checkAt = Math.min(this.#checkAt, this.#checkedAt + MINUTE);
    this.#ports.onChange();
  }

  async read(call: Call): Promise<Answer | null> {
    if (this.outage || this.#isBackingOff(call)) return null;
    let reply = await this.#ask(call, undefined, true);
    if (pauseFor(reply) === "risk") {
      await this.#check();
      reply = await this.#ask(call);
    }
    if (reply.kind === "withheld" || pauseFor(reply)) return null;
    const answer = reply.kind === "answered" && reply.status === 200 ? reply.answer : undefined;
    if (answer && !SERVER_FAULTS.includes(answer.code)) {
      this.#faults.delete(faultKey(call));
      return [NO_LOGIN, BAD_CSRF].includes(answer.code) ? null : answer;
    }
    this.#backOff(call, reply);
    // It may be one chat's trouble, so only the login check declares an outage.
    if (reply.kind !== "answered") this.#checkSoon();
    return null;
  }

  async write(call: Call, form: Record<string, string>): Promise<Answer | SendOutcome> {
    if (call.isSigned && this.#now - this.#checkedAt > FRESH_KEY_MS) await this.#check();
    return judgeWrite(await this.#ask(call, form));
  }

  /** For the login's own upkeep, which needs more of a reply than its answer. */
  exchange(call: Call, form?: Record<string, string>): Promise<Reply> {
    return this.#ask(call, form);
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  get #now(): number {
    return this.#ports.context.clock.now();
  }

  get #cookies(): Cookies {
    return { ...this.#device, ...this.credentials.cookies };
  }

  /** Asks who is logged in, which also brings the signing key. */
  async #check(): Promise<void> {
    if (this.#isBackingOff(LOGIN_CHECK)) return;
    const reply = await this.#ask(this.#device ? LOGIN_CHECK : NEW_DEVICE);
    if (reply.kind === "withheld") return;
    if (!this.#device) {
      this.#device = keepDevice(this.#ports.files, reply);
      if (this.#device) return this.#check();
    }
    const identity = identityIn(reply);
    if (identity === "logged_out") {
      this.isExpired = true;
    } else if (identity) {
      this.identity = identity;
      this.outage = undefined;
      this.#faults.delete(faultKey(LOGIN_CHECK));
      this.#checkedAt = this.#now;
      this.#checkAt = this.#now + CHECK_EVERY_MS;
    } else {
      this.outage = causeOf(reply);
      this.#checkAt = 0;
      this.#backOff(LOGIN_CHECK, reply);
    }
  }

  #checkSoon(): void {
    this.#checkAt = 0;
    this.#ports.onChange();
  }

  /** `mayRetry` spares the first failed risk check its pause, since a changed signing key looks the same. */
  #ask(call: Call, form?: Record<string, string>, mayRetry = false): Promise<Reply> {
    const { pauses } = this.#ports;
    return this.#http.ask(
      () => {
        if (this.isExpired) return CAUSES.expired;
        return pauses.stopping("calls") ? CAUSES.paused : this.#requestFor(call, form);
      },
      (reply) => {
        const pause = pauseFor(reply);
        const code = reply.kind === "answered" ? reply.answer?.code : undefined;
        if (form) this.#badCsrfs = code === BAD_CSRF ? this.#badCsrfs + 1 : 0;
        // The stored cookies were read again after the first, and a revoked login can pass the login check.
        if (this.#badCsrfs > 1) this.isExpired = true;
        if (pause === "risk" && mayRetry) return;
        if (pause) pauses.begin(pause);
        if (pause || code === NO_LOGIN || code === BAD_CSRF) this.#checkSoon();
      },
    );
  }

  #requestFor({ host, path, query = {}, isSigned }: Call, form?: Record<string, string>): SiteRequest {
    const csrf = this.credentials.cookies.bili_jct;
    const search = isSigned
      ? sign(query, this.identity?.signingKey ?? "", Math.floor(this.#now / SECOND))
      : new URLSearchParams(query).toString();
    return {
      host,
      path: search ? `${path}?${search}` : path,
      cookies: this.#cookies,
      form: form && { ...form, csrf, ...((host === "vc" || host === "live") && { csrf_token: csrf }) },
    };
  }

  #isBackingOff(call: Call): boolean {
    return (this.#faults.get(faultKey(call))?.until ?? 0) > this.#now;
  }

  #backOff(call: Call, reply: Reply): void {
    const { id, log } = this.#ports.context;
    const last = this.#faults.get(faultKey(call));
    const delayMs = last ? Math.min(last.delayMs * 2, 5 * MINUTE) : 5 * SECOND;
    this.#faults.set(faultKey(call), { delayMs, until: this.#now + delayMs });
    log[last ? "debug" : "info"]({ connector: id, cause: causeOf(reply).en }, "A read from Bilibili failed");
  }
}
