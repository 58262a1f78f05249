import { existsSync, rmSync } from "node:fs";
import { z } from "zod";
import { DAY, FOREVER, HOUR, MINUTE } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import type { ConnectorPorts } from "../connector-kit.js";
import { type Files, readJson, writeJson } from "./files.js";

/** What each pause stops, how long it first lasts, and how far doubling takes it. FOREVER waits for the operator. */
const RULES = {
  blocked: { stops: "calls", first: HOUR, most: DAY },
  risk: { stops: "calls", first: 30 * MINUTE, most: 30 * MINUTE },
  frequent: { stops: "calls", first: 10 * MINUTE, most: HOUR },
  restricted: { stops: "sends", first: FOREVER, most: FOREVER },
  captcha: { stops: "comments", first: FOREVER, most: FOREVER },
  quota: { stops: "private", first: DAY, most: DAY },
  busy: { stops: "private", first: MINUTE, most: HOUR },
} as const;

export type PauseKind = keyof typeof RULES;
export type Scope = "calls" | "sends" | Chat["kind"];

const KINDS = Object.keys(RULES) as PauseKind[];
const MAX_STRIKES = 7;

const stored = z.partialRecord(
  z.enum(KINDS),
  z.object({ until: z.number(), strikes: z.number(), silenced: z.array(z.string()) }),
);

export function kindsStopping(...scopes: Scope[]): PauseKind[] {
  return KINDS.filter((kind) => scopes.includes(RULES[kind].stops));
}

/** What Bilibili has told the account to stop. It is kept in a file, since it can come before any login is known. */
export class Pauses {
  readonly #files: Files;
  readonly #ports: ConnectorPorts;
  readonly #pauses: z.infer<typeof stored>;

  constructor(files: Files, ports: ConnectorPorts) {
    this.#files = files;
    this.#ports = ports;
    this.#pauses = readJson(files.pauses, stored) ?? {};
  }

  until(kind: PauseKind): number {
    return this.#pauses[kind]?.until ?? 0;
  }

  isOn(kind: PauseKind): boolean {
    return this.until(kind) > this.#ports.clock.now();
  }

  /** The longest running pause that stops any of these. */
  stopping(...scopes: Scope[]): PauseKind | undefined {
    const running = kindsStopping(...scopes).filter((kind) => this.isOn(kind));
    return running.sort((one, other) => this.until(other) - this.until(one))[0];
  }

  /** Recovery is in steps: each quiet hour after a pause forgives one strike. */
  strikes(kind: PauseKind): number {
    const quietHours = Math.max(0, Math.floor((this.#ports.clock.now() - this.until(kind)) / HOUR));
    return Math.max(0, (this.#pauses[kind]?.strikes ?? 0) - quietHours);
  }

  begin(kind: PauseKind): void {
    if (this.isOn(kind)) return;
    const { first, most } = RULES[kind];
    const strikes = this.strikes(kind);
    const until = Math.min(this.#ports.clock.now() + Math.min(first * 2 ** strikes, most), FOREVER);
    this.#pauses[kind] = { until, strikes: Math.min(strikes + 1, MAX_STRIKES), silenced: this.silenced(kind) };
    this.#save();
  }

  /** Ends the pauses that wait for the operator, if the operator has spoken. */
  heedResume(): void {
    if (!existsSync(this.#files.resume)) return;
    for (const pause of Object.values(this.#pauses)) if (pause.until === FOREVER) pause.until = 0;
    this.#save();
    rmSync(this.#files.resume);
  }

  /** The peers of the chats that were silenced for a pause, and must be freed after it. */
  silenced(kind: PauseKind): string[] {
    return this.#pauses[kind]?.silenced ?? [];
  }

  setSilenced(kind: PauseKind, peers: string[]): void {
    const pause = this.#pauses[kind];
    if (pause) pause.silenced = peers;
    this.#save();
  }

  /** On a full disk a pause still holds, for as long as this process lives. */
  #save(): void {
    try {
      writeJson(this.#files.pauses, this.#pauses);
    } catch (error) {
      this.#ports.log.error({ code: (error as NodeJS.ErrnoException).code }, "Bilibili's pauses could not be stored");
    }
  }
}
