import { DAY, FOREVER } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import { defineTexts, t } from "../base/text.js";
import { getConversation, requestJob } from "../chat/conversations.js";
import { type Message, updateMessage } from "../chat/messages.js";
import { privateChatsOf, speakersOf } from "../chat/people.js";
import { findTurn, shownOf, updateTurn } from "../chat/turns.js";
import type { Erased } from "../hooks/tables.js";
import { deleteRecord } from "../memory/changes.js";
import { messageKey } from "../memory/indexing.js";
import { derivedFrom, findRecord, type MemoryRecord, sourcesOf } from "../memory/records.js";
import { answersOf, type Bubble, moveBubble } from "../outbox/bubbles.js";
import { dropRecording } from "../outbox/recordings.js";
import type { Tx } from "../store/transaction.js";
import { eraseTurns, stopTurns } from "./erase-turns.js";
import { tableRules } from "./tables.js";

const TEXTS = defineTexts("bubble", {
  answerForgotten: t("它要回复的内容已被遗忘", "what it answered was forgotten"),
});

export type Erasable = Pick<Message, (typeof ERASABLE)[number]>;
export const ERASABLE = ["id", "conversation", "speaker", "sentAt", "storedAt", "platformId", "own"] as const;

/** One act of forgetting. It gathers what goes, so that the jobs that were shown any of it can be stopped at the end. */
export class Erasure implements Erased {
  readonly at: number;
  since: number = FOREVER;
  readonly people = new Set<SpeakerId>();
  readonly conversations = new Set<string>();
  readonly places = new Set<string>();
  readonly turns = new Map<number, string>();
  readonly messages = new Map<number, Erasable>();
  readonly records = new Map<number, MemoryRecord>();

  readonly #tx: Tx;
  /** A sender's withdrawal is anyone's to make, so it spares what would cost other people their replies. */
  readonly #isWithdrawal: boolean;

  constructor(tx: Tx, { isWithdrawal = false, at = tx.now } = {}) {
    this.at = at;
    this.#tx = tx;
    this.#isWithdrawal = isWithdrawal;
  }

  /**
   * Blanks one conversation's messages, the persona's answers to them and all that was derived. With `isWhole`, every
   * bubble and turn goes, whatever it answered. The rows stay, so that a replay is still a duplicate.
   */
  async eraseMessages(id: string, messages: readonly Erasable[], { isWhole = false } = {}): Promise<void> {
    const tx = this.#tx;
    const conversation = await getConversation(tx, id);
    const since = isWhole ? 0 : messages.reduce((least, { storedAt }) => Math.min(least, storedAt), tx.now);
    for (const message of messages) await this.#blank(message);

    const turns = await eraseTurns(tx, conversation, since, isWhole ? null : this.messages);
    for (const turn of turns) this.turns.set(turn, id);
    this.places.add(id);
    if (isWhole) this.conversations.add(id);
    const bubbles = await tx.db
      .selectFrom("bubbles")
      .selectAll()
      .where("conversation", "=", id)
      .where("createdAt", ">=", since)
      .execute();
    const isAnswer = (bubble: Bubble): boolean =>
      isWhole || turns.has(bubble.turn ?? 0) || answersOf(bubble).some(({ message }) => this.messages.has(message));
    await this.#eraseBubbles(
      id,
      since,
      bubbles.filter(
        (bubble) => isAnswer(bubble) && !(this.#isWithdrawal && bubble.state === "pending" && bubble.kind === "reply"),
      ),
    );
    await requestJob(tx, "decide", conversation);
  }

  /** Its other sources are consolidated again only if `reconsolidate`: a record forgotten by name must stay forgotten. */
  async eraseRecord(id: number, reconsolidate: boolean): Promise<void> {
    const tx = this.#tx;
    const record = await findRecord(tx, id);
    if (!record) return;
    this.records.set(id, record);
    this.reachBackTo(record.createdAt);
    const sources = reconsolidate ? await sourcesOf(tx, { record: id }) : [];
    await deleteRecord(tx, record);
    for (const { message } of sources)
      if (!this.messages.has(message))
        await tx.db
          .updateTable("messages")
          .set({ digest: "new" })
          .where("id", "=", message)
          .where("digest", "=", "done")
          .execute();
  }

