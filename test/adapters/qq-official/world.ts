import { expect, onTestFinished, vi } from "vitest";
import { createConnector } from "../../../adapters/qq-official/connector.js";
import { AUTH_TOKEN, QqOfficial } from "../../simulators/qq-official.js";
import { FakeClock } from "../../support/fake-clock.js";
import { RecordingEvents } from "../../support/recording-events.js";

export const SELF = "qq-official:102000001";
export const FRIEND = { kind: "private", peer: "102000001-A11CE0" } as const;
export const GROUP = { kind: "group", peer: "C1A55" } as const;
export const ACTIVE = { activeMessages: { private: true, groups: true } };

export const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 2 });

/** One connector and one simulated platform, sharing a fake clock. It fails any test in which a secret gets out. */
export class World {
  clock = new FakeClock();
  events = new RecordingEvents();
  logs = [];
  log = Object.fromEntries(
    ["debug", "info", "warn", "error"].map((level) => [level, (fields, text) => this.logs.push({ text, ...fields })]),
  );
  qq: QqOfficial;
  connector;
  #outcomes = [];

  static async create(simulator = {}) {
    const world = new World();
    world.qq = await QqOfficial.start({ now: world.clock.now, heartbeatMs: 86_400_000, ...simulator });
    const secrets = new RegExp(`${world.qq.secret}|${AUTH_TOKEN}|access-token-`);
    onTestFinished(async () => {
      await world.connector?.stop();
      await world.qq.close();
      const { reports, accepted, notes } = world.events;
      expect(JSON.stringify([world.logs, world.#outcomes, reports, accepted, [...notes]])).not.toMatch(secrets);
    });
    return world;
  }

  static async online(options = {}, simulator = {}) {
    const world = await World.create(simulator);
    await world.restart(options);
    await world.reaches("online");
    return world;
  }

  async restart(options = {}) {
    await this.connector?.stop();
    this.connector = createConnector(this.qq.options(options), this);
    await this.connector.start(this.events);
  }

  reaches(state, problem = "") {
    return eventually(() => {
      expect(this.events.status.state).toBe(state);
      expect(this.events.status.problem?.en ?? "").toContain(problem);
    });
  }

  /** Waits for the connection to end as described, then for the next one. */
  async reconnects(problem = "ended", waitMs = 1000) {
    await this.reaches("connecting", problem);
    await this.clock.advance(waitMs);
    await this.reaches("online");
  }

  /** Someone writes, and this resolves to what the host was given. */
  async hears(text, writing = {}) {
    const { id } = this.qq.write(text, writing);
    const find = () => this.events.accepted.find(({ platformId }) => platformId === id);
    await eventually(() => expect(find()).toBeDefined());
    return find();
  }

  async send(chat, text, more = {}) {
    const outcome = await this.connector.send({ bubble: this.#outcomes.length + 1, chat, text, mentions: [], ...more });
    this.#outcomes.push(outcome);
    return outcome;
  }

  reply(message, text, number = 1, more = {}) {
    return this.send(message.chat, text, { window: { handle: message.window.handle, number }, ...more });
  }

  get storedSeq() {
    return JSON.parse(this.events.notes.get("cursor") ?? "null")?.seq;
  }
}
