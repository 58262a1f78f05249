import { subscribe } from "node:diagnostics_channel";
import { setImmediate as nextTurn } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { createConnector, login } from "../../../adapters/bilibili/connector.js";
import { Bilibili } from "../../simulators/bilibili.js";
import { FakeClock } from "../../support/fake-clock.js";
import { scratchFolder } from "../../support/folder.js";
import { RecordingEvents } from "../../support/recording-events.js";

export const ALICE = { uid: "3546000000030012", name: "阿梨" };
export const WITH_ALICE = { kind: "private", peer: ALICE.uid } as const;

const inFlight = new Set();
subscribe("undici:request:create", ({ request }) => inFlight.add(request));
for (const end of ["trailers", "error"]) subscribe(`undici:request:${end}`, ({ request }) => inFlight.delete(request));

/** Waits for the real sockets, so that fake time never runs out on a request that is being answered. */
async function settle() {
  for (let quiet = 0; quiet < 3; quiet = inFlight.size > 0 ? 0 : quiet + 1) await nextTurn();
}

/** A connector on a fake clock, talking to the simulator. It polls each minute unless told otherwise. */
export class World {
  clock = new FakeClock();
  events = new RecordingEvents();
  site = new Bilibili({ now: this.clock.now });
  logs = [];
  log = Object.fromEntries(
    ["debug", "info", "warn", "error"].map((level) => [
      level,
      (fields, message) => this.logs.push({ level, message, ...fields }),
    ]),
  );
  ports = { clock: this.clock, log: this.log, folder: scratchFolder() };
  options;
  connector;
  #bubbles = 0;

  static async open(options = {}) {
    const world = new World();
    await world.site.listen();
    world.options = { ...world.site.options(), pollSeconds: 60, ...options };
    onTestFinished(async () => {
      await world.connector?.stop();
      await world.site.close();
    });
    return world;
  }

  static async start(options = {}) {
    const world = await World.open(options);
    await world.restart();
    return world;
  }

  async restart() {
    await this.connector?.stop();
    this.connector = createConnector(this.options, this.ports);
    await this.connector.start(this.events);
    await settle();
  }

  pass(ms) {
    return this.clock.advance(ms, settle);
  }

  poll() {
    return this.pass(60_000);
  }

  /** A long time goes by without the polls in it. */
  skip(ms) {
    this.clock.jump(ms);
    return this.pass(0);
  }

  /** Lets time pass until a promise has settled. */
  async during(promise) {
    let isOver = false;
    const outcome = promise.finally(() => {
      isOver = true;
    });
    outcome.catch(() => {});
    for (await settle(); !isOver; ) await this.pass(1000);
    return outcome;
  }

  login(show = () => {}, signal = undefined) {
    return this.during(login(this.options, this.ports, show, signal));
  }

  bubble(text, chat = WITH_ALICE, handle = undefined) {
    return { bubble: ++this.#bubbles, chat, text, mentions: [], window: handle && { handle, number: 1 } };
  }

  async send(outgoing) {
    const outcome = await this.connector.send(outgoing);
    await settle();
    return outcome;
  }

  /** Alice writes, and a bubble in answer is returned. */
  async hearMessage(answer = "在的") {
    this.site.messages.write(ALICE, "在吗");
    await this.poll();
    return this.bubble(answer);
  }

  async hearComment(answer = "谢谢", options = {}) {
    this.site.comments.write(ALICE, "拍得真好", options);
    await this.poll();
    const { chat, window } = this.events.accepted.at(-1);
    return this.bubble(answer, chat, window.handle);
  }
}