  /** A record goes with any of its sources, except that the operator's words on one person do not hang on another's. */
  async loseSource(id: number, speaker: SpeakerId): Promise<void> {
    const record = await findRecord(this.#tx, id);
    const isOperators = record?.authored && record.state === "active" && record.subject !== speaker;
    if (!isOperators || (record.subject === null && !this.#isWithdrawal)) return this.eraseRecord(id, true);
    await this.#tx.db.deleteFrom("recordSources").where("record", "=", id).where("speaker", "=", speaker).execute();
  }

  /** Notes that a prompt from this time on may hold some of what goes. */
  reachBackTo(time: number): void {
    this.since = Math.min(this.since, time);
  }

  includes(messages: readonly number[], records: readonly number[]): boolean {
    return messages.some((id) => this.messages.has(id)) || records.some((id) => this.records.has(id));
  }

  async taints(id: number): Promise<boolean> {
    if (this.turns.has(id)) return true;
    const turn = await findTurn(this.#tx, id);
    if (!turn || !this.includes(shownOf(turn).recalled ?? [], shownOf(turn).used ?? [])) return false;
    this.turns.set(id, turn.conversation);
    await updateTurn(this.#tx, id, { decision: null });
    return true;
  }

  /** Stops each turn that was shown any of it, so that its answer is discarded, and has every table follow its rule. */
  async finish(): Promise<void> {
    const tx = this.#tx;
    const chats = await this.#privateChats();
    await this.#eraseListings(chats);
    for (const id of [...chats, ...[...this.records.values()].map((it) => it.conversation)]) this.places.add(id);
    await stopTurns(tx, this, { isWithdrawal: this.#isWithdrawal });
    for (const { forget } of tableRules(tx)) if (typeof forget === "function") await forget(tx, this);
  }

  async #blank(message: Erasable): Promise<void> {
    const tx = this.#tx;
    this.messages.set(message.id, message);
    this.reachBackTo(message.storedAt);
    await updateMessage(tx, message.id, {
      state: "recalled",
      segments: "[]",
      name: "",
      fingerprint: "",
      trace: null,
      digest: "skipped",
    });
    await tx.index.remove(tx.db, [messageKey(message.id)]);
    for (const { record } of await derivedFrom(tx, { message: message.id }))
      await this.loseSource(record, message.speaker);
  }

  async #eraseBubbles(conversation: string, since: number, bubbles: Bubble[]): Promise<void> {
    if (bubbles.length === 0) return;
    const tx = this.#tx;
    for (const bubble of bubbles) {
      if (bubble.state === "pending") await moveBubble(tx, bubble, "cancelled", TEXTS.answerForgotten);
      await dropRecording(tx, bubble.id);
      // One in flight stays open, so that its outcome is still recorded.
      await tx.db
        .updateTable("bubbles")
        .set({ text: "", open: bubble.state === "submitted" ? 1 : 0 })
        .where("id", "=", bubble.id)
        .execute();
    }
    const ids = new Set(bubbles.map(({ id }) => id));
    const own = await tx.db
      .selectFrom("messages")
      .select([...ERASABLE, "bubble"])
      .where("conversation", "=", conversation)
      .where("at", ">=", since - DAY)
      .where("own", "=", 1)
      .execute();
    for (const message of own)
      if (ids.has(message.bubble ?? 0) && !this.messages.has(message.id)) await this.#blank(message);
  }

  /** Those to which the erased records could have been shown. */
  async #privateChats(): Promise<Set<string>> {
    const chats = new Set<string>();
    for (const { conversation, subject } of this.records.values()) {
      const speaker = (await getConversation(this.#tx, conversation)).speaker ?? subject;
      for (const id of speaker ? await privateChatsOf(this.#tx, await speakersOf(this.#tx, speaker)) : [])
        chats.add(id);
    }
    return chats;
  }

  /** The answer to `/memory` repeats records. */
  async #eraseListings(chats: Set<string>): Promise<void> {
    const { db } = this.#tx;
    for (const id of chats) {
      const notices = await db
        .selectFrom("bubbles")
        .selectAll()
        .where("conversation", "=", id)
        .where("kind", "=", "notice")
        .execute();
      for (const notice of notices) {
        const listed = [...notice.text.matchAll(/^r(\d+) /gm)].some(([, id]) => this.records.has(Number(id)));
        if (listed) await this.#eraseBubbles(notice.conversation, notice.createdAt, [notice]);
      }
    }
  }
}
