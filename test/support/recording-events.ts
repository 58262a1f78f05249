import { textOf } from "../../src/base/segment.js";
import type { ConnectorEvents, ConnectorStatus, Echo, Incoming } from "../../src/ports/connector.js";
import type { Alert } from "../../src/ports/log.js";

const keyOf = ({ kind, peer }) => `${kind}:${peer}`;

/** A `ConnectorHost` that keeps what it is told in memory. Chats are keyed as in `group:500`. */
export class RecordingEvents implements ConnectorEvents {
  /** The name of every write that took effect, in order. */
  calls: string[] = [];
  /** Every message offered, repeats included. */
  accepted: Incoming[] = [];
  echoes: Echo[] = [];
  recalls = [];
  lateOutcomes = [];
  gaps = [];
  requests = [];
  gestures: string[] = [];
  reports: ConnectorStatus[] = [];
  silences = new Map<string, number>();
  names = new Map<string, { title?: string; selfName?: string }>();
  alerts = new Map<string, Alert>();
  notes = new Map<string, string>();
  badInputs = 0;
  bound: { id: string; firstConnectedAt: number } | null = null;
  /** While true, every write rejects. */
  diskFull = false;
  /** How many calls are waiting for `lock` to be released. */
  waiting = 0;
  #lock: Promise<void> | undefined;

  get status() {
    return this.reports.at(-1);
  }

  /** The words of each distinct message, in the order in which they first came. */
  texts() {
    const distinct = new Map(this.accepted.map((message) => [`${keyOf(message.chat)} ${message.platformId}`, message]));
    return [...distinct.values()].map((message) => textOf(message.segments));
  }

  /** Holds every write, as a locked store does, until the returned function is called. */
  lock() {
    let release: () => void;
    this.#lock = new Promise((resolve) => {
      release = resolve;
    });
    return () => release();
  }

  accept = (message) => this.#write("accept", () => this.accepted.push(message));
  echo = (message) => this.#write("echo", () => this.echoes.push(message));
  withdraw = (chat, platformId, sign?) =>
    this.#write("recall", () => this.recalls.push({ chat: keyOf(chat), platformId, sign }));
  lateOutcome = (outgoing, outcome) => this.#write("lateOutcome", () => this.lateOutcomes.push({ outgoing, outcome }));
  gap = (chat, from, to) => this.#write("gap", () => this.gaps.push({ chat: keyOf(chat), from, to }));
  notice = ({ chat, kind, speaker, target, message, face }) =>
    this.#write("notice", () => {
      const what = [kind, target?.id, message, face].filter(Boolean).join(" ");
      this.gestures.push(`${speaker.id} (${speaker.name ?? ""}): ${what} in ${keyOf(chat)}`);
    });
  typing = (chat) => this.#write("typing", () => this.gestures.push(`typing in ${keyOf(chat)}`));
  request = (request) => this.#write("request", () => this.requests.push(request));
  contactAdded = (peer) => this.#write("contactAdded", () => this.gestures.push(`${peer} added`));
  badInput = () => this.#write("badInput", () => this.badInputs++);
  raise = (alert) => this.#write("raise", () => this.alerts.set(alert.cause, alert));
  clear = (cause) => this.#write("clear", () => this.alerts.delete(cause));
  describe = (chat, names) => this.#write("describe", () => this.names.set(keyOf(chat), names));
  account = async () => this.bound;
  loadNotes = async () => new Map(this.notes);

  saveNotes = (notes) =>
    this.#write("saveNotes", () => {
      for (const [key, value] of notes) this.notes.set(key, value);
    });

  silence = (chat, until) =>
    this.#write("silence", () =>
      until === null ? this.silences.delete(keyOf(chat)) : this.silences.set(keyOf(chat), until),
    );

  report = (status) =>
    this.#write("report", () => {
      this.reports.push(status);
      if (status.state !== "online" || status.account.id === this.bound?.id) return;
      this.bound = { id: status.account.id, firstConnectedAt: status.since };
      this.notes.clear();
    });

  async #write(name, apply) {
    if (this.#lock) {
      this.waiting++;
      await this.#lock;
      this.waiting--;
    }
    if (this.diskFull) throw Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" });
    this.calls.push(name);
    apply();
  }
}
