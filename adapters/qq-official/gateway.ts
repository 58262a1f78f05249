import { z } from "zod";
import type { Text } from "../../src/base/index.js";
import { MINUTE, SECOND } from "../../src/base/index.js";
import type { ConnectorStatus } from "../../src/ports/index.js";
import type { Api } from "./api.js";
import type { Backlog } from "./backlog.js";
import type { Context } from "./context.js";
import { accountOf, line, maybe, opaqueId } from "./fields.js";
import type { Hearing } from "./hearing.js";
import { type Ending, type Frame, Link, OP } from "./link.js";
import { CONNECTING, dropped, type Problem, STOPPED, shutOut } from "./problems.js";
import { CAUSES } from "./reasons.js";

const MESSAGES = 1 << 25;
const AUDITS = 1 << 27;
const TOKEN_REFUSED = 4004;
/** QQ allows about 1,000 identifies a day. Neither waiting this long nor lasting this long can use them up. */
const STEADY_MS = 2 * MINUTE;
const MAX_REFUSED_RESUMES = 3;

const ready = z.object({ session_id: opaqueId, user: maybe(z.object({ username: line(64) })) });

const endsSession = (code: number): boolean => code === 4006 || code === 4007 || (code >= 4900 && code <= 4913);

/** Keeps a session with QQ's gateway: dials, resumes or identifies, backs off, and reports how it stands. */
export class Gateway {
  readonly #context: Context;
  readonly #api: Api;
  readonly #backlog: Backlog;
  readonly #hearing: Hearing;
  #intents = MESSAGES | AUDITS;
  #retryMs = SECOND;
  #refusedResumes = 0;
  #link: Link | undefined;
  #timer: unknown;
  #attempt: Promise<void> | undefined;
  #isStopped = false;

  constructor(context: Context, api: Api, backlog: Backlog, hearing: Hearing) {
    this.#context = context;
    this.#api = api;
    this.#backlog = backlog;
    this.#hearing = hearing;
  }

  start(): void {
    this.#report(CONNECTING);
    this.#attempt = this.#connectAndRetry();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#context.clock.clearTimeout(this.#timer);
    this.#link?.end({ cause: CAUSES.stopped });
    await this.#attempt;
    this.#report(STOPPED);
  }

  async #connectAndRetry(): Promise<void> {
    const { problem, isFinal } = await this.#connect();
    if (this.#isStopped) return;
    this.#report(problem);
    if (isFinal) return;
    this.#timer = this.#context.clock.setTimeout(() => {
      this.#attempt = this.#connectAndRetry();
    }, this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, STEADY_MS);
  }

  /** One connection, from the token to its end. */
  async #connect(): Promise<{ problem: Problem; isFinal?: boolean }> {
    // The cursor is then the last thing heard, and nothing more is taken in while the store is refusing.
    await this.#backlog.empty();
    const token = await this.#api.token();
    if (typeof token !== "string") return { problem: token };
    const url = await this.#api.gatewayUrl(token);
    if (typeof url !== "string") return { problem: url };
    if (this.#isStopped) return { problem: STOPPED };

    const wasResuming = this.#backlog.cursor !== null;
    const { cause, code = 0, isSessionOver, openedAt } = await this.#listen(url, token);
    const hasOpened = openedAt !== undefined;
    if (hasOpened && this.#context.clock.now() - openedAt >= STEADY_MS) this.#retryMs = SECOND;

    if ((code === 4013 || code === 4014) && !hasOpened && !wasResuming && this.#intents !== MESSAGES) {
      this.#intents = MESSAGES;
      return { problem: dropped(CAUSES.eventsRefused) };
    }
    const final = shutOut(code);
    if (final) return { problem: final, isFinal: true };

    if (code === TOKEN_REFUSED || (isSessionOver && !hasOpened)) this.#api.discard(token);
    if (hasOpened) this.#refusedResumes = 0;
    else if (wasResuming && code >= 4000) this.#refusedResumes++;
    const isOver = isSessionOver || endsSession(code) || this.#refusedResumes >= MAX_REFUSED_RESUMES;
    if (isOver && (wasResuming || hasOpened)) this.#abandonSession(cause);
    return { problem: dropped(cause) };
  }

  async #listen(url: string, accessToken: string): Promise<Ending & { openedAt: number | undefined }> {
    const { clock, options } = this.#context;
    const backlog = this.#backlog;
    const token = `QQBot ${accessToken}`;
    let cursor = backlog.cursor;
    let openedAt: number | undefined;

    const dispatch = ({ t: type = "", d: data, s: seq }: Frame): boolean => {
      const session = type === "READY" ? ready.safeParse(data).data : undefined;
      if (session) cursor = { sessionId: session.session_id, seq: 0, name: session.user?.username ?? "" };
      if (cursor && (session || type === "RESUMED")) {
        openedAt = clock.now();
        this.#report({
          state: "online",
          account: { id: accountOf(options.appId), name: cursor.name },
          since: openedAt,
        });
      } else {
        this.#hearing.hear(type, data);
      }
      if (cursor) cursor = { ...cursor, seq: Math.max(cursor.seq, seq ?? 0) };
      backlog.moveTo(cursor);
      if (backlog.isFull) this.#link?.end({ cause: CAUSES.storeBehind });
      return openedAt !== undefined;
    };

    this.#link = new Link(url, clock, {
      greeting: cursor
        ? { op: OP.resume, d: { token, session_id: cursor.sessionId, seq: cursor.seq } }
        : { op: OP.identify, d: { token, intents: this.#intents, shard: [0, 1] } },
      seq: () => backlog.cursor?.seq ?? null,
      dispatch,
      badFrame: () => this.#hearing.badInput("frame"),
    });
    return { ...(await this.#link.ended), openedAt };
  }

  /** QQ has no history, so there is no telling in which chats anything was missed. */
  #abandonSession(cause: Text): void {
    const { log, options } = this.#context;
    log.warn(
      { connector: options.id, cause: cause.en },
      "QQ's session cannot be resumed; messages sent meanwhile are missing",
    );
    this.#refusedResumes = 0;
    this.#backlog.moveTo(null);
  }

  #report(status: ConnectorStatus): void {
    this.#backlog.add(() => this.#context.events.report(status));
  }
}
