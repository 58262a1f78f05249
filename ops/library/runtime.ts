import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { z } from "zod";
import { systemClock, t, UserError } from "../../src/base/index.js";
import { conversationId, SELF, type Signal, signalAll, signalWait } from "../../src/chat/index.js";
import { type Forgotten, forgetWholly } from "../../src/forget/index.js";
import { accept } from "../../src/inbox/index.js";
import { wakeExplicitly } from "../../src/life/index.js";
import { type Found, openRuns, searchIn } from "../../src/memory/index.js";
import { setMuted } from "../../src/outbox/index.js";
import type { Change } from "../../src/store/index.js";
import { askAgain, retryTurns } from "../../src/turn/index.js";
import { type Config, storeChanges, toSettings } from "./config.js";
import { takeAnnouncement } from "./host/announcements.js";
import { type Decided, decideOnce } from "./host/decide.js";
import { type Delivery, deliverForHost, hurryDelivery, takeReceipt } from "./host/deliveries.js";
import {
  type Composed,
  composeFrozen,
  type Introspection,
  introspect,
  type UnfinishedRun,
  unfinishedRuns,
} from "./host/introspect.js";
import { endpointOf } from "./host/model.js";
import type { Decision, Receipt } from "./host/port.js";
import { acknowledgePage, type PendingPage } from "./host/turns.js";
import * as inputs from "./inputs.js";
import { type RuntimeOptions, type Wired, wire } from "./wiring.js";

const { check, knownConversation, receiptSchema } = inputs;

export interface Accepted {
  status: "pending" | "context" | "command" | "recalled" | "duplicate" | "ignored";
  conversation: string;
  /** Null if nothing was stored. */
  eventId: number | null;
}

/**
 * The persona, inside your own program. A method resolves once its change is durable; the calls and sends that follow
 * from it run in the background, and `idle` waits for them. docs/library.md has an example.
 */
export class PersonaRuntime {
  readonly #options: RuntimeOptions;
  /** It may be opened and closed any number of times, but never both at once. */
  readonly #inTurn = pLimit(1);
  #wired: Wired | undefined;

  constructor(options: RuntimeOptions) {
    toSettings(options.config ?? {});
    this.#options = options;
  }

