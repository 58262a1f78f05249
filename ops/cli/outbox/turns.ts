import { both } from "../../../config/wording.js";
import { sentences, t } from "../../../src/base/index.js";
import { failedTurns } from "../../../src/chat/index.js";
import { retryTurns } from "../../../src/turn/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";

export function list(): Promise<void> {
  return inHome(async ({ store, config }) => {
    const turns = await failedTurns(store);
    if (turns.length === 0) print(t("没有失败的回合。", "No turn has failed."));
    for (const { id, conversation, startedAt, problem, fix } of turns) {
      print(both`${id}  ${stamp(startedAt, config)}  ${conversation}\n    ${sentences(problem, fix)}`);
    }
  });
}

export function retry(id: number | undefined): Promise<void> {
  return inHome(async (home) => {
    const count = await engineOf(home).run((tx) => retryTurns(tx, id));
    print(
      t(
        `有 ${count} 个失败的回合会在连接运行后重试。暂停的模型也会再试一次。`,
        `Failed turns that will be tried again, once their connector runs: ${count}. Paused models get another try too.`,
      ),
    );
  });
}
