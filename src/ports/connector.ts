import type { EventKind, MediaKind, Segment, SpeakerId } from "../base/segment.js";
import type { CodedText } from "../base/text.js";
import type { Alert } from "./log.js";
import type { Media } from "./senses.js";

export const CHAT_KINDS = ["private", "group", "comments", "live"] as const;

/** One chat on a connector's account. Every kind but `private` is a place where several people talk. */
export interface Chat {
  kind: (typeof CHAT_KINDS)[number];
  /** Holds no colon. */
  peer: string;
}

/** What a platform allows in one chat. */
export interface ChatLimits {
  /** In place of the connector's. */
  maxTextLength?: number;
  /** Nothing can be sent here but through a window, so a message is owed no answer once its own has closed. */
  needsWindow?: boolean;
  /** Links are taken out of what the persona says. */
  barsLinks?: boolean;
}

/** The platform's leave to answer one message. */
export interface ReplyWindow {
  /** Whatever the connector needs to send that answer. */
  handle: string;
  /** In epoch milliseconds, less any margin. No bubble is submitted through it afterwards. */
  closesAt: number;
  /** In all. The bubbles of a reply are merged to fit. */
  maxBubbles: number;
}

interface PlatformMessage {
  chat: Chat;
  /** Opaque, and unique only within the chat, if that: ids collide. */
  platformId: string;
  /** The platform's clock, in epoch milliseconds. */
  sentAt: number;
  segments: Segment[];
  /** Read from the platform's history, not heard live. */
  fromHistory?: boolean;
}

export interface Attachment {
  /** Its index in `segments`. */
  segment: number;
  url?: string;
  /** For the connector's `unpack`. */
  handle?: string;
}

/** What someone else said. It has at least one segment. */
export interface Incoming extends PlatformMessage {
  speaker: { id: SpeakerId; name: string };
  /** How long it may have lain unseen, where the connector has to ask for messages. */
  polledEveryMs?: number;
  /** The platform id of the message that this one quotes. */
  quotes?: string;
  /** The words that it quotes or replies to. They are kept only if that message is not stored. */
  quotedText?: string;
  /** Where the content of media segments can be had. These are kept only until it has been fetched. */
  attachments?: Attachment[];
  /** The platform says that it is for the account, as with a paid message. */
  isAddressed?: boolean;
  /** A machine is known to have sent it, as with an away message, so it is only context. */
  isAutomatic?: boolean;
  window?: ReplyWindow;
  /** The chat's, as they are now. They stand until a later message or `describe` brings others. */
  limits?: ChatLimits;
  /** The platform's own position in the chat, if it has one that outlives `platformId`. */
  sequence?: string;
  chatTitle?: string;
  /** Keeps it pending without opening a turn, until a `new_message` signal or the ceiling on waiting. */
  held?: boolean;
  /** Where a host keeps a fuller original. */
  trace?: string;
}

/** What someone else did in a chat besides writing. */
export interface Happening {
  chat: Chat;
  kind: Exclude<EventKind, "withdrawal">;
  speaker: { id: SpeakerId; name?: string };
  /** Who was poked. */
  target?: { id: SpeakerId; name?: string };
  /** For a reaction: the platform id of the message, and the name of the face. */
  message?: string;
  face?: string;
}

/** What the account itself said. It counts as a receipt, so report only what proves that it went out. */
export type Echo = PlatformMessage & Pick<Incoming, "isAutomatic">;

/** One bubble. `text` must arrive as plain text, whatever it looks like. */
export interface Outgoing {
  bubble: number;
  chat: Chat;
  text: string;
  /** The platform id of the message to quote. */
  quotes?: string;
  /** More of that message, if it has a `sequence`, for a platform that forgets its own ids. */
  quoted?: { sequence: string; storedAt: number };
  mentions: SpeakerId[];
  /** The window that it goes through, and its number there, from 1. Both are fixed when the bubble is made. */
  window?: { handle: string; number: number };
  /** Sent alone, in place of `text`. Only ever of a kind that the connector `takes`. */
  media?: Media & { kind: "voice" | "sticker" };
  /**
   * Done in place of sending words. Only ever one that the connector has reported. `quotes` or `mentions` is then what it
   * is done to, and `text` the name of its face, if it has one.
   */
  act?: string;
}

/** What an account can do besides sending messages. */
export interface Acts {
  /** Their names, for each kind of chat. */
  in?: Partial<Record<Chat["kind"], readonly string[]>>;
  /** The names of the built-in faces to offer. */
  faces?: readonly string[];
}

/** `reason` is shown to the operator and logged, so it holds neither a secret nor message text. */
export type SendOutcome =
  /** `caveat` is what the receipt leaves open, for the operator. */
  | { kind: "sent"; platformId: string | null; caveat?: CodedText }
  /** Proved not sent, and worth another try. */
  | { kind: "not_sent"; reason: CodedText }
  /** Proved not sent, for good. */
  | { kind: "refused"; reason: CodedText }
  /** It may have arrived. Anything that is not proof belongs here. */
  | { kind: "unknown"; reason: CodedText };

export type ConnectorStatus =
  /** `since` is when this connection opened. An account's first one is the line before which nothing is answered. */
  | { state: "online"; account: { id: SpeakerId; name: string }; since: number; acts?: Acts }
  /** `connecting`: no working link. `offline`: a link, but the account cannot be trusted to send. */
  | { state: "connecting" | "offline"; problem: CodedText; fix: CodedText };

