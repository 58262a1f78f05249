import { dateOf, localTime } from "../../base/local-time.js";
import { type CodedText, readText, type StoredText, t, UserError } from "../../base/text.js";
import { characterIn, type Moment } from "../../chat/character.js";
import { NO_ATTEMPTS } from "../../model/attempts.js";
import { clearAlert } from "../../store/alerts.js";
import { statement } from "../../store/statement.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { NO_CONNECTOR, requestWork } from "../../store/work.js";
import { type Line, readLines } from "./lines.js";

declare module "../../store/store.js" {
  interface WorkKinds {
    day: true;
  }
  interface Tables {
    days: Day;
  }
}

/** One character's plan for one date. A row is made once, which is what holds a day to one answer. */
export interface Day {
  /** Its id and name, so that a new character does not go on with the last one's life. */
  character: string;
  /** In the persona's time zone. */
  date: string;
  /** JSON: `Line`s. They stand while a new plan is asked for, and if that fails. */
  lines: string;
  /** Only a row that is still `calling` takes an answer. */
  state: "due" | "calling" | "planned" | "edited" | "failed";
  /** JSON. */
  attempts: string;
  /** Why it failed, or is still due. */
  problem: StoredText | null;
}

export type DayKey = Pick<Day, "character" | "date">;

export const WORK = { kind: "day", key: "all", lane: NO_CONNECTOR } as const;
/** The cause of the alert that today has no plan. */
export const UNPLANNED = "day:unplanned";

const DUE = { state: "due", attempts: JSON.stringify(NO_ATTEMPTS), problem: null } as const;

const TEXTS = {
  off: t(
    "它现在没有自己的一天。请在 config.yaml 里把 life.day 设为 true。",
    "It has no day of its own. Set life.day to true in config.yaml.",
  ),
  tooOld: t("只能修改今天和昨天。", "Only today and yesterday can be changed."),
};

/** Today's, or an earlier day's, for the character that holds everywhere. */
export function keyOf(moment: Moment, daysAgo = 0): DayKey {
  const { id, name } = characterIn(moment, null);
  const { day } = localTime(moment.now, moment.settings.persona.timezone);
  return { character: `${id ?? ""}:${name}`, date: dateOf({ day: day - daysAgo, minute: 0 }) };
}

export function linesOf(day: Pick<Day, "lines"> | undefined): Line[] {
  return JSON.parse(day?.lines ?? "[]");
}

const byKey = statement((db, { character, date }: DayKey) =>
  db.selectFrom("days").selectAll().where("character", "=", character).where("date", "=", date),
);

export async function findDay(session: Session, { character, date }: DayKey): Promise<Day | undefined> {
  return (await byKey(session, { character, date }))[0];
}

/** Makes the row if there is none. */
export async function saveDay(
  { db }: Tx,
  { character, date }: DayKey,
  changes: Partial<Omit<Day, keyof DayKey>>,
): Promise<void> {
  await db
    .insertInto("days")
    .values({ character, date, lines: "[]", ...DUE, ...changes })
    .onConflict((conflict) => conflict.columns(["character", "date"]).doUpdateSet(changes))
    .execute();
}

/** Has today planned, unless that has been seen to. */
export async function wantToday(tx: Tx): Promise<void> {
  if (tx.settings.life.day && !(await findDay(tx, keyOf(tx)))) await planAgain(tx);
}

/** The operator's word that today may be paid for again. A call that is out already will do. */
export async function planAgain(tx: Tx): Promise<void> {
  if (!tx.settings.life.day) throw new UserError(TEXTS.off);
  if ((await findDay(tx, keyOf(tx)))?.state !== "calling") await saveDay(tx, keyOf(tx), DUE);
  await requestWork(tx, WORK, tx.now);
}

/** Puts the operator's lines in place of a day's, and of any that were still to come from the model. */
export async function editDay(tx: Tx, date: string, written: string): Promise<void> {
  if (!tx.settings.life.day) throw new UserError(TEXTS.off);
  const key = [keyOf(tx), keyOf(tx, 1)].find((it) => it.date === date);
  if (!key) throw new UserError(TEXTS.tooOld);
  await saveDay(tx, key, { lines: JSON.stringify(readLines(written)), state: "edited", problem: null });
  if (date !== keyOf(tx).date) return;
  await clearAlert(tx, UNPLANNED);
  await requestWork(tx, WORK, tx.now); // so that it no longer shows as waiting
}

export interface DayReport {
  date: string;
  lines: Line[];
  state: Day["state"] | "none";
  problem: CodedText | null;
}

export interface Days {
  isOn: boolean;
  today: DayReport;
  yesterday: Pick<DayReport, "date" | "lines">;
}

/** For the operator. */
export async function readDays(session: Session, moment: Moment & Pick<Tx, "settings">): Promise<Days> {
  const [key, last] = [keyOf(moment), keyOf(moment, 1)];
  const day = await findDay(session, key);
  return {
    isOn: moment.settings.life.day,
    today: {
      date: key.date,
      lines: linesOf(day),
      state: day?.state ?? "none",
      problem: readText(day?.problem ?? null),
    },
    yesterday: { date: last.date, lines: linesOf(await findDay(session, last)) },
  };
}
