import { DAY, MINUTE, minuteOf, nextLocal, SECOND } from "../../src/base/index.js";
import { link } from "../../src/chat/index.js";
import type { Engine } from "../../src/engine/index.js";
import { openRuns } from "../../src/memory/index.js";
import type { ScriptedPlatform } from "./platform.js";
import { type Line, PEOPLE, type Place, type Scene } from "./script.js";
import type { Timeline } from "./timeline.js";
import { DAYS, LATELY } from "./week.js";

export const LINES: Line[] = [...DAYS.flatMap(Object.values<Scene>), ...LATELY].flatMap(({ lines }) => lines);

const LATELY_APART_MS = 11 * MINUTE;

/** The local midnight at which the script begins. */
export function weekStart(now: number, timezone: string): number {
  return nextLocal(0, now - (DAYS.length + 1) * DAY, timezone);
}

/** Takes the persona through the script, going straight to each moment at which something is due, and on to now. */
export async function liveWeek(
  engine: Engine,
  timeline: Timeline,
  platforms: Record<Place["connector"], ScriptedPlatform>,
): Promise<void> {
  const start = timeline.now();
  const end = start + timeline.left;

  const liveUntil = (time: number): Promise<void> => timeline.runUntil(engine, time);

  async function play(at: number, { place, lines }: Scene): Promise<void> {
    await liveUntil(at);
    for (const line of lines) {
      await platforms[place.connector].hear(place, line);
      const isBurst = place.chat.kind === "private" && !line.answers;
      await liveUntil(timeline.now() + (isBurst ? SECOND : 40 * SECOND));
    }
  }

  for (const [day, scenes] of DAYS.entries()) {
    for (const [time, scene] of Object.entries(scenes))
      await play(start + day * DAY + (minuteOf(time) ?? 0) * MINUTE, scene);
    // A day of the script is so few lines that they would wait for more, so its operator asks.
    await engine.run((tx) => openRuns(tx, null, "owner"));
  }
  await engine.run((tx) => link(tx, PEOPLE.shu.id, PEOPLE.shuOnBilibili.id));
  for (const [n, scene] of LATELY.entries()) await play(end - (LATELY.length - n) * LATELY_APART_MS, scene);
  await platforms.qq.askToBeFriends("20006", "毛豆介绍的，想问问月季怎么修");
  await liveUntil(end);
  timeline.join();
}