/**
 * What a connector tells the persona. Calls take effect in the order in which they are made, awaited or not, and
 * resolve once they are durable. A rejection means that nothing was stored, as on a full disk. `recall`, `request` and
 * `lateOutcome` wait that out instead, until the persona closes.
 */
export interface ConnectorEvents {
  /** Safe to repeat: a message that is already stored is ignored. */
  accept(message: Incoming): Promise<unknown>;
  /** Safe to repeat. */
  echo(message: Echo): Promise<void>;
  /**
   * A message was withdrawn, perhaps one that has not been accepted yet. If the only sign is a `blank` in history, that
   * counts only for someone's stored words, since media is blank too when the platform fails to fetch it.
   */
  withdraw(chat: Chat, platformId: string, sign?: "blank"): Promise<void>;
  /** Safe to repeat. */
  request(request: IncomingRequest): Promise<void>;
  /** The account may have gained this friend or group. */
  contactAdded(peer: string): Promise<void>;
  /** Safe to repeat. */
  notice(happening: Happening): Promise<void>;
  /** Someone is typing in a private chat. */
  typing(chat: Chat): Promise<void>;
  /** The platform's answer to a send that had already resolved as unknown. */
  lateOutcome(outgoing: Outgoing, outcome: SendOutcome): Promise<void>;
  /** Call on every change. Turns and sends run only while the last report is `online`. */
  report(status: ConnectorStatus): Promise<void>;
  /** The account may not speak in a chat before `until`; null lifts that. Turns and sends there are held. */
  silence(chat: Chat, until: number | null): Promise<void>;
  /** Names a chat or what the account is called there, or replaces its limits. */
  describe(chat: Chat, facts: { title?: string; selfName?: string; limits?: ChatLimits }): Promise<void>;
  /** Messages between two platform times may be missing for good. */
  gap(chat: Chat, from: number, to: number): Promise<void>;
  /** Counts input that could not be decoded. */
  badInput(): Promise<void>;
  /** `cause` need only be unique within this connector. */
  raise(alert: Alert): Promise<void>;
  clear(cause: string): Promise<void>;
  /** The account that last came online here, and when it first did. Null before that. */
  account(): Promise<{ id: SpeakerId; firstConnectedAt: number } | null>;
  /** The connector's own durable notes, such as cursors. They are dropped when the account changes. */
  loadNotes(): Promise<Map<string, string>>;
  saveNotes(notes: ReadonlyMap<string, string>): Promise<void>;
}

/** One account on one platform. */
export interface Connector {
  readonly id: string;
  /** Longer text is split into several bubbles. */
  readonly maxTextLength: number;
  /** What it can send besides text. */
  readonly takes?: readonly ("voice" | "sticker")[];
  /** The time that `takeSlot` keeps between two sends to each kind of chat, so that turns are not taken faster. */
  readonly spacingMs?: Partial<Record<Chat["kind"], number>>;
  /** Resolves without waiting for the platform, or for a port that is taken. May be called again after `stop`. */
  start(events: ConnectorEvents): Promise<void>;
  /** Makes one attempt, never retries and never rejects. A timeout or a `stop` resolves it as unknown. */
  send(outgoing: Outgoing): Promise<SendOutcome>;
  /**
   * Asked just before a bubble is submitted, and does no I/O. Null takes the platform's next slot for this send;
   * otherwise it gives the time at which to ask again.
   */
  takeSlot?(chat: Chat): number | null;
  /**
   * Looks for proof that an unknown bubble went out, and gives any to the engine as an echo or a late outcome. Asked
   * about 5 s, 30 s and 2 min after the submission, once after a crash, and when the operator wants. Never rejects.
   */
  seekProof?(outgoing: Outgoing, submittedAt: number): Promise<void>;
  /** What the platform itself can say of an attachment: a transcript, a forward's lines, or the audio. Never rejects. */
  unpack?(media: MediaKind, handle: string): Promise<{ text: string } | Media | null>;
  /** Asks the platform, and no cache, whether someone is in a group now. Null proves nothing. Never rejects. */
  findMember?(group: Chat, speaker: SpeakerId): Promise<Membership | null>;
  readonly account?: Account;
  /** Shows that the persona is typing. Best effort. */
  typing?(chat: Chat): void;
  /** Resolves once all that was heard has been handed to the engine. */
  stop(): Promise<void>;
}

export interface Membership {
  /** When they last joined, by the platform's clock, if it says. */
  joinedAt?: number;
}

export const BUBBLE_STATES = ["pending", "submitted", "delivered", "unknown", "failed", "cancelled"] as const;

export type BubbleState = (typeof BUBBLE_STATES)[number];

export type RequestKind = "friend" | "group";

/** Someone wants to be a friend, or invites the account into the group `peer`. */
export interface IncomingRequest {
  kind: RequestKind;
  peer: string;
  speaker: SpeakerId;
  comment: string;
  /** The same for a repeat of one request, and different for a new one from the same peer. */
  key: string;
  /** What the platform wants back with the answer. Two peers' requests may share one. */
  handle: string;
}

export interface Contact {
  peer: string;
  name: string;
}

/** What a connector may offer of its account. Nothing here rejects. */
export interface Account {
  /** Makes one attempt. `sent` means only that the platform took it. */
  answer(
    request: Pick<IncomingRequest, "kind" | "handle">,
    approve: boolean,
    remark: string | null,
  ): Promise<SendOutcome>;
  /** Its friends or its groups. Null if they could not be read. */
  contacts(kind: RequestKind): Promise<Contact[] | null>;
  /** Makes one attempt to befriend someone. No OneBot implementation can. */
  requestFriend?(peer: string, comment: string): Promise<SendOutcome>;
}
