import { settingsOf } from "../../config/load.js";
import { defineTexts, type Text, t } from "../../src/base/index.js";
import type { Log } from "../../src/ports/index.js";
import type { Home } from "../home/home.js";
import { type ConfigListener, needRestart } from "./live-config.js";
import type { Parts } from "./parts.js";

const TEXTS = defineTexts("reload", {
  refused: (why: Text) =>
    t(`仍在使用旧的设置，原因：${why.zh.replace(/[^。？]$/, "$&。")}`, `The old settings stay, because ${why}`),
  correct: t("请改正文件后重新保存。", "Correct the file and save it again."),
});

/** Has a running bridge take up all of an edit that needs no restart. `home` has the config that it started on. */
export function reloaderOf({ config, settings }: Home, parts: Parts, log: Log): ConfigListener {
  const { engine, model, setAlert } = parts;
  return {
    async changed(edited) {
      const next = settingsOf(edited);
      parts.config = edited;
      model.configure(edited.model);
      // A connector that was struck out runs on until a restart, and must keep its group lists till then.
      await engine.updateSettings({
        ...next,
        senses: settings.senses,
        speech: settings.speech,
        stage: settings.stage,
        chatRules: { ...engine.settings.chatRules, ...next.chatRules },
      });
      await setAlert("config", null);
      const waiting = needRestart(config, edited);
      if (waiting.length > 0)
        log.warn({}, `The config is reloaded, but these change only at a restart: ${waiting.join(", ")}`);
      else log.info({}, "The config is reloaded");
    },
    async refused(why) {
      await setAlert("config", null); // each bad edit is told of, even if the last was bad too
      await setAlert("config", {
        problem: TEXTS.refused(why),
        fix: TEXTS.correct,
      });
    },
  };
}
