import { z } from "zod";
import { editDay, planAgain, readDays } from "../../../src/features/day/index.js";
import { action, nothing, read } from "../route.js";

export const dayApi = {
  "day/plans": read(nothing, ({ home, engine: { settings }, clock }) =>
    readDays(home.store, { settings, now: clock.now() }),
  ),
  /** It names its date, since a page may have been open since before midnight. */
  "day/edit": action(z.strictObject({ date: z.string(), text: z.string() }), ({ engine }, { date, text }) =>
    engine.run((tx) => editDay(tx, date, text)),
  ),
  /** Returns once the call is owed. */
  "day/plan": action(nothing, ({ engine }) => engine.run(planAgain)),
};
