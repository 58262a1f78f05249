import { type Recent, SECOND } from "../../src/base/index.js";
import type { Chat, Happening, Outgoing, SendOutcome } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import { listInvitations } from "./account.js";
import { actsOf, encodeAct, isMessage, judgeAct } from "./acts.js";
import type { Backlog, ChatOrder } from "./backlog.js";
import type { CatchUp } from "./catch-up.js";
import type { Context } from "./context.js";
import { EVERYONE, type Event, type GroupNotice } from "./decode.js";
import { type Dialect, UNKNOWN_DIALECT } from "./dialect.js";
import { encodeSend, encodeTyping } from "./encode.js";
import { toSpeaker } from "./fields.js";
import type { Groups } from "./groups.js";
import { type Doubts, EchoWatch, Health } from "./health.js";
import type { Action, Answer, Link, Remote } from "./link.js";
import type { Identity } from "./login.js";
import { type Members, namelessIn } from "./members.js";
import { judgeSend, REASONS } from "./outcome.js";
import type { Reporter } from "./reporter.js";
import { chatOf, isOwn, type Row, toEcho, toIncoming } from "./row.js";

/** Well above the time after which NapCat (30 s) and LLOneBot (10 s) give up and say so. */
const SEND_TIMEOUT_MS = 45 * SECOND;

/** The parts of a connector that outlive a link. */
export interface Lasting {
  reporter: Reporter;
  backlog: Backlog;
  catchUp: CatchUp;
  groups: Groups;
  members: Members;
  doubts: Doubts;
  order: ChatOrder;
  /** By message id, where the account's latest private messages went. */
  ownChats: Recent<Chat>;
  /** By message id, the persona's withdrawals whose notice has not come. */
  withdrawals: Recent<Outgoing>;
  /** By chat and message id, the latest stickers that were heard, as they would be sent. */
  stickers: Recent<object>;
}

