import { setTimeout as pause } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { settingsOf } from "../../config/load.js";
import { configSchema } from "../../config/schema.js";
import { createConnectors } from "../../ops/parts/connectors.js";
import { verbatim } from "../../src/base/text.js";
import { StoreUnavailable } from "../../src/store/faults.js";
import { Bilibili } from "../simulators/bilibili.js";
import { freePort, NapCat } from "../simulators/napcat.js";
import { QqOfficial } from "../simulators/qq-official.js";
import { scratchFolder } from "./folder.js";
import { World } from "./world.js";

// Each simulator behind one face: a person writes, a message is delivered again, a send loses its answer, the
// platform goes away and comes back. `proves` is whether the platform can show afterwards that a send went out.

export async function onebot({ now }) {
  const [token, port] = ["a-token-made-up-for-tests", await freePort()];
  const qq = new NapCat({ token, now, dialect: "napcat" });
  const back = () => qq.dial(`ws://127.0.0.1:${port}/onebot/v11/ws`);
  onTestFinished(() => qq.close());
  back();
  return {
    simulator: qq,
    config: { type: "onebot", id: "qq", listen: port, token },
    proves: true,
    write: (text) => qq.private(81001, text),
    repeat: (message) => qq.emit(qq.account.render(message, true)),
    posted: () => qq.seen("private:81001"),
    loseAnswer(arrives) {
      const fates = [arrives ? "silent-arrived" : "silent-lost"];
      qq.fate = () => fates.pop();
    },
    showProof: () => qq.sends[0].echo(),
    away: () => qq.close(),
    back,
  };
}

export async function qqOfficial({ now }) {
  const qq = await QqOfficial.start({ now, heartbeatMs: 86_400_000 });
  onTestFinished(() => qq.close());
  return {
    simulator: qq,
    config: { type: "qq-official", ...qq.options() },
    proves: false,
    write: (text) => qq.write(text),
    repeat: (message) => qq.repeat(message),
    posted: () => qq.texts(),
    loseAnswer: (arrives) => qq.faultNextSend(arrives ? "store_then_drop" : "drop"),
    showProof() {},
    away: () => qq.dropSocket(),
    back() {},
  };
}

export async function bilibili({ now }, options = {}) {
  const site = await new Bilibili({ now }).listen();
  onTestFinished(() => site.close());
  const session = () => site.messages.session(30001);
  return {
    simulator: site,
    config: { type: "bilibili", ...site.options(), pollSeconds: 2, ...options },
    proves: true,
    write: (text) => site.messages.write(30001, text),
    repeat(id) {
      const row = session().rows.find(({ msg_key }) => String(msg_key) === id);
      site.messages.write(30001, "", { content: row.content, msg_key: row.msg_key, timestamp: row.timestamp });
    },
    posted: () => site.messages.posted.map(({ text }) => text),
    loseAnswer: (arrives) => site.faultNextSend(arrives ? "store-late" : "drop"),
    showProof: () => site.catchUp(),
    away: () => site.close(),
    back: () => site.listen(),
  };
}

/** The real runtime with real connectors, wired from a config, on sockets and a fake clock. */
export class Network extends World {
  platforms = [];
  folder = scratchFolder();
  /** While set, the process never learns how a send ended. */
  diesAfterSend = false;
  #config;
  #kill = async () => {};

  static start(...kinds) {
    return Network.startWith({ turn: { settleMs: 0 }, pacing: false }, ...kinds);
  }

  static async startWith(settings, ...kinds) {
    const network = new Network(undefined);
    for (const kind of kinds) network.platforms.push(await kind(network.clock));
    const connectors = network.platforms.map(({ config }) => config);
    network.#config = configSchema.parse({ connectors, ...settings });
    network.settings = settingsOf(network.#config);
    network.place = { folder: network.folder };
    await network.openStore();
    onTestFinished(async () => {
      await network.crash();
      await network.store.close();
    });
    await network.start();
    return network;
  }

  override async start() {
    let isAlive = true;
    const clock = { ...this.clock, setTimeout: (run, ms) => this.clock.setTimeout(() => isAlive && run(), ms) };
    const ports = { clock, log: this.log, folder: this.folder };
    const connectors = await createConnectors(this.#config.connectors, ports, () => this.settings);
    const write = (change) =>
      isAlive ? this.store.write(change) : Promise.reject(new StoreUnavailable(verbatim("Killed.")));
    this.#kill = async () => {
      isAlive = false;
      await Promise.allSettled(connectors.map((connector) => connector.stop()));
    };
    for (const connector of connectors) {
      const send = connector.send.bind(connector);
      connector.send = (outgoing) => send(outgoing).then((it) => (this.diesAfterSend ? new Promise(() => {}) : it));
    }
    await super.start({ connectors, store: { ...this.store, write } });
    await this.until(async () => (await this.status()).connectors.every(({ state }) => state === "online"));
  }

  override async crash() {
    await super.crash();
    await this.#kill();
  }

  /** Moves the clock in steps, and gives the sockets a turn between them. */
  async until(holds, { stepMs = 100, steps = 3000 } = {}) {
    for (let step = 0; !(await holds()); step++) {
      if (step === steps) throw new Error(`Never came true: ${holds}`);
      await pause(1);
      await this.clock.advance(stepMs);
    }
  }

  wait(ms) {
    const end = this.clock.now() + ms;
    return this.until(() => this.clock.now() >= end, { stepMs: 500 });
  }
}
