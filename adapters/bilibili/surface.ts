import type { Clock } from "../../src/base/index.js";
import type { ConnectorEvents, Log, Outgoing, SendOutcome } from "../../src/ports/index.js";

export interface Call {
  host: "passport" | "www" | "api" | "vc" | "live";
  path: string;
  query?: Record<string, string>;
  isSigned?: boolean;
}

/** The body of an answer. Every number within `data` is its decimal text, so that ids stay exact. */
export interface Answer {
  code: number;
  message: string;
  data: unknown;
}

/** The website, as the logged-in account. It spaces requests, and itself acts on whatever concerns the whole account. */
export interface Site {
  readonly uid: string;
  readonly userAgent: string;
  readonly deviceId: string;
  /** Null if no answer is to be had now, as in a pause. Never rejects. */
  read(call: Call): Promise<Answer | null>;
  /** One attempt, with the csrf token added. An outcome that is the same on every surface comes back sorted. */
  write(call: Call, form: Record<string, string>): Promise<Answer | SendOutcome>;
  /** Has the login checked again, on a sign that it has lapsed. */
  doubtLogin(): void;
}

export interface Context {
  /** The connector's. */
  id: string;
  events: ConnectorEvents;
  clock: Clock;
  log: Log;
  /** Replaces every host, and lifts the floors on polls and spacing. */
  origin: string | undefined;
}

/** One kind of chat: private messages, comments or live rooms. Each lasts for one login. */
export interface Surface {
  start(): void;
  send(outgoing: Outgoing): Promise<SendOutcome>;
  seekProof(outgoing: Outgoing, submittedAt: number): Promise<void>;
  /** Resolves once all that was heard has been handed to the engine. */
  stop(): Promise<void>;
}
