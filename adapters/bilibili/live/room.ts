import { type Clock, type CodedText, HOUR, MINUTE } from "../../../src/base/index.js";
import type { Chat, Outgoing, ReplyWindow } from "../../../src/ports/index.js";
import { speakerOf } from "../fields.js";
import type { Context, Site } from "../surface.js";
import type { Ticket } from "./connection.js";
import { Entrance } from "./entrance.js";
import { type LiveEvent, NOBODY, type Said } from "./events.js";
import { Feed, type Source, type Trouble } from "./feed.js";
import type { Handover } from "./handover.js";
import { FIXES, OUTAGES, PROBLEMS } from "./problems.js";
import { ROOM_COMMANDS } from "./room-commands.js";

/** How long a room is down before the operator is told, and how long masking lasts or stays away before we act. */
const PATIENCE_MS = 5 * MINUTE;

type RoomAlert = "down" | "masked";

/** Listens to one room on the website, as the logged-in account. */
export class Room implements Source {
  readonly commands = ROOM_COMMANDS;
  readonly #context: Context;
  readonly #site: Site;
  readonly #configuredId: string;
  readonly #handover: Handover;
  readonly #mutes: Mutes;
  readonly #entrance: Entrance;
  readonly #feed: Feed;
  /** Whether each alert is raised. One that is missing may have been left by a crash. */
  readonly #alerts = new Map<RoomAlert, boolean>();
  #downSince: number | undefined;
  /** The start of an unbroken run of masked chat. */
  #maskedSince: number | undefined;
  #lastMaskedAt = 0;

  constructor(context: Context, site: Site, configuredId: string, handover: Handover, mutes: Mutes) {
    this.#context = context;
    this.#site = site;
    this.#configuredId = configuredId;
    this.#handover = handover;
    this.#mutes = mutes;
    this.#entrance = new Entrance(site, configuredId);
    this.#feed = new Feed(context, handover, this);
  }

  get #chat(): Chat {
    return { kind: "live", peer: this.#entrance.roomId };
  }

  start(): void {
    this.#feed.start();
  }

