import type { SpeakerId } from "../base/segment.js";
import type { Text } from "../base/text.js";
import type { ChatConversation, Conversation } from "../chat/conversations.js";
import type { Decision, Words } from "../chat/decision.js";
import type { RejectedPlan, Trigger, Triggers } from "../chat/schedule.js";
import type { Shown, Turn } from "../chat/turns.js";
import type { Connector, Happening, Incoming, IncomingRequest } from "../ports/connector.js";
import type { Webhook } from "../ports/log.js";
import type { Model, TraceReader } from "../ports/model.js";
import type { Media, Seen, Senses } from "../ports/senses.js";
import type { FeatureSettings, Settings } from "../ports/settings.js";
import type { Voices } from "../ports/speech.js";
import type { Web } from "../ports/web.js";
import type { Job } from "../store/scheduler.js";
import type { Session, Store, WorkKind } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import type { ActRule } from "./act.js";
import type { Reference } from "./reference.js";
import type { TableRules } from "./tables.js";
import type { Tool } from "./tool.js";
import type { Section, View } from "./view.js";

declare module "../store/transaction.js" {
  interface Tx {
    readonly features: readonly Feature[];
  }
}

/**
 * Something that the persona can do without. The core knows a feature only through this object, and takes features in
 * the order of their list. A hook that is given a `tx` runs inside that transaction, so it must do no I/O.
 */
export interface Feature {
  /** Top-level keys of the config. */
  settings?: Partial<FeatureSettings>;
  tables?: TableRules;
  jobs?: readonly JobKind[];
  /** Each runs in the process that holds its connector. */
  connectorJobs?: readonly JobKind<[connector: Connector]>[];
  commands?: readonly Command[];
  openCommands?: readonly OpenCommand[];
  /** Asked at each call of a turn. The grants in the settings choose among them. */
  tools?(ports: Ports): readonly Tool[];
  prompt?: readonly Section[];
  reference?: Reference;
  fields?: { [Name in keyof Decision]?: Field };
  /** Of those whose key an entry of `acts` has, the first reads it. */
  acts?: readonly ActRule[];
  triggers?: { [Kind in keyof Triggers]?: TriggerRule };
  on?: { [Name in keyof Events]?: (tx: Tx, event: Events[Name]) => Promise<void> };
  /** Until when a new turn in a chat should wait, or null if it may start. */
  holdTurn?(
    tx: Tx,
    conversation: Conversation,
    input: { speakers: SpeakerId[]; triggers: Trigger[] },
  ): Promise<number | null>;
  /** False keeps one of a decision's bubbles from going out. */
  allows?(text: string, decision: Decision): boolean;
  /** Holds a reply as the word filter does, by naming what caught it. It is asked just before each bubble that the operator did not order. */
  catches?(conversation: ChatConversation, text: string): Text | null;
  /** True if the feature takes a reply over, so that it does not go to the outbox now. */
  holdReply?(tx: Tx, ending: Ending, words: Words[]): Promise<boolean>;
  /** Pictures that a bubble can be, in place of words. Either gives null for one that is not to be had. */
  pictures?: {
    idOf(view: View, name: string): Promise<number | null>;
    read(session: Session, id: number): Promise<Media | null>;
  };
  /** Whether it wants a voice message's audio for a minute after that was sent in this conversation. */
  replaysAudio?(settings: Settings, conversation: string): boolean;
  status?(session: Pick<Tx, "db" | "now" | "settings">): Promise<Partial<FeatureStatus>>;
  /** What a person is told of that, in a terminal or a chat. */
  describeStatus?(status: FeatureStatus, settings: Settings): StatusRow[];
}

export type StatusRow = [label: Text, text: Text];

/** What features add to `status`, each with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: it is open to be added to
export interface FeatureStatus {}

/** What jobs and tools reach the outside through. */
export interface Ports {
  store: Store;
  transactions: Transactions;
  model: Model;
  connectors: readonly Connector[];
  /** From 0 to 1. */
  random(): number;
  webhook?(): Webhook | undefined;
  web?(): Web;
  senses?: Senses;
  voices?: Voices;
  readTrace?: TraceReader;
}

export interface JobKind<More extends unknown[] = []> {
  kind: WorkKind;
  /** How many keys run side by side. By default one. */
  atOnce?: number;
  create(ports: Ports, ...more: More): Job;
}

