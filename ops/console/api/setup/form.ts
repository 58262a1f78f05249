import { z } from "zod";
import { changeEdits, changeSchema, labelOf, offersFor, shownValues } from "../../../../config/changes.js";
import { configForm } from "../../../../config/fields.js";
import { parseSource, readSource } from "../../../../config/load.js";
import { settingMeant } from "../../../../config/mentions.js";
import { endpointsOf } from "../../../../config/model.js";
import { activeAlerts } from "../../../../src/store/index.js";
import { needRestart, RESTART_FAILED } from "../../../parts/live-config.js";
import { action, nothing, read } from "../../route.js";
import { saveAndCheck } from "./saving.js";

export const formApi = {
  "settings/form": read(nothing, async ({ home }) => {
    const now = parseSource(readSource(home.folder));
    const form = configForm();
    return { form, values: shownValues(now.written, form), offers: offersFor(now) };
  }),

  "settings/save": action(z.strictObject({ changes: z.array(changeSchema).max(500) }), (context, { changes }) =>
    saveAndCheck(context, (now) => changeEdits(now, changes)),
  ),

  /** What any page may have to say of the config. It parses no file, so it can be polled. */
  "settings/standing": read(nothing, async ({ home, config, clock }) => {
    const keys = needRestart(home.config, config());
    const alerts = await activeAlerts(home.store, clock.now());
    return {
      restartFor: keys.map((key) => labelOf(key.split("."))),
      movesConsole: keys.includes("console"),
      alerts: alerts
        .filter(({ cause }) => cause === "config" || cause === RESTART_FAILED)
        .map(({ problem, fix, raisedAt }) => ({ problem, fix, raisedAt })),
      lacksPrices: endpointsOf(config().model).some(([, { prices }]) => !prices),
    };
  }),

  "settings/meant": read(z.object({ word: z.string(), under: z.string() }), async (_, { word, under }) => ({
    setting: settingMeant(word, under) ?? null,
  })),

  "settings/try-filter": read(z.object({ text: z.string().max(1000) }), async ({ engine }, { text }) => ({
    caught: engine.settings.wordFilter?.find([text]) ?? null,
  })),
};
