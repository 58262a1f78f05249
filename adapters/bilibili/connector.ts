import { DISCONNECTED_MS } from "../../src/chat/index.js";
import type { Connector, ConnectorEvents, ConnectorStatus, Outgoing, SendOutcome } from "../../src/ports/index.js";
import { type ConnectorPorts, oneRunAtATime } from "../connector-kit.js";
import { isSameLogin, loadCredentials } from "./credentials.js";
import { type Files, filesOf, writeJson } from "./files.js";
import { createOpenLive } from "./live/open.js";
import { type BilibiliOptions, glanceMs } from "./options.js";
import { Pauses } from "./pauses.js";
import { Poller } from "./poller.js";
import { MAX_PRIVATE } from "./private-messages.js";
import { CHECKING, NOT_REFRESHED, RISK_NOT_ACCEPTED, STOPPED } from "./problems.js";
import { REASONS } from "./reasons.js";
import { Reporter } from "./reporter.js";
import { Restraint, SPACING_MS } from "./restraint.js";
import { Session } from "./session.js";
import type { Context } from "./surface.js";

export { type LoginStep, login } from "./login.js";

export function createConnector(options: BilibiliOptions, ports: ConnectorPorts): Connector {
  const { start, stop, run } = oneRunAtATime(options.id, async (events) => new Run(options, ports, events));
  return {
    id: options.id,
    maxTextLength: MAX_PRIVATE,
    spacingMs: options.origin ? undefined : SPACING_MS,
    start,
    stop,
    takeSlot: (chat) => run()?.restraint.takeSlot(chat) ?? null,
    send: async (outgoing) => run()?.send(outgoing) ?? { kind: "not_sent", reason: REASONS.notConnected() },
    seekProof: async (outgoing, submittedAt) => run()?.seekProof(outgoing, submittedAt),
  };
}

/** The operator's word that a captcha or a restriction has been dealt with. It ends no pause that has a set time. */
export async function resume({ id }: BilibiliOptions, { folder, clock }: ConnectorPorts): Promise<void> {
  writeJson(filesOf(folder, id).resume, { at: clock.now() });
}

/** The connector from its start, when this is made, to its stop. One loop compares how things stand with what the engine was told. */
class Run {
  readonly restraint: Restraint;
  readonly #options: BilibiliOptions;
  readonly #context: Context;
  readonly #files: Files;
  readonly #pauses: Pauses;
  readonly #reporter: Reporter;
  readonly #watch: Poller;
  readonly #openLive: ReturnType<typeof createOpenLive> | undefined;
  #openStatus: ConnectorStatus | undefined;
  #openDownSince: number | undefined;
  #session: Session | undefined;

  constructor(options: BilibiliOptions, ports: ConnectorPorts, events: ConnectorEvents) {
    const { id, origin, openLive } = options;
    this.#options = options;
    this.#context = { id, events, clock: ports.clock, log: ports.log, origin };
    this.#files = filesOf(ports.folder, id);
    this.#pauses = new Pauses(this.#files, ports);
    this.#reporter = new Reporter(events);
    this.restraint = new Restraint(this.#context, this.#pauses);
    this.#watch = new Poller(
      this.#context,
      () => glanceMs(options),
      () => (options.acceptRisk ? this.#tend() : this.#reportWithoutWebsite()),
    );
    this.#openLive =
      openLive &&
      createOpenLive(this.#context, openLive, (status) => {
        this.#openStatus = status;
        this.#openDownSince = status.state === "online" ? undefined : (this.#openDownSince ?? ports.clock.now());
        this.#watch.poll();
      });
    this.#openLive?.start();
    this.#watch.poll();
  }

  async send(outgoing: Outgoing): Promise<SendOutcome> {
    const { chat } = outgoing;
    if (!this.#options.acceptRisk) return { kind: "refused", reason: REASONS.riskNotAccepted() };
    const surfaces = this.#session?.surfaces;
    if (!surfaces) return { kind: "not_sent", reason: REASONS.notConnected() };
    const surface = surfaces.get(chat.kind);
    if (!surface) return { kind: "refused", reason: REASONS.surfaceOff(chat.kind) };
    const outcome: SendOutcome = this.restraint.pauseOn(chat)
      ? { kind: "not_sent", reason: REASONS.paused() }
      : await surface.send(outgoing);
    this.restraint.space(chat);
    await this.restraint.silenceIfPaused(chat).catch(this.#logFailure);
    return outcome;
  }

  async seekProof(outgoing: Outgoing, submittedAt: number): Promise<void> {
    await this.#session?.surfaces?.get(outgoing.chat.kind)?.seekProof(outgoing, submittedAt).catch(this.#logFailure);
  }

  async stop(): Promise<void> {
    // Closing the site ends any request that the loop is waiting for.
    await Promise.all([this.#watch.stop(), this.#session?.site.close(), this.#openLive?.stop()]);
    await this.#session?.stop();
    await this.#reporter.report({ state: "connecting", ...STOPPED }).catch(this.#logFailure);
  }

  async #reportWithoutWebsite(): Promise<void> {
    const status = this.#openLive ? this.#openStatus : ({ state: "offline", ...RISK_NOT_ACCEPTED } as const);
    if (status) await this.#reporter.report(status);
  }

  async #tend(): Promise<void> {
    this.#pauses.heedResume();
    const session = await this.#currentSession();
    if (session) {
      await session.site.checkIfDue();
      // The engine sends as soon as it hears `online`, so a known account's surfaces open first, and a new one's after.
      await session.open();
      await this.#reporter.report(session.status());
      await session.open();
      await (session.site.isExpired ? session.stop() : session.refreshIfDue());
    }
    await this.#reporter.alert("refresh", session?.refreshFailed ? NOT_REFRESHED : null);
    await this.restraint.review(this.#reporter);
    await this.#reviewOpenLive();
  }

  /** Follows the stored login, which another process may have replaced. */
  async #currentSession(): Promise<Session | undefined> {
    const login = loadCredentials(this.#files, this.#options.cookie);
    const last = this.#session;
    if (last && isSameLogin(last.site.credentials, login)) return last;
    this.#session = undefined;
    if ("problem" in login) {
      await last?.stop();
      await this.#reporter.report({ state: "offline", ...login });
      return undefined;
    }
    const onChange = (): void => this.#watch.poll();
    const ports = { context: this.#context, options: this.#options, files: this.#files, pauses: this.#pauses };
    this.#session = new Session(login, { ...ports, onChange }, this.restraint);
    await last?.stop();
    await this.#reporter.report({ state: "connecting", ...CHECKING });
    return this.#session;
  }

  /** The website decides the connector's status, so the open platform's trouble is an alert. A brief drop is not. */
  async #reviewOpenLive(): Promise<void> {
    const status = this.#openStatus;
    if (!status || status.state === "online") return this.#reporter.alert("open-live", null);
    const now = this.#context.clock.now();
    if (status.state === "offline" || now - (this.#openDownSince ?? now) >= DISCONNECTED_MS)
      await this.#reporter.alert("open-live", { problem: status.problem, fix: status.fix });
  }

  readonly #logFailure = (error: Error): void =>
    this.#context.log.error({ connector: this.#context.id }, error.message);
}