  /** Takes its alerts with it, since the room may be gone from the config at the next start. */
  async stop(): Promise<void> {
    await this.#feed.stop();
    for (const problem of this.#alerts.keys()) this.#clear(problem);
  }

  ticket(failures: number): Promise<Ticket | Trouble> {
    return this.#entrance.ticket(failures);
  }

  joined(missedFrom: number | undefined): void {
    const { id, clock, log } = this.#context;
    const [chat, now] = [this.#chat, clock.now()];
    log.info({ connector: id, room: chat.peer }, "Listening to a live room");
    this.#downSince = undefined;
    this.#clear("down");
    if (missedFrom !== undefined) this.#handover.tell((events) => events.gap(chat, missedFrom, now));
  }

  down({ cause, fix }: Trouble): void {
    const { id, clock, log } = this.#context;
    if (this.#downSince === undefined)
      log.warn({ connector: id, room: this.#configuredId, cause: cause.en }, "A live room is down");
    this.#downSince ??= clock.now();
    if (!fix && clock.now() - this.#downSince < PATIENCE_MS) return;
    const problem = PROBLEMS.roomDown(this.#configuredId, cause);
    this.#raise("down", problem, fix ?? FIXES.checkNetwork);
  }

  heard(event: LiveEvent): void {
    const chat = this.#chat;
    if (event.kind === "said") this.#said(chat, event);
    else if (event.kind === "withdrawn") this.#handover.tell((events) => events.withdraw(chat, event.platformId));
    else if (event.kind === "muted" && event.uid === this.#site.uid) this.#mutes.impose(chat);
    else if (event.kind === "masked") this.#masked();
  }

  #said(chat: Chat, said: Said): void {
    const { platformId, viewer, segments, isPaid } = said;
    const now = this.#context.clock.now();
    const message = { chat, platformId, sentAt: said.sentAt ?? now, segments };
    if (viewer.id === NOBODY) return;
    if (viewer.id === this.#site.uid) {
      if (isPaid) return;
      this.#handover.tell((events) => events.echo(message));
      this.#mutes.lift(chat);
      return;
    }
    const incoming = {
      ...message,
      speaker: { id: speakerOf(viewer.id), name: viewer.name },
      isAddressed: isPaid,
      window: windowFor(said, now),
      limits: { needsWindow: true, maxTextLength: this.#entrance.maxTextLength },
    };
    this.#handover.tell((events) => events.accept(incoming));
    if (isPaid) return;
    this.#maskedSince = undefined;
    if (now - this.#lastMaskedAt >= PATIENCE_MS) this.#clear("masked");
  }

  #masked(): void {
    const now = this.#context.clock.now();
    this.#lastMaskedAt = now;
    this.#maskedSince ??= now;
    // The socket's token may be from cookies that have since been refreshed.
    if (now - this.#maskedSince >= PATIENCE_MS) {
      this.#maskedSince = undefined;
      this.#feed.redial(OUTAGES.masked);
    }
    if (this.#alerts.get("masked")) return;
    this.#site.doubtLogin();
    this.#raise("masked", PROBLEMS.masked(this.#configuredId), FIXES.logIn);
  }

  #raise(which: RoomAlert, problem: CodedText, fix: CodedText): void {
    if (this.#alerts.get(which)) return;
    this.#alerts.set(which, true);
    this.#handover.tell((events) => events.raise({ cause: `live-${which}:${this.#configuredId}`, problem, fix }));
  }

  #clear(which: RoomAlert): void {
    if (this.#alerts.get(which) === false) return;
    this.#alerts.set(which, false);
    this.#handover.tell((events) => events.clear(`live-${which}:${this.#configuredId}`));
  }
}

/** Chat scrolls away quickly. Someone who paid will wait. */
const CHAT_WINDOW_MS = MINUTE;
const PAID_WINDOW_MS = 10 * MINUTE;
const MAX_BUBBLES = 2;

function windowFor({ viewer, platformId, isPaid }: Said, now: number): ReplyWindow {
  const closesAt = now + (isPaid ? PAID_WINDOW_MS : CHAT_WINDOW_MS);
  return { handle: `${viewer.id}/${platformId}`, closesAt, maxBubbles: MAX_BUBBLES };
}

/** The form fields that point a danmaku at one viewer, if the bubble asks for that. A quote comes before a mention. */
export function replyFields({ quotes, mentions, window }: Outgoing): Record<string, string> {
  const [uid, platformId] = window?.handle.split("/") ?? [];
  if (uid && quotes !== undefined && quotes === platformId) {
    // An id with a hyphen is of our own making, and means nothing to the room.
    return { reply_mid: uid, ...(!quotes.includes("-") && { replay_dmid: quotes }) };
  }
  const mentioned = mentions.map((speaker) => /^bilibili:(\d+)$/.exec(speaker)?.[1]).find(Boolean);
  return mentioned ? { reply_mid: mentioned } : {};
}

/** A room tells neither the length of a mute nor its end. After this long one reply is tried, and may renew it. */
const SILENCE_MS = HOUR;

/** Where the account has been muted. */
export class Mutes {
  readonly #handover: Handover;
  readonly #clock: Clock;
  /** Any other room may hold a mute from before a restart. */
  readonly #knownFree = new Set<string>();

  constructor(handover: Handover, clock: Clock) {
    this.#handover = handover;
    this.#clock = clock;
  }

  impose(chat: Chat): void {
    this.#knownFree.delete(chat.peer);
    const until = this.#clock.now() + SILENCE_MS;
    const alert = { cause: causeOf(chat), problem: PROBLEMS.muted(chat.peer), fix: FIXES.askToUnmute };
    this.#handover.tell((events) => events.silence(chat, until));
    this.#handover.tell((events) => events.raise(alert));
  }

  /** The account was heard in the room. */
  lift(chat: Chat): void {
    if (this.#knownFree.has(chat.peer)) return;
    this.#knownFree.add(chat.peer);
    this.#handover.tell((events) => events.silence(chat, null));
    this.#handover.tell((events) => events.clear(causeOf(chat)));
  }
}

function causeOf(chat: Chat): string {
  return `live-muted:${chat.peer}`;
}
