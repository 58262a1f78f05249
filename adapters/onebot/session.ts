import { SECOND } from "../../src/clock.js";
import type { Chat, Outgoing, SendOutcome } from "../../src/connector/port.js";
import type { Backlog } from "./backlog.js";
import type { CatchUp } from "./catch-up.js";
import type { Context } from "./context.js";
import type { Event } from "./decode.js";
import { type Dialect, UNKNOWN_DIALECT } from "./dialect.js";
import { EchoWatch } from "./echo-watch.js";
import { encodeSend, encodeTyping } from "./encode.js";
import { toSpeaker } from "./fields.js";
import type { Groups } from "./groups.js";
import { Health } from "./health.js";
import type { Answer, Link } from "./link.js";
import type { Identity } from "./login.js";
import { judgeSend } from "./outcome.js";
import type { Remote } from "./remote.js";
import type { Reporter } from "./reporter.js";
import { chatOf, isOwn, type Row, toEcho, toIncoming } from "./row.js";

/** Well above the 10 s after which NapCat and LLOneBot give up and say so. */
const SEND_TIMEOUT_MS = 45 * SECOND;

/** The parts of a connector that outlive a link. */
export interface Lasting {
  reporter: Reporter;
  backlog: Backlog;
  catchUp: CatchUp;
  groups: Groups;
}

/** One logged-in link at work: its events go to the host, and sends go out through it. */
export class Session {
  readonly #context: Context;
  readonly #lasting: Lasting;
  readonly #remote: Remote;
  readonly #health: Health;
  readonly #echoWatch: EchoWatch;
  #isRecognised = false;

