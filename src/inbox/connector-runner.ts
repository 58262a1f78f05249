import { type Clock, FOREVER, SECOND } from "../base/clock.js";
import { dropConnectors, keepConnector, takeConnector } from "../chat/connectors.js";
import type { Connector, ConnectorEvents } from "../ports/connector.js";
import type { Log } from "../ports/log.js";
import type { Serving } from "../ports/queue.js";
import { StoreUnavailable } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { LEASE_MS, releaseWork } from "../store/work.js";

export interface RunnerPorts {
  transactions: Transactions;
  clock: Clock;
  log: Log;
  events: ConnectorEvents;
  /** No other process can want this connector, so its lease needs no renewing. */
  alone: boolean;
  serveOutbox(): Serving;
}

/** Runs a connector and its outbox for as long as this process holds its lease, and stands by otherwise. */
export class ConnectorRunner {
  readonly #connector: Connector;
  readonly #ports: RunnerPorts;
  #outbox: Serving | undefined;
  #timer: unknown;
  #checking: Promise<void> | undefined;
  #stopped = false;

  constructor(connector: Connector, ports: RunnerPorts) {
    this.#connector = connector;
    this.#ports = ports;
  }

  /** Rejects if the connector is free but cannot start, as when a setting is unusable. */
  async start(): Promise<void> {
    await this.#check();
    if (!this.#outbox)
      this.#ports.log.info({ connector: this.#connector.id }, "Another process holds this connector; standing by");
    if (!this.#ports.alone || !this.#outbox) this.#checkLater();
  }

  /** Lets sends in flight finish until `impatient` resolves; those left become unknown. */
  async stop(impatient: Promise<void>): Promise<void> {
    this.#stopped = true;
    this.#ports.clock.clearTimeout(this.#timer);
    await this.#checking;
    await this.#standDown(impatient);
  }

  #checkLater(): void {
    if (this.#stopped) return;
    this.#timer = this.#ports.clock.setTimeout(() => {
      this.#checking = this.#check()
        .catch((error) => {
          if (error instanceof StoreUnavailable) return; // already logged, once
          this.#ports.log.error({ connector: this.#connector.id }, String(error.message));
        })
        .then(() => this.#checkLater());
    }, SECOND);
  }

  async #check(): Promise<void> {
    const { transactions, alone, events, serveOutbox } = this.#ports;
    const until = (tx: Tx): number => (alone ? FOREVER : tx.now + LEASE_MS);
    if (this.#outbox) {
      const kept = await transactions.run((tx) => keepConnector(tx, this.#connector.id, until(tx)));
      if (!kept) await this.#giveWay();
    } else if (await transactions.run((tx) => takeConnector(tx, this.#connector, until(tx)))) {
      await this.#connector.start(events).catch(async (error) => {
        await this.#drop();
        throw error;
      });
      this.#outbox = serveOutbox();
    }
  }

  /** Until now, jobs here took the account for offline and put its sends off. The new holder must look again. */
  async #giveWay(): Promise<void> {
    await this.#standDown(Promise.resolve());
    await this.#ports.transactions.run((tx) => releaseWork(tx, "offline", this.#connector.id));
  }

  async #standDown(impatient: Promise<void>): Promise<void> {
    if (!this.#outbox) return;
    const sending = this.#outbox.stop();
    this.#outbox = undefined;
    await Promise.race([sending, impatient]);
    await this.#connector.stop();
    await sending;
    await this.#drop();
  }

  #drop(): Promise<void> {
    return this.#ports.transactions.run((tx) => dropConnectors(tx, tx.holder, this.#connector.id));
  }
}