/** What a person can type in a private chat, as `/name`. It costs no call. */
export interface Command {
  name: string;
  aliases: readonly string[];
  /** Its line in `/help`. */
  help?: Text;
  isOwners?: boolean;
  /** Without it, the command is always there. */
  isOn?(settings: Settings): boolean;
  takesArgument?: boolean;
  /** An owner can give it in a group too. It is then run on that group, and gets no answer. */
  worksInGroups?: boolean;
  /** It makes the account speak or act, so it is not obeyed once it is as old as a stale bubble. */
  goesStale?: boolean;
  /** It lifts a guard, so it is ignored if history brings it after a command that was sent later. */
  liftsGuard?: boolean;
  /** Whether it is obeyed even when it comes too late, or too often, to be answered. */
  stillCounts?(conversation: ChatConversation, isWithinLimit: boolean): boolean;
  /** Returns the answer, or null if it sees to that itself. Without `isAnswered`, none goes out. A `UserError`, thrown before any change, is an answer too. `quotes` is the platform id of what the command quotes. */
  run(
    tx: Tx,
    conversation: ChatConversation,
    argument: string,
    isAnswered: boolean,
    quotes?: string,
  ): Promise<Text | null>;
}

/** What anyone can type in any chat, as `/name`, unless a `Command` has that name. Its feature limits and answers it. */
export interface OpenCommand extends Pick<Command, "name" | "aliases" | "help"> {
  /** The message has been stored as `id`, and is younger than a stale bubble. */
  hear(
    tx: Tx,
    conversation: ChatConversation,
    given: { argument: string; message: Incoming; id: number },
  ): Promise<void>;
}

/** A key of the model's answer. */
export interface Field {
  /** What the rules say of it in every turn, and what they add in an owner's turn and a self turn. */
  usage?: Text;
  ownersUsage?: Text;
  /** False keeps its usage out of a conversation's rules. */
  isOffered?(settings: Settings, conversation: Conversation): boolean;
  /** For a field that the words may promise. It changes nothing, and returns what cannot be done, which holds the words. */
  check?(tx: Tx, given: unknown, ending: Ending): Promise<Text | null>;
  /** Called if the answer has the field, unless all that it answers was withdrawn. Returns a reason for each part that it rejects. */
  apply?(tx: Tx, given: unknown, ending: Ending): Promise<RejectedPlan["why"][]>;
}

/** How the core treats a turn with this kind of trigger. */
export interface TriggerRule {
  /**
   * The bars on writing first do not stop a turn that somebody asked for. What it says to an owner counts as a reply. A
   * stranger's is a visitor's turn, takes one such trigger at a time, and sets no plans unless it answers a message.
   */
  askedBy?: "owner" | "stranger";
  /** The grant of tools that an owner's turn or a self turn has in place of its usual one. */
  grant?: keyof Settings["tools"];
}

/** A turn that is ending with a decision. */
export interface Ending {
  conversation: Conversation;
  turn: Turn;
  decision: Decision;
  shown: Shown;
  triggers: Trigger[];
  /** The messages that it has settled. */
  answers: { message: number; speaker: SpeakerId }[];
}

export interface Events {
  /** The engine is starting, and no job runs yet. */
  opened: null;
  /** The settings have been taken up: at each start, and after each change. */
  configured: null;
  /** The store has been copied from another kind of database, and its search index is empty. */
  unindexed: null;
  /** A backup is being restored, and the journal says that what has this key was cancelled after it was made. */
  cancelledSince: string;
  /** A fresh message has been stored as `id`. `shift` segments were stored ahead of its own. */
  heard: { conversation: Conversation; message: Incoming; id: number; shift: number; isPending: boolean };
  /** An event that is no repeat has been stored as `id`. Its names have been cleaned. */
  happened: Pick<Happening, "kind" | "speaker" | "target"> & { conversation: ChatConversation; id: number };
  /** A picture has been fetched and captioned. */
  seen: Seen;
  requested: { connector: string; request: IncomingRequest };
  /** The account may have gained this friend or group, or without `peer` any. */
  contactsChanged: { connector: string; peer?: string };
  /** A turn has named someone, or suggested a link. */
  identified: Turn;
  decided: Ending & { hasWords: boolean };
  failed: Turn;
  /** Trial or the filter has held a reply. */
  drafted: null;
  /** The platform has carried out an act. `quotes` is the platform id of the message that it was done to. */
  acted: { conversation: Conversation; name: string; quotes: string | null };
  /** A sleep has ended, and then the self turn of waking has. */
  woke: null;
  gotUp: null;
}

type Plugged = Pick<Tx, "features">;

export async function emit<Name extends keyof Events>(tx: Tx, name: Name, event: Events[Name]): Promise<void> {
  for (const { on } of tx.features) if (on?.[name]) await on[name](tx, event);
}

export function fieldsOf({ features }: Plugged): Record<string, Field> {
  return Object.assign({}, ...features.map(({ fields }) => fields));
}

export function rulesOf({ features }: Plugged, triggers: readonly Trigger[]): TriggerRule[] {
  return triggers.flatMap(({ kind }) => features.flatMap(({ triggers }) => triggers?.[kind] ?? []));
}

export function isAskedBy(tx: Plugged, who: "owner" | "stranger" | "anyone", triggers: readonly Trigger[]): boolean {
  return rulesOf(tx, triggers).some(({ askedBy }) => askedBy && (who === "anyone" || askedBy === who));
}
