import { DAY } from "../base/clock.js";
import type { SpendingRow } from "../model/budget.js";
import { today } from "../model/calls.js";
import type { Moment } from "./reins.js";

/** What one conversation counted for against the caps on each of the last days, latest first. Idle days are left out. */
export async function spendingIn(
  moment: Moment,
  conversation: string,
  days: number,
): Promise<{ today: string; days: Omit<SpendingRow, "scope">[] }> {
  const last = await today(moment);
  const dates = Array.from({ length: days }, (_, n) => new Date(Date.parse(last) - n * DAY).toISOString().slice(0, 10));
  const rows = moment.db.selectFrom("spending").select(["day", "tokens", "cost"]);
  return {
    today: last,
    days: await rows.where("day", "in", dates).where("scope", "=", conversation).orderBy("day", "desc").execute(),
  };
}