  constructor(context: Context, lasting: Lasting, link: Link, identity: Identity) {
    this.#context = context;
    this.#lasting = lasting;
    this.#remote = { link, self: identity.number, nickname: identity.name, dialect: UNKNOWN_DIALECT };
    this.#echoWatch = new EchoWatch(context);
    this.#health = new Health(link, context.clock, {
      changed: () => this.#publish(),
      probed: (online) => this.#heartbeat(online),
    });
    this.#publish();
    void identity.dialect.then((dialect) => this.#recognised(dialect));
  }

  /** Calls the host before it returns, so events keep their order without waiting for each other. */
  hear(event: Event, bytes: number): void {
    const { backlog } = this.#lasting;
    const work = this.#route(event);
    if (!work) return;
    backlog.add(work, bytes);
    if (backlog.isFull && !this.#remote.link.isPaused) void this.#holdBack();
  }

  async send(outgoing: Outgoing): Promise<SendOutcome> {
    const { host, storeFailed } = this.#context;
    if (this.#health.problem) return { kind: "not_sent", reason: "the account is offline" };
    if (this.#lasting.groups.isSilenced(outgoing.chat)) {
      return { kind: "not_sent", reason: "the account may not speak there" };
    }
    const answer = await this.#remote.link.call(encodeSend(outgoing), {
      timeoutMs: SEND_TIMEOUT_MS,
      onLate: (response) => {
        const late = this.#judge(outgoing.chat, response);
        if (late.kind !== "unknown") host.lateOutcome(outgoing, late).catch(storeFailed);
      },
    });
    const outcome = this.#judge(outgoing.chat, answer);
    if (outcome.kind === "unknown") this.#health.sendInDoubt();
    return outcome;
  }

  /** Undefined while the account cannot be trusted to act. */
  get link(): Link | undefined {
    return this.#health.problem ? undefined : this.#remote.link;
  }

  typing(chat: Chat): void {
    const { link, dialect } = this.#remote;
    if (chat.kind === "private" && dialect.hasTyping && !this.#health.problem) void link.call(encodeTyping(chat.peer));
  }

  /** Call once the link has closed. */
  end(): void {
    this.#health.stop();
    this.#echoWatch.stop();
    this.#lasting.groups.disconnected();
  }

  #recognised(dialect: Dialect): void {
    const { link, self } = this.#remote;
    if (link.isClosed) return;
    this.#context.log.info({ connector: this.#context.id, account: self, dialect: dialect.name }, "Connected to QQ");
    this.#remote.dialect = dialect;
    this.#isRecognised = true;
    this.#lasting.groups.connected(this.#remote);
    this.#publish();
  }

  #publish(): void {
    const { link, self, nickname } = this.#remote;
    const { reporter, catchUp } = this.#lasting;
    const { problem } = this.#health;
    if (link.isClosed) return;
    reporter.report(
      problem
        ? { state: "offline", ...problem }
        : { state: "online", account: { id: toSpeaker(self), name: nickname }, since: link.openedAt },
    );
    if (this.#isRecognised && !problem && !link.isPaused) catchUp.resume(this.#remote);
    else catchUp.suspend();
  }

  async #holdBack(): Promise<void> {
    this.#remote.link.pause();
    this.#publish();
    await this.#lasting.backlog.halfEmpty();
    this.#remote.link.resume();
    this.#publish();
  }

  /** Returns the work that the host still has to make durable, if any. */
  #route(event: Event): Promise<unknown> | undefined {
    const { host, storeFailed } = this.#context;
    switch (event.kind) {
      case "message":
        return this.#message(event.row);
      case "recall":
        return host.recall(event.chat, event.platformId).catch(storeFailed);
      case "poke":
        if (event.to !== this.#remote.self || event.from === event.to) return undefined;
        return host.poke(event.chat, toSpeaker(event.from)).catch(storeFailed);
      case "request":
        return host.request(event.request).catch(storeFailed);
      case "friend":
        return host.contactAdded(event.peer).catch(storeFailed);
      case "typing":
        return host.typing(event.chat).catch(storeFailed);
      case "bad":
        return host.badInput().catch(storeFailed);
      case "group":
        this.#lasting.groups.noticed(event, this.#remote);
        if (event.change !== "joined" || event.userId !== this.#remote.self) return undefined;
        return host.contactAdded(event.groupId).catch(storeFailed);
      case "heartbeat":
        this.#heartbeat(event.online);
        return undefined;
      case "login":
        this.#health.setLoggedIn(event.online);
        return undefined;
    }
  }

  #heartbeat(online: boolean): void {
    if (!online || this.#remote.dialect.knowsIfOnline) this.#health.setLoggedIn(online);
  }

  #message(row: Row): Promise<unknown> | undefined {
    const { host, storeFailed } = this.#context;
    const { catchUp, groups } = this.#lasting;
    const { self, dialect } = this.#remote;
    if (row.selfId !== undefined && row.selfId !== self) return this.#route({ kind: "bad" });
    const own = isOwn(row, self);
    const chat = chatOf(row, self);
    // Where the heartbeat says nothing, traffic is the only sign of a new login.
    if (!dialect.knowsIfOnline) this.#health.setLoggedIn(true);
    groups.heard(row, own);
    if (own) {
      this.#echoWatch.echoed();
      this.#health.sendSettled();
    }
    if (!chat || row.segments.length === 0) return undefined;
    return (own ? host.echo(toEcho(row, chat)) : host.accept(toIncoming(row, chat))).then(
      () => catchUp.stored(chat, row.sentAt),
      (error) => {
        storeFailed(error);
        catchUp.missed(chat, row.sentAt);
      },
    );
  }

  #judge(chat: Chat, answer: Answer): SendOutcome {
    const { link, dialect } = this.#remote;
    const { outcome, standing } = judgeSend(answer, dialect.name);
    if (standing) this.#lasting.groups.refused(chat, standing);
    if (outcome.kind !== "unknown") this.#health.sendSettled();
    if (outcome.kind === "sent" && !link.isClosed) this.#echoWatch.sent(chat, dialect);
    return outcome;
  }
}