  /** Resumes what was owed: timers, deliveries in doubt, and decisions and wakes that the host had only queued. */
  open(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#wired) return;
      const wired = await wire(this.#options);
      this.#wired = wired;
      try {
        await wired.connector.reconcile(["submitted", "unknown"]);
        await wired.engine.open();
      } catch (error) {
        await this.#shut();
        throw error;
      }
    });
  }

  /** Starts no more work and aborts model calls, at once. Messages can still be accepted until `close`. */
  beginClose(): void {
    this.#wired?.engine.beginClose();
    this.#wired?.connector.beginClose();
  }

  /** Waits up to 2 s for deliveries in flight, then closes the store. */
  close(): Promise<void> {
    this.beginClose();
    return this.#inTurn(() => this.#shut());
  }

  /** Stores a message, by default in its speaker's private chat. `decide: false` opens no turn until a `new_message` signal. */
  async accept(
    input: inputs.Input,
    environment?: inputs.Environment,
    options: { decide?: boolean } = {},
  ): Promise<Accepted> {
    const held = options.decide === false;
    return this.#run(async (tx) => {
      const message = { ...inputs.toIncoming(input, environment, tx.now), held };
      const result = await accept(tx, "host", message);
      const conversation = conversationId("host", message.chat);
      return { status: result.status, conversation, eventId: "message" in result ? result.message : null };
    });
  }

  /** Commits a decision that the host made, with the authority of the turn or conversation that it is for. */
  async decide(decision: Decision, context: z.input<typeof inputs.decideContextSchema> = {}): Promise<Decided> {
    const checked = check(inputs.decideContextSchema, context);
    return this.#run((tx) => decideOnce(tx, decision, checked, this.#maxTokens));
  }

  /** The prompt that a turn would get now, deeply frozen. Without a conversation, a self turn's. It changes nothing. */
  async compose(context: { conversation?: string | null } = {}): Promise<Composed> {
    return this.#run((tx) => composeFrozen(tx, context.conversation ?? SELF, this.#maxTokens));
  }

  /** Runs what is due by the clock, and waits for it. Never call this, or `idle`, from one of the host's callbacks. */
  async handleDue(): Promise<void> {
    await this.#open.connector.reconcile(["unknown"]);
    await this.#open.engine.handleDue();
  }

  /** Ends the waits that listen for a signal, in one conversation or in all. `explicit_wake` for all also ends sleep. */
  async handleSignal(given: Signal | { type: Signal }, context: { conversation?: string } = {}): Promise<void> {
    const type = check(inputs.signalSchema, given);
    await this.#run(async (tx) => {
      if (context.conversation) await signalWait(tx, await knownConversation(tx, context.conversation), type);
      else await (type === "explicit_wake" ? wakeExplicitly(tx) : signalAll(tx, type));
    });
  }

  /** Sends the host's own words through the outbox. A repeat with the same `deliveryId` returns how they stand. */
  async deliver(text: string, context: z.input<typeof inputs.deliverContextSchema>): Promise<Delivery> {
    const words = { text: check(inputs.textSchema, text), ...check(inputs.deliverContextSchema, context) };
    return this.#run((tx) => deliverForHost(tx, words));
  }

  /** Settles a delivery in doubt. Proof that it did not go out marks it failed, and sends nothing. */
  async acknowledgeDelivery(deliveryId: string, receipt: Receipt): Promise<Delivery> {
    const proof = check(receiptSchema, receipt);
    return this.#run((tx) => takeReceipt(tx, deliveryId, proof));
  }

  /** Tries a pending delivery now. One that may have gone out is refused. */
  async retryDelivery(deliveryId: string): Promise<Delivery> {
    return this.#run((tx) => hurryDelivery(tx, deliveryId));
  }

  /** Stops a queued wake from being repeated. False if it had been acknowledged. It settles no message. */
  async acknowledgeWake(wakeId: string): Promise<boolean> {
    return this.#run((tx) => takeAnnouncement(tx, Number(wakeId) || 0));
  }

  /** Notes how far the host has read. `clearComplete` also settles the messages that the page held whole. */
  async acknowledgePendingPage(page: PendingPage, options: { clearComplete?: boolean } = {}): Promise<void> {
    await this.#run((tx) => acknowledgePage(tx, check(inputs.pageSchema, page), options.clearComplete === true));
  }

  /** Asks again for each decision that failed or is only queued, under the same `controlId`. Returns how many. */
  async retryPendingControl(): Promise<number> {
    return this.#run(async (tx) => (await askAgain(tx)) + (await retryTurns(tx)));
  }

  /** Stops the persona from writing first, and cancels what it has begun. Replies go on. */
  async stopProactive(): Promise<void> {
    await this.#run((tx) => setMuted(tx, true));
    await this.#open.connector.withdrawProactive();
  }

  async resumeProactive(): Promise<void> {
    await this.#run((tx) => setMuted(tx, false));
  }

  /** Changes some settings. They are stored, and from then on outrank the constructor's. Invalid ones change nothing. */
  async updateConfig(changes: Config): Promise<void> {
    const settings = await this.#run((tx) => storeChanges(tx, this.#options.config, changes));
    await this.#open.engine.updateSettings(settings);
  }

  /** What a turn in a conversation could recall. Without one, a self turn. */
  async search(
    input: z.input<typeof inputs.searchSchema>,
    context: { conversation?: string | null } = {},
  ): Promise<Found[]> {
    const { query, ...filters } = check(inputs.searchSchema, input);
    return (
      (await searchIn(this.#open.engine, undefined, context.conversation ?? SELF, { ...filters, text: query })) ?? []
    );
  }

  /** Forgets a person, a conversation, a message or a record, and all that was derived from it. */
  async forget(input: z.input<typeof inputs.forgetSchema>): Promise<Forgotten> {
    const target = check(inputs.forgetSchema, input);
    return forgetWholly({ run: (change) => this.#run(change) }, target, sleep);
  }

  /** The persona's state, and the newest records that a conversation may be shown. It changes nothing. */
  async introspect(
    input: { limit?: number } = {},
    context: { conversation?: string | null } = {},
  ): Promise<Introspection> {
    const { limit } = check(inputs.searchSchema.pick({ limit: true }), input);
    return this.#run((tx) => introspect(tx, context.conversation ?? SELF, limit));
  }

  /** Consolidates what is new in one conversation or in all, and waits as `idle` does. Returns the runs left unfinished. */
  async consolidate(context: { conversation?: string } = {}): Promise<UnfinishedRun[]> {
    return this.#consolidate(async (tx) =>
      context.conversation ? [(await knownConversation(tx, context.conversation)).id] : null,
    );
  }

  /** The same, but only for runs that were paused or cut off. */
  async recoverConsolidations(): Promise<UnfinishedRun[]> {
    return this.#consolidate(async (tx) => (await unfinishedRuns(tx)).map(({ conversation }) => conversation));
  }

  /** Resolves once no call, send or callback is running. It does not wait for timers. */
  async idle(): Promise<void> {
    await this.#wired?.engine.idle();
  }

  get #open(): Wired {
    if (!this.#wired)
      throw new UserError(t("运行时还没有打开。请先 await open()。", "The runtime is not open. Await open() first."));
    return this.#wired;
  }

  async #shut(): Promise<void> {
    const wired = this.#wired;
    wired?.engine.beginClose();
    // By the real clock, since a fake one may never move again.
    await wired?.engine.close(systemClock);
    this.#wired = undefined;
    await wired?.release();
  }

  get #maxTokens(): number {
    return endpointOf(this.#options.model).maxInputTokens;
  }

  #run<T>(change: Change<T>): Promise<T> {
    return this.#open.engine.run(change);
  }

  async #consolidate(conversations: Change<string[] | null>): Promise<UnfinishedRun[]> {
    await this.#run(async (tx) => openRuns(tx, await conversations(tx), "addressed"));
    await this.#open.engine.handleDue();
    return this.#run(unfinishedRuns);
  }
}
