import { both } from "../../../config/wording.js";
import { t } from "../../../src/base/index.js";
import { openTasks, stopTask } from "../../../src/features/tasks/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";

export function list(): Promise<void> {
  return inHome(async ({ store, config }) => {
    const tasks = await openTasks(store);
    if (tasks.length === 0) print(t("没有进行中的任务。", "No task is open."));
    for (const { id, at, turns, text } of tasks)
      print(
        both`${id}  ${stamp(at, config)}  ${turns}/${config.life.taskTurns} ${t("轮", "turns")}  ${JSON.stringify(text)}`,
      );
  });
}

export function stop(id: number): Promise<void> {
  return inHome(async (home) => print(await engineOf(home).run((tx) => stopTask(tx, id))));
}
