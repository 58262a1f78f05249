import { DAY } from "../clock.js";
import { invalidateRuns } from "../consolidation/runs.js";
import { type Conversation, getConversation, requestJob } from "../inbox/conversations.js";
import { type Message, updateMessage } from "../inbox/messages.js";
import { answersOf, type Bubble, move } from "../outbox/bubbles.js";
import { agendaOf, cueOf, updateAgenda, without } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import type { Decision } from "../turn/decision.js";
import { cuesOf, shownOf, turnsUnderWay, updateTurn } from "../turn/turns.js";
import { revoke } from "../work/rows.js";
import { messageKey } from "./indexing.js";
import { deleteRecord, derivedFrom, findRecord, type MemoryRecord, sourcesOf } from "./records.js";

export type Erasable = Pick<Message, "id" | "conversation" | "storedAt" | "platformId" | "own">;
export const ERASABLE = ["id", "conversation", "storedAt", "platformId", "own"] as const;

/** One act of forgetting. It gathers what goes, so that the jobs that were shown any of it can be stopped at the end. */
export class Erasure {
  readonly #tx: Tx;
  readonly messages = new Map<number, Erasable>();
  readonly records = new Map<number, MemoryRecord>();

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  /**
   * Blanks one conversation's messages, the persona's answers to them and all that was derived. With `isWhole`, every
   * bubble and turn goes, whatever it answered. The rows stay, so that a replay is still a duplicate.
   */
  async eraseMessages(
    id: string,
    messages: readonly Erasable[],
    { isWhole = false, sparesUnsent = false } = {},
  ): Promise<void> {
    const tx = this.#tx;
    const conversation = await getConversation(tx, id);
    const since = isWhole ? 0 : messages.reduce((least, { storedAt }) => Math.min(least, storedAt), tx.now);
    for (const message of messages) await this.#blank(message);

    const bubbles = await tx.db
      .selectFrom("bubbles")
      .selectAll()
      .where("conversation", "=", id)
      .where("createdAt", ">=", since)
      .execute();
    const isAnswer = (bubble: Bubble): boolean =>
      isWhole || answersOf(bubble).some(({ message }) => this.messages.has(message));
    await this.#eraseBubbles(
      id,
      since,
      bubbles.filter((bubble) => isAnswer(bubble) && !(sparesUnsent && bubble.state === "pending")),
    );
    await this.#eraseTurns(conversation, since, isWhole);
    await requestJob(tx, "decide", conversation);
  }

  /** Its other sources are consolidated again only if `reconsolidate`: a record forgotten by name must stay forgotten. */
  async eraseRecord(id: number, reconsolidate: boolean): Promise<void> {
    const tx = this.#tx;
    const record = await findRecord(tx, id);
    if (!record) return;
    this.records.set(id, record);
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

  /** Stops each turn and run that was shown any of it, so that its answer is discarded. */
  async finish(): Promise<void> {
    const tx = this.#tx;
    const wasShown = (messages: readonly number[], records: readonly number[]): boolean =>
      messages.some((id) => this.messages.has(id)) || records.some((id) => this.records.has(id));
    for (const turn of await turnsUnderWay(tx)) {
      const { page, history, recalled = [], records = [] } = shownOf(turn);
      if (!wasShown([...page.map(({ message }) => message), ...history, ...recalled], records)) continue;
      await updateTurn(tx, turn.id, { decision: null, ...(turn.state === "asked" && { state: "closed" }) });
      if (turn.state === "asked")
        await tx.db.updateTable("conversations").set({ turn: null }).where("id", "=", turn.conversation).execute();
      await revoke(tx, "decide", turn.conversation);
    }
    await invalidateRuns(tx, wasShown);
    await this.#eraseListings();
  }

  async #blank(message: Erasable): Promise<void> {
    const tx = this.#tx;
    this.messages.set(message.id, message);
    await updateMessage(tx, message.id, {
      state: "recalled",
      segments: "[]",
      name: "",
      fingerprint: "",
      trace: null,
      digest: "skipped",
    });
    await tx.index.remove(tx.db, [messageKey(message.id)]);
    for (const { record } of await derivedFrom(tx, { message: message.id })) await this.eraseRecord(record, true);
  }

  async #eraseBubbles(conversation: string, since: number, bubbles: Bubble[]): Promise<void> {
    if (bubbles.length === 0) return;
    const tx = this.#tx;
    for (const bubble of bubbles) {
      if (bubble.state === "pending") await move(tx, bubble, "cancelled", "what it answered was forgotten");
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

  /** A decision holds the words that were said, a note and a query, and the last two live on in the agenda. */
  async #eraseTurns(conversation: Conversation, since: number, isWhole: boolean): Promise<void> {
    const tx = this.#tx;
    const turns = await tx.db
      .selectFrom("turns")
      .selectAll()
      .where("conversation", "=", conversation.id)
      .where((eb) => eb.or([eb("startedAt", ">=", since - DAY), eb("id", "=", conversation.turn ?? 0)]))
      .orderBy("id")
      .execute();
    const notes = new Set<unknown>();
    let hasQuery = isWhole;
    for (const turn of turns) {
      const cues = cuesOf(turn);
      const hasNote = notes.has(cueOf(cues, "check")?.note);
      if (!isWhole && !hasNote && !shownOf(turn).page.some(({ message }) => this.messages.has(message))) continue;
      const decision: Decision | null = JSON.parse(turn.decision ?? "null");
      if (typeof decision?.note === "string") notes.add(decision.note);
      hasQuery ||= Boolean(decision?.retrievePlan);
      await updateTurn(tx, turn.id, {
        decision: null,
        cues: JSON.stringify(isWhole || hasNote ? without(cues, [{ kind: "check" }]) : cues),
      });
    }
    const { cues, retrieve } = agendaOf(conversation);
    const note = cueOf(cues, "check")?.note;
    const dropsCheck = isWhole || (typeof note === "string" && [...notes].some((it) => String(it).startsWith(note)));
    await updateAgenda(tx, conversation, {
      cues: dropsCheck ? without(cues, [{ kind: "check" }]) : cues,
      retrieve: hasQuery ? undefined : retrieve,
    });
  }

  /** The answer to `/memory` repeats records. */
  async #eraseListings(): Promise<void> {
    if (this.records.size === 0) return;
    const { db } = this.#tx;
    const places = [
      ...new Set([...this.records.values()].flatMap(({ conversation, subject }) => [conversation, subject ?? ""])),
    ];
    for (const place of places) {
      const chats = db
        .selectFrom("conversations")
        .select("id")
        .where((eb) => eb.or([eb("id", "=", place), eb("speaker", "=", place)]));
      const notices = await db
        .selectFrom("bubbles")
        .selectAll()
        .where("conversation", "in", chats)
        .where("kind", "=", "notice")
        .execute();
      for (const notice of notices) {
        const listed = [...notice.text.matchAll(/^r(\d+) /gm)].some(([, id]) => this.records.has(Number(id)));
        if (listed) await this.#eraseBubbles(notice.conversation, notice.createdAt, [notice]);
      }
    }
  }
}
