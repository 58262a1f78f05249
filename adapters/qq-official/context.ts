import type { Clock } from "../../src/base/index.js";
import type { ConnectorEvents, Log } from "../../src/ports/index.js";

export interface QqOfficialOptions {
  id: string;
  appId: string;
  secret: string;
  /** An origin. */
  apiUrl: string;
  /** An origin. */
  tokenUrl: string;
  /** Where the operator says that QQ lets this bot send without a message to reply to. */
  activeMessages: { private: boolean; groups: boolean };
}

/** What every part of a started connector is given. */
export interface Context {
  options: QqOfficialOptions;
  events: ConnectorEvents;
  clock: Clock;
  log: Log;
}
