import { both } from "../../../config/wording.js";
import { SECOND, sentences, type Text, t, UserError, verbatim } from "../../../src/base/index.js";
import { type DayReport, type Days, editDay, planAgain, readDays } from "../../../src/features/day/index.js";
import { isBusy, NO_CONNECTOR } from "../../../src/store/index.js";
import { engineOf, type Home, inHome } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { runJobs, withModel } from "../terminal/jobs.js";

const STATES: Record<DayReport["state"], Text> = {
  none: t("还没有安排，有人找它时再安排", "not planned until someone talks to it"),
  due: t("等着安排", "waiting to be planned"),
  calling: t("正在安排", "being planned"),
  planned: t("它自己安排的", "planned by the persona"),
  edited: t("你写的", "written by you"),
  failed: t("没有安排成", "planning failed"),
};

const OFF = t("life.day 没有打开，所以它没有自己的一天。", "life.day is off, so it has no day of its own.");

function daysOf({ store, settings }: Home): Promise<Days> {
  return readDays(store, { settings, now: store.now() });
}

function printDays({ isOn, today, yesterday }: Days): void {
  const rows = ({ lines }: Days["yesterday"]): Text[] => lines.map(({ from, text }) => verbatim(`  ${from} ${text}`));
  if (!isOn) print(OFF);
  else
    print(
      ...(yesterday.lines.length > 0 ? [both`${t("昨天", "Yesterday")} ${yesterday.date}`, ...rows(yesterday)] : []),
      both`${t("今天", "Today")} ${today.date}  ${STATES[today.state]}`,
      ...rows(today),
      ...(today.problem ? [today.problem] : []),
    );
}

export function show({ json }: { json?: boolean }): Promise<void> {
  return inHome(async (home) => (json ? printJson : printDays)(await daysOf(home)));
}

export function set(lines: string[], { yesterday }: { yesterday?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const { date } = (await daysOf(home))[yesterday ? "yesterday" : "today"];
    await engineOf(home).run((tx) => editDay(tx, date, lines.join("\n")));
    printDays(await daysOf(home));
  });
}

/** Waits through a short backoff. After a longer one the day stays due, for the bridge to plan. */
export function plan(): Promise<void> {
  return withModel(async (home, model) => {
    await runJobs(home, model, {
      kinds: ["day"],
      start: planAgain,
      isUnderWay: (session) => isBusy(session, NO_CONNECTOR, ["day"], home.store.now() + 5 * SECOND),
    });
    const days = await daysOf(home);
    const { state, problem } = days.today;
    if (state === "planned" || state === "edited") return printDays(days);
    const isOwed = state !== "failed";
    throw new UserError(
      t("没有写出新的安排。", "No new plan was made."),
      sentences(problem, isOwed ? t("桥接程序运行时会再试。", "A running bridge will try again.") : null),
    );
  });
}
