import { z } from "zod";
import { DAY, FOREVER, MINUTE } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import type { Chat, ChatLimits } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import type { Backlog } from "./backlog.js";
import type { Context } from "./context.js";
import type { Change } from "./decode.js";
import type { Bar } from "./outcome.js";

/** QQ does not say when a mute ends. */
const MUTED_MS = 5 * MINUTE;

const permission = z.object({ noActiveUntil: z.number(), shutOutAt: z.number() }).partial().catch({});
type Permission = z.infer<typeof permission>;

const noteOf = (chat: Chat): string => `standing:${chatKey(chat)}`;

/** What QQ has shown the bot may do in each chat. It is kept in notes, and the engine is told of each change. */
export class Permissions {
  readonly #context: Context;
  readonly #backlog: Backlog;
  readonly #notes: Map<string, string>;

  constructor(context: Context, backlog: Backlog, notes: ReadonlyMap<string, string>) {
    this.#context = context;
    this.#backlog = backlog;
    this.#notes = new Map(notes);
  }

  limitsOf(chat: Chat): ChatLimits {
    const { options, clock } = this.#context;
    const isAllowed = options.activeMessages[chat.kind === "group" ? "groups" : "private"];
    return { barsLinks: true, needsWindow: !isAllowed || (this.#get(chat).noActiveUntil ?? 0) > clock.now() };
  }

  changed(chat: Chat, change: Change, at: number): void {
    if (change === "removed") {
      this.#shutOut(chat, at);
    } else if (change === "active_off") {
      this.#barActive(chat, FOREVER);
    } else {
      this.#letIn(chat);
      this.#barActive(chat, undefined);
    }
  }

  /** A bar that was only inferred lapses, since the event that lifts it may never come. */
  refused(chat: Chat, bar: Bar): void {
    const { clock, events } = this.#context;
    const now = clock.now();
    if (bar === "muted") this.#backlog.add(() => events.silence(chat, now + MUTED_MS));
    else if (bar === "shut_out") this.#shutOut(chat, now);
    else this.#barActive(chat, Math.max(now + DAY, this.#get(chat).noActiveUntil ?? 0));
  }

  /** A message that was sent after the bot was shut out shows that it is back. */
  heard(chat: Chat, sentAt: number): void {
    if (sentAt > (this.#get(chat).shutOutAt ?? FOREVER)) this.#letIn(chat);
  }

  #shutOut(chat: Chat, at: number): void {
    const until = this.#context.clock.now() + DAY;
    this.#set(chat, { shutOutAt: at });
    this.#backlog.add(() => this.#context.events.silence(chat, until));
  }

  #letIn(chat: Chat): void {
    if (this.#get(chat).shutOutAt === undefined) return;
    this.#backlog.add(() => this.#context.events.silence(chat, null));
    this.#set(chat, { shutOutAt: undefined });
  }

  #barActive(chat: Chat, until: number | undefined): void {
    this.#set(chat, { noActiveUntil: until });
    const limits = this.limitsOf(chat);
    this.#backlog.add(() => this.#context.events.describe(chat, { limits }));
  }

  #get(chat: Chat): Permission {
    return permission.parse(parseJson(this.#notes.get(noteOf(chat)) ?? "{}"));
  }

  #set(chat: Chat, changes: Permission): void {
    const note = JSON.stringify({ ...this.#get(chat), ...changes });
    this.#notes.set(noteOf(chat), note);
    this.#backlog.add(() => this.#context.events.saveNotes(new Map([[noteOf(chat), note]])));
  }
}