/** One logged-in link at work: its events go to the engine, and sends go out through it. */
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

  /** Calls the engine before it returns, unless the event's chat is waiting for a name. Events never wait for the store. */
  hear(event: Event, bytes: number): void {
    const { backlog } = this.#lasting;
    const work = this.#route(event);
    if (!work) return;
    backlog.add(work, bytes);
    if (backlog.isFull && !this.#remote.link.isPaused) void this.#holdBack();
  }

  async send(outgoing: Outgoing): Promise<SendOutcome> {
    const { events, clock, storeFailed } = this.#context;
    if (this.#health.problem) return { kind: "not_sent", reason: REASONS.offline };
    if (this.#lasting.groups.isSilenced(outgoing.chat)) return { kind: "not_sent", reason: REASONS.silenced };
    const sticker = this.#lasting.stickers.get(`${chatKey(outgoing.chat)} ${outgoing.quotes}`);
    const action = outgoing.act
      ? encodeAct(outgoing, this.#remote, sticker)
      : encodeSend(outgoing, this.#remote, clock.now());
    if (!action) return { kind: "refused", reason: REASONS.unsupported };
    if (!isMessage(outgoing)) return this.#act(outgoing, action);
    const answer = await this.#remote.link.call(action, {
      timeoutMs: SEND_TIMEOUT_MS,
      onLate: (response) => {
        const late = this.#judge(outgoing.chat, response);
        if (late.kind !== "unknown") events.lateOutcome(outgoing, late).catch(storeFailed);
      },
    });
    const outcome = this.#judge(outgoing.chat, answer);
    if (outcome.kind === "unknown") await this.#doubt(outgoing.chat);
    return outcome;
  }

  async #act(outgoing: Outgoing, action: Action): Promise<SendOutcome> {
    const { link, dialect } = this.#remote;
    const { withdrawals } = this.#lasting;
    const target = outgoing.act === "withdraw" ? outgoing.quotes : undefined;
    if (target) withdrawals.set(target, outgoing);
    const outcome = judgeAct(outgoing, await link.call(action), dialect);
    if (target && (outcome.kind === "refused" || outcome.kind === "not_sent")) withdrawals.delete(target);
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
    void listInvitations(link, this.#context.clock.now()).then((requests) => {
      if (!link.isClosed) for (const request of requests) this.hear({ kind: "request", request }, 0);
    });
  }

  #publish(): void {
    const { link, self, nickname, dialect } = this.#remote;
    const acts = actsOf(dialect);
    const { reporter, catchUp } = this.#lasting;
    const { problem } = this.#health;
    if (link.isClosed) return;
    reporter.report(
      problem
        ? { state: "offline", ...problem }
        : { state: "online", account: { id: toSpeaker(self), name: nickname }, since: link.openedAt, acts },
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

  /** Returns the work that the engine still has to make durable, if any. */
  #route(event: Event): Promise<unknown> | undefined {
    const { events, storeFailed } = this.#context;
    switch (event.kind) {
      case "message":
        return this.#message(event.row);
      case "recall":
        return this.#recall(event.chat, event.platformId);
      case "poke":
        return this.#notice(event.chat, event.from, { kind: "poke" }, event.to);
      case "reaction":
        return this.#notice(event.chat, event.from, { kind: "reaction", message: event.platformId, face: event.face });
      case "request":
        return events.request(event.request).catch(storeFailed);
      case "friend":
        return events.contactAdded(event.peer).catch(storeFailed);
      case "typing":
        return events.typing(event.chat).catch(storeFailed);
      case "bad":
        return events.badInput().catch(storeFailed);
      case "group":
        return this.#groupChanged(event);
      case "heartbeat":
        this.#heartbeat(event.online);
        return undefined;
      case "login":
        this.#health.setLoggedIn(event.online);
        return undefined;
    }
  }

  #recall(named: Chat, platformId: string): Promise<void> | undefined {
    const { events, storeFailed } = this.#context;
    const { order, ownChats, withdrawals } = this.#lasting;
    const asked = withdrawals.get(platformId);
    if (asked && (named.kind === "private" ? asked.chat.kind === "private" : asked.chat.peer === named.peer))
      return events.lateOutcome(asked, { kind: "sent", platformId: null }).catch(storeFailed);
    // A private recall names the message's author, which for one of the account's own is not the chat.
    const chat = named.kind === "private" && named.peer === this.#remote.self ? ownChats.get(platformId) : named;
    return chat && order.run(chat, undefined, () => events.withdraw(chat, platformId)).catch(storeFailed);
  }

  #groupChanged(event: GroupNotice): Promise<void> | undefined {
    const { events, storeFailed } = this.#context;
    const { change, groupId, userId } = event;
    const chat = { kind: "group", peer: groupId } as const;
    this.#lasting.groups.noticed(event, this.#remote);
    if (change === "card") this.#lasting.members.note(chat, userId, event.card);
    if (change === "joined" && userId === this.#remote.self) return events.contactAdded(groupId).catch(storeFailed);
    if ((change !== "joined" && change !== "removed") || !userId || userId === EVERYONE) return undefined;
    return this.#notice(chat, userId, { kind: change === "joined" ? "joined" : "left" });
  }

  /** The account's own acts come back as notices, and are in the history already. */
  #notice(chat: Chat, from: string, what: Omit<Happening, "chat" | "speaker">, to?: string): Promise<void> | undefined {
    const { events, storeFailed } = this.#context;
    const { members, order } = this.#lasting;
    if (from === this.#remote.self) return undefined;
    // One who has left cannot be looked up, and a reaction is not worth a lookup.
    const isWorthNaming = what.kind === "joined" || what.kind === "poke";
    const names = isWorthNaming ? members.learn(this.#remote, chat, to ? [from, to] : [from]) : undefined;
    const named = (number: string): Happening["speaker"] => ({
      id: toSpeaker(number),
      name: members.nameOf(chat, number),
    });
    const tell = (): Promise<void> =>
      events.notice({ ...what, chat, speaker: named(from), target: to ? named(to) : undefined });
    return order.run(chat, names, tell).catch(storeFailed);
  }

  #heartbeat(online: boolean): void {
    if (!online || this.#remote.dialect.knowsIfOnline) this.#health.setLoggedIn(online);
  }

  #message(row: Row): Promise<unknown> | undefined {
    const { events, storeFailed } = this.#context;
    const { catchUp, groups, members, order } = this.#lasting;
    const { self, dialect } = this.#remote;
    if (row.selfId !== undefined && row.selfId !== self) return this.#route({ kind: "bad" });
    const own = isOwn(row, self);
    const chat = chatOf(row, self);
    // Where the heartbeat says nothing, traffic is the only sign of a new login.
    if (!dialect.knowsIfOnline) this.#health.setLoggedIn(true);
    groups.heard(row, own);
    if (own) {
      this.#echoWatch.echoed();
      this.#settle(chat, row.platformId);
    }
    if (!chat || row.segments.length === 0) return undefined;
    if (!own) members.note(chat, row.userId, row.name);
    if (row.sticker) this.#lasting.stickers.set(`${chatKey(chat)} ${row.platformId}`, row.sticker);
    const names = own ? undefined : members.learn(this.#remote, chat, namelessIn(row));
    const hand = (): Promise<unknown> =>
      own ? events.echo(toEcho(row, chat)) : events.accept(toIncoming(members.named(chat, row), chat));
    return order.run(chat, names, hand).then(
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
    if (outcome.kind !== "unknown") this.#settle(chat, outcome.kind === "sent" ? outcome.platformId : null);
    if (outcome.kind === "sent" && !link.isClosed) this.#echoWatch.sent(chat, dialect);
    return outcome;
  }

  /** The chat's next bubble waits for this, so that it does not follow into a mute. */
  async #doubt(chat: Chat): Promise<void> {
    const { groups, doubts } = this.#lasting;
    // A link that ends says nothing about the chat.
    if (this.#remote.link.isClosed) return;
    this.#health.sendInDoubt(chat);
    doubts.add(chat);
    await groups.recheck(chat);
  }

  /** A send got a definite answer, or the account was heard to speak. */
  #settle(chat: Chat | undefined, platformId: string | null): void {
    const { doubts, ownChats } = this.#lasting;
    this.#health.sendSettled();
    if (chat) doubts.settle(chat);
    if (chat?.kind === "private" && platformId) ownChats.set(platformId, chat);
  }
}
