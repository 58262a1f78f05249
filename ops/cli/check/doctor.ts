import { join } from "node:path";
import { editConfig } from "../../../config/edit.js";
import { formEdits, showForm } from "../../../config/forms.js";
import { loadConfig } from "../../../config/load.js";
import type { Config } from "../../../config/schema.js";
import { both } from "../../../config/wording.js";
import { sentences, type Text, t, UserError, verbatim } from "../../../src/base/index.js";
import { needRoom } from "../../../src/engine/index.js";
import { engineOf, type Home, homeFolder, openHome } from "../../home/home.js";
import { print, textOfError } from "../../home/language.js";
import { verifyStore } from "../../home/stores.js";
import { describeFilter } from "../filter/filter.js";
import { confirm } from "../terminal/asking.js";
import { column } from "../terminal/columns.js";
import { napCatSteps, noEmbeddings, noModel } from "../terminal/printing.js";
import { bridgeStatus } from "./status.js";
import { costOf, planTrials, type Trial } from "./trials.js";

const PARTS = {
  config: t("配置", "config"),
  filter: t("过滤", "filter"),
  store: t("数据库", "store"),
  redis: verbatim("redis"),
  model: t("模型", "model"),
  media: t("媒体", "media"),
  alert: t("告警", "alert"),
};

function row(mark: Text, part: Text, text: Text): void {
  print(both`${column(mark, 5)} ${column(part, 7)} ${text}`);
}

function report(isOk: boolean, part: Text, text: Text): void {
  row(isOk ? t("正常", "ok") : t("失败", "FAIL"), part, text);
  if (!isOk) process.exitCode = 1;
}

function note(part: Text, text: Text): void {
  row(t("提示", "note"), part, text);
}

/** A check that fails does not stop those after it. */
async function check<T>(part: Text, run: () => Promise<T>): Promise<T | undefined> {
  try {
    return await run();
  } catch (error) {
    report(false, part, textOfError(error));
    return undefined;
  }
}

export async function doctor({ yes = false }: { yes?: boolean } = {}): Promise<void> {
  const folder = homeFolder();
  const config = await check(PARTS.config, async () => loadConfig(folder));
  if (!config) return;
  report(true, PARTS.config, verbatim(join(folder, "config.yaml")));
  if (config.filter) report(true, PARTS.filter, describeFilter(config));

  const home = await check(PARTS.store, () => openHome(folder, config));
  const isSound = home && (await check(PARTS.store, () => checkStore(home)));
  await checkQueue(config);
  if (home && isSound) {
    await check(PARTS.model, () => checkModels(home, yes));
    if (config.model.noEmbeddingsAt) note(PARTS.model, noEmbeddings(config.model.noEmbeddingsAt));
    noteUntried(config);
    await check(PARTS.store, () => checkConnectors(home));
  }
  await home?.store.close();
  print(verbatim(""), ...napCatSteps(config));
}

async function checkStore(home: Home): Promise<true> {
  const { folder, config } = home;
  await verifyStore({ folder, databaseUrl: config.databaseUrl });
  await engineOf(home).run(needRoom);
  report(true, PARTS.store, verbatim(config.databaseUrl ? "PostgreSQL" : join(folder, "persona.db")));
  return true;
}

async function checkQueue({ redisUrl }: Config): Promise<void> {
  if (!redisUrl)
    return report(true, PARTS.redis, t("未使用，队列在进程内运行", "not used; the queues run in the process"));
  const problem = await (await import("../../../workers/bullmq-queue.js")).checkRedis(redisUrl);
  report(problem === null, PARTS.redis, problem ?? t("有响应", "answers"));
}

async function checkModels(home: Home, yes: boolean): Promise<void> {
  const trials = planTrials(home);
  if (trials.length === 0) throw new UserError(noModel(home.config));
  note(PARTS.model, costOf(trials));
  for (const trial of trials) await check(PARTS.model, () => checkModel(home, trial, yes));
}

async function checkModel({ folder }: Home, { label, paths, run }: Trial, yes: boolean): Promise<void> {
  const { failure, form } = await run();
  const outcome = failure ? sentences(failure.problem, failure.fix) : t("给出了有效的回答", "gave a valid answer");
  if (!form) return report(!failure, PARTS.model, t(`${label.zh}：${outcome.zh}`, `${label}: ${outcome}`));
  const finding = t(
    `${label.zh}：拒绝了按现有设置发出的请求。改用 ${showForm(form)} 后`,
    `${label}: refused the request as it is set. With ${showForm(form)}`,
  );
  if (failure)
    return report(
      false,
      PARTS.model,
      t(`${finding.zh}，又出了别的错。${outcome.zh}`, `${finding}, it failed in another way. ${outcome}`),
    );

  note(PARTS.model, t(`${finding.zh}，它${outcome.zh}。`, `${finding}, it ${outcome}.`));
  if (!yes && !(await confirm(t("把这个改动保存到 config.yaml 吗？", "Save that in config.yaml?"))))
    return report(
      false,
      PARTS.model,
      t(
        `${label.zh}：没有保存。请运行 "doctor --yes"，或自己设置这几项。`,
        `${label}: Nothing was saved. Run "doctor --yes", or set those keys yourself.`,
      ),
    );
  editConfig(folder, () => paths.flatMap((path) => formEdits(path, form)));
  report(true, PARTS.model, t(`${label.zh}：已保存到 config.yaml`, `${label}: saved in config.yaml`));
}

function noteUntried({ senses, speech }: Config): void {
  const untried = Object.entries({
    "senses.vision": senses?.vision,
    "senses.transcription": senses?.transcription,
    speech,
  }).flatMap(([key, section]) => (section ? key : []));
  if (untried.length > 0)
    note(PARTS.media, t(`没有测试：${untried.join(", ")}。`, `Not tried: ${untried.join(", ")}.`));
}

async function checkConnectors(home: Home): Promise<void> {
  const { connectors, alerts } = await bridgeStatus(home);
  if (connectors.length === 0)
    report(
      false,
      verbatim("qq"),
      t(
        "还没有设置连接。请在 config.yaml 的 connectors 里添加一个。",
        "No connector is set. Add one to connectors in config.yaml.",
      ),
    );
  for (const { id, state, account, problem, fix } of connectors) {
    if (state === "online") report(true, verbatim(id), t(`在线，账号是 ${account}`, `online as ${account}`));
    else if (state === "stopped")
      report(
        false,
        verbatim(id),
        t(
          '没有运行。请先运行 "npm start"，再在另一个窗口里运行这条命令。',
          'Not running. Run "npm start", and this command in a second window.',
        ),
      );
    else
      report(
        false,
        verbatim(id),
        sentences(
          problem ?? t("还没有连上。", "Not connected yet."),
          fix ?? t("请稍后再试。", "Try again in a moment."),
        ),
      );
  }
  // These two kinds have been checked afresh above.
  for (const { problem, fix } of alerts.filter(({ cause }) => !/^model:none$|:offline$/.test(cause)))
    report(false, PARTS.alert, sentences(problem, fix));
}
