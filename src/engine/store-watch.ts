import { randomBytes } from "node:crypto";
import { type Clock, HOUR, MINUTE } from "../base/clock.js";
import type { Ports } from "../hooks/feature.js";
import type { ConnectorRunner } from "../inbox/connector-runner.js";
import { noticeOf } from "../outbox/tell-owners.js";
import type { Alert } from "../ports/log.js";
import type { Settings } from "../ports/settings.js";
import { keepToldAlert } from "../store/alerts.js";
import { STORE_DAMAGED } from "../store/faults.js";
import type { Tx } from "../store/transaction.js";

export interface WatchPorts extends Pick<Ports, "transactions" | "webhook"> {
  clock: Clock;
  settings(): Settings;
  /** The connectors through which owners may be told. */
  runners(): readonly ConnectorRunner[];
}

/** About what one turn writes. A smaller write can fit where no message does. */
const PROBE_BYTES = 128 * 1024;

/** How far one cause has been passed on. */
interface Telling {
  rounds: number;
  triedAt: number;
  seenAt: number;
  told: Set<string>;
}

/**
 * Looks after the one alert that the store may be unable to hold: its own fault. That goes to the owners and the webhook
 * from memory, and is tried again only on proof that it did not arrive.
 */
export class StoreWatch {
  readonly #ports: WatchPorts;
  readonly #tellings = new Map<string, Telling>();
  #isProbing = false;
  #isTelling = false;
  #isKept = false;

  constructor(ports: WatchPorts) {
    this.#ports = ports;
  }

  /** Call each second. It costs nothing while the store is well. */
  look(): void {
    const { fault } = this.#ports.transactions;
    // A fault that comes and goes is one piece of news.
    for (const [cause, { seenAt }] of this.#tellings)
      if (!fault && this.#since(seenAt) > HOUR) this.#tellings.delete(cause);
    if (!fault) return;
    const telling = this.#tellings.get(fault.cause) ?? { rounds: 0, triedAt: 0, seenAt: 0, told: new Set() };
    this.#tellings.set(fault.cause, telling);
    telling.seenAt = this.#ports.clock.now();
    if (!this.#isProbing) void this.#probe(fault);
    if (!this.#isTelling) void this.#tell(fault, telling);
  }

  /** A refusal keeps the fault standing, though nothing else be written. Damage is stored, for other processes and later runs. */
  async #probe(fault: Alert): Promise<void> {
    const isDamage = fault.cause === STORE_DAMAGED;
    if (isDamage && this.#isKept) return;
    this.#isProbing = true;
    try {
      await this.#ports.transactions.run(isDamage ? (tx) => keepToldAlert(tx, fault) : needRoom);
      this.#isKept ||= isDamage;
    } catch {
      // The transaction has noted the refusal.
    }
    this.#isProbing = false;
  }

  /** The wait between rounds doubles from a minute to an hour, so an account that is long offline is still reached. */
  async #tell(fault: Alert, telling: Telling): Promise<void> {
    const { clock, webhook, runners } = this.#ports;
    const { rounds, triedAt, told } = telling;
    if (rounds > 0 && this.#since(triedAt) < Math.min(2 ** (rounds - 1) * MINUTE, HOUR)) return;
    Object.assign(telling, { rounds: rounds + 1, triedAt: clock.now() });
    this.#isTelling = true;
    const settings = this.#ports.settings();
    const notice = noticeOf(settings, [fault]);
    for (const owner of settings.owners)
      for (const runner of runners())
        if (!told.has(owner) && (await runner.tell(owner, `⚠ ${notice.text}`))) told.add(owner);
    if (!told.has("webhook") && (await webhook?.()?.post(notice)) === null) told.add("webhook");
    this.#isTelling = false;
  }

  /** Whichever way the clock has moved. */
  #since(at: number): number {
    return Math.abs(this.#ports.clock.now() - at);
  }
}

/** A change that leaves nothing behind, and that a store without room refuses. */
export async function needRoom({ db }: Tx): Promise<void> {
  const value = randomBytes(PROBE_BYTES / 2).toString("hex");
  await db.insertInto("meta").values({ key: "probe", value }).execute();
  await db.deleteFrom("meta").where("key", "=", "probe").execute();
}
