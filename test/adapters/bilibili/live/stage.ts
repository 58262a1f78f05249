import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { stringify } from "lossless-json";
import { onTestFinished, vi } from "vitest";
import { parseExact } from "../../../../adapters/bilibili/fields.js";
import { createRooms } from "../../../../adapters/bilibili/live/rooms.js";
import { verbatim } from "../../../../src/base/text.js";
import { LiveRooms } from "../../../simulators/bilibili-live.js";
import { FakeClock } from "../../../support/fake-clock.js";
import { RecordingEvents } from "../../../support/recording-events.js";

export const ROOM = { kind: "live", peer: "880001" };

export const until = (isDone) => vi.waitUntil(isDone, { interval: 2, timeout: 20_000 });

export function contextFor(origin, clock) {
  const logged = [];
  const write = (fields, message) => logged.push({ ...fields, message });
  const log = { debug: write, info: write, warn: write, error: write };
  return { id: "bilibili", events: new RecordingEvents(), clock, log, origin, logged };
}

/** Moves the clock a second at a time, with turns of the event loop in between for the sockets. */
export async function passUntil(clock, isDone) {
  const end = clock.now() + 2 * 3_600_000;
  while (!isDone()) {
    if (clock.now() > end) throw new Error(`Two hours passed without ${isDone}`);
    await clock.advance(1000);
    for (let turn = 0; turn < 5; turn++) await nextTurn();
  }
}

/** Rooms on a real socket. The site's HTTP is called directly, as it has tests of its own. */
export async function stage({ rooms = ["88"], prepare = (_live) => {}, joins = true } = {}) {
  const clock = new FakeClock();
  const live = new LiveRooms({ now: clock.now });
  const server = createServer();
  live.attach(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  prepare(live);

  const ask = ({ path, query }, form) => {
    const answer = live.answer(path, new URLSearchParams(query), new URLSearchParams(form));
    return answer === "drop" ? null : { ...answer, data: parseExact(stringify(answer.data ?? null)) };
  };
  const site = {
    uid: "20001",
    userAgent: "test-agent",
    deviceId: "device",
    read: async (call) => ask(call, {}),
    write: async (call, form) => ask(call, form) ?? { kind: "unknown", reason: verbatim("the connection was cut") },
    doubtLogin: vi.fn(),
  };
  const context = contextFor(`http://127.0.0.1:${server.address().port}`, clock);
  const { events, logged } = context;
  const surface = createRooms(context, site, rooms);
  onTestFinished(async () => {
    await surface.stop();
    live.dropSockets();
    server.close();
  });
  surface.start();
  if (joins) await until(() => live.heartbeats === rooms.length);

  let marks = 0;
  /** Resolves once all that was sent so far has been dealt with. */
  const settle = async () => {
    const id = 1e9 + marks++;
    live.deleteSuperChat(id);
    await until(() => events.recalls.at(-1)?.platformId === `paid-${id}`);
  };
  const send = (text, more = {}) => surface.send({ bubble: 1, chat: ROOM, text, mentions: [], ...more });
  return { clock, live, site, events, logged, surface, settle, send };
}
