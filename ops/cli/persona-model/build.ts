import { readText, t, UserError } from "../../../src/base/index.js";
import {
  estimateBuild,
  findBuild,
  RAW,
  readBuild,
  readTotals,
  startBuild,
  stopByHand,
} from "../../../src/features/persona-model/index.js";
import { costInWords } from "../../home/estimate.js";
import { print } from "../../home/language.js";
import { confirm } from "../terminal/asking.js";
import { runJobs, withModel } from "../terminal/jobs.js";
import { NOTHING_CALLED } from "../terminal/words.js";

export function build({ yes }: { yes?: boolean }): Promise<void> {
  return withModel(async (home, model, endpoint) => {
    const sight = { db: home.store.db, view: RAW };
    const estimate = await estimateBuild({ db: sight.db, settings: home.settings }, model.route("consolidation"));
    print(
      estimate.calls > 0
        ? t(`这次构建${costInWords(endpoint, estimate).zh}。`, `The build needs ${costInWords(endpoint, estimate)}.`)
        : t("没有新内容需要调用模型。", "Nothing new needs a call."),
    );
    if (estimate.calls > 0 && !yes && !(await confirm(t("开始构建吗？", "Build it?")))) return print(NOTHING_CALLED);
    await runJobs(home, model, {
      kinds: ["build"],
      start: startBuild,
      isUnderWay: async (session) => (await findBuild(session, "unfinished"))?.problem === null,
      interrupt: stopByHand,
    });
    const left = await findBuild(sight, "unfinished");
    const problem = readText(left?.problem ?? null);
    if (left)
      throw new UserError(
        t(
          `构建还没有完成。${problem?.zh ?? ""}运行 "model build" 会从这里继续。`,
          `The build is not finished. ${problem ?? ""} "model build" goes on from here.`,
        ),
      );
    const { faces, volumes, roots } = await readTotals(sight);
    print(
      t(
        `构建完成。规律：${faces}，主题：${volumes}，总述：${roots}。`,
        `Built. Faces: ${faces}, volumes: ${volumes}, roots: ${roots}.`,
      ),
    );
    if (roots === 0)
      print(
        t(
          '要写出总述，需要来自两天的、角色自己的或已公开的记忆：见 "memory promote"。',
          'A root needs the persona\'s own or promoted memories from two days: see "memory promote".',
        ),
      );
    const gaps = (await readBuild(sight)).degraded_stages;
    if (gaps.length > 0)
      throw new UserError(
        t(
          `有些批次没有得到可用的回答（${gaps.join(", ")}）。"model build" 会重试其中没被内容审核拒绝的。`,
          `Some batches got no usable answer (${gaps.join(", ")}). "model build" retries those that moderation did not refuse.`,
        ),
      );
  });
}
