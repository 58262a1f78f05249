import { setMaxListeners } from "node:events";
import { defineTexts, t } from "../../../src/base/index.js";
import { listBubbles } from "../../../src/outbox/index.js";
import type { BubbleState, Connector, ConnectorEvents, Outgoing, SendOutcome } from "../../../src/ports/index.js";
import { ACCOUNT, receiptSchema } from "../inputs.js";
import { type Delivery, deliveryIdOf, getDelivery, settleDelivery, takeReceipt, toDelivery } from "./deliveries.js";
import { attempt, type Link } from "./link.js";

const TEXTS = defineTexts("host", {
  noDeliver: t("宿主程序没有提供 deliver()", "the host has no deliver()"),
  answer: (status: string) => t(`宿主程序的答复：${status}`, `the host's answer: ${status}`),
});

const MAX_IN_DOUBT = 1000;

/** A host's `deliver`, behind the connector port. It is always online. */
export class HostConnector implements Connector {
  readonly id = "host";
  /** The host knows its own limits, and a delivery stays one piece. */
  readonly maxTextLength = 1_000_000;
  readonly #link: Link;
  readonly #stopped = new AbortController();
  readonly #closing = new AbortController();

  constructor(link: Link) {
    this.#link = link;
    setMaxListeners(0, this.#stopped.signal);
  }

  start(events: ConnectorEvents): Promise<void> {
    const { names = ["react", "poke", "repeat", "withdraw", "face"], faces = ["👍"] } = this.#link.host.acts ?? {};
    const acts = { in: { private: names, group: names }, faces };
    return events.report({ state: "online", account: { id: ACCOUNT, name: "" }, since: 0, acts });
  }

  async send({ bubble }: Outgoing): Promise<SendOutcome> {
    const { host, run } = this.#link;
    if (!host.deliver) return { kind: "refused", reason: TEXTS.noDeliver };
    const answer = await this.#attempt(async () =>
      host.deliver?.(await run((tx) => getDelivery(tx, deliveryIdOf(bubble)))),
    );
    const receipt = receiptSchema.safeParse(answer).data ?? { status: "unknown" };
    if (receipt.status === "delivered") return { kind: "sent", platformId: receipt.receiptId };
    return {
      kind: receipt.status === "submitted" ? "unknown" : receipt.status,
      reason: TEXTS.answer(receipt.status),
    };
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
  }

  /** Gives up on reconciling. Sends in flight go on until `stop`. */
  beginClose(): void {
    this.#closing.abort();
  }

  /** Asks the host for proof of each bubble in these states. */
  async reconcile(states: BubbleState[]): Promise<void> {
    const { host, run } = this.#link;
    for (const delivery of host.reconcileDelivery ? await this.#deliveries(states) : []) {
      const answer = await attempt(this.#link, () => host.reconcileDelivery?.(delivery), this.#closing.signal);
      const receipt = receiptSchema.safeParse(answer).data;
      if (!receipt || receipt.status === "submitted" || receipt.status === "unknown") continue;
      await run((tx) => takeReceipt(tx, delivery.deliveryId, receipt));
    }
  }

  async withdrawProactive(): Promise<void> {
    const { host, run } = this.#link;
    for (const delivery of host.cancelDelivery ? await this.#deliveries(["submitted", "unknown"]) : []) {
      const answer = delivery.proactive ? await this.#attempt(() => host.cancelDelivery?.(delivery)) : undefined;
      if (answer?.status === "cancelled") await run((tx) => settleDelivery(tx, delivery.deliveryId, null));
    }
  }

  #attempt<T>(call: () => T | Promise<T>): Promise<T | undefined> {
    return attempt(this.#link, call, this.#stopped.signal);
  }

  #deliveries(states: BubbleState[]): Promise<Delivery[]> {
    return this.#link.run(async (tx) => {
      const deliveries: Delivery[] = [];
      for (const bubble of await listBubbles(tx, states, MAX_IN_DOUBT))
        deliveries.unshift(await toDelivery(tx, bubble));
      return deliveries;
    });
  }
}
