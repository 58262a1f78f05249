import { createModel } from "../../../adapters/model/client.js";
import { both, COMMA, joined } from "../../../config/wording.js";
import { sentences, systemClock, type Text, t, UserError, verbatim } from "../../../src/base/index.js";
import { decisionSchema } from "../../../src/features/index.js";
import { probe, QUALITIES, type Quality, spendOf } from "../../../src/model/index.js";
import type { Endpoint, Model } from "../../../src/ports/index.js";
import type { Prompt } from "../../../src/turn/index.js";
import { namesIn, withCleanWords } from "../../../src/turn/index.js";
import { promptFor } from "../../eval/prompt.js";
import { type EvalScene, SCENES } from "../../eval/scenes.js";
import { CHECKS, type Check, score, type Take } from "../../eval/score.js";
import { engineOf, type Home, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { confirm } from "../terminal/asking.js";
import { column } from "../terminal/columns.js";
import { noModel } from "../terminal/printing.js";
import { counted } from "../terminal/words.js";

const USUAL_ANSWER_TOKENS = 60;

/** A scene is one call, so a reply that leaves its words to a second has given no answer. */
const schema = decisionSchema.refine(({ replyPlan, say }) => replyPlan.action !== "reply" || say.length > 0);

interface Staged {
  scene: EvalScene;
  prompt: Prompt;
}

export function evaluate({ yes }: { yes?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const model = createModel(home.config.model, { clock: systemClock });
    const [endpoint] = model.route("control");
    if (!endpoint) throw new UserError(noModel(home.config));
    const staged = SCENES.map((scene) => ({ scene, prompt: promptFor(scene, home.settings, endpoint) }));
    print(describeCost(staged, endpoint));
    if (!yes && !(await confirm(t("开始运行吗？", "Run them?"))))
      return print(t("没有调用模型。加上 --yes 即可运行。", "Nothing was called. Add --yes to run it."));
    printScores(await play(home, model, endpoint, staged).finally(() => model.close()));
  });
}

function describeCost(staged: Staged[], endpoint: Endpoint): Text {
  const input = staged.reduce((sum, { prompt }) => sum + prompt.tokens, 0);
  const amount = (output: number): Text => {
    const { tokens, cost } = spendOf(endpoint, input, output * staged.length);
    return t(
      `${tokens} token${endpoint.prices ? `（按你设的价格是 ${cost.toFixed(4)}）` : ""}`,
      `${tokens} tokens${endpoint.prices ? ` (${cost.toFixed(4)} at your prices)` : ""}`,
    );
  };
  const [usual, most] = [amount(USUAL_ANSWER_TOKENS), amount(endpoint.maxOutputTokens)];
  return t(
    `调用 ${endpoint.name} ${staged.length} 次：估计 ${usual.zh}，最多 ${most.zh}。`,
    `${staged.length} calls to ${endpoint.name}: an estimated ${usual}, and at most ${most}.`,
  );
}

async function play(home: Home, model: Model, endpoint: Endpoint, staged: Staged[]): Promise<Take[]> {
  const takes: Take[] = [];
  const qualities: (Quality | null)[] = [];
  const names = namesIn({ settings: home.settings, now: systemClock.now() }, null);
  for (const { scene, prompt } of staged) {
    const call = { purpose: "eval", endpoint, prompt, schema: withCleanWords(schema, names) } as const;
    const result = await probe(engineOf(home), model, call).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return { failure: { kind: "locked_out", problem: error.text, fix: verbatim("") } as const, quality: null };
    });
    // Such a refusal says nothing about the model's talk. What has been paid for is still scored.
    if ("failure" in result && !["broken", "moderation"].includes(result.failure.kind)) {
      print(
        t(
          `跑完 ${takes.length} 个场景后停止了。${sentences(result.failure.problem, result.failure.fix).zh}`,
          `Stopped after ${takes.length} scenes. ${result.failure.problem} ${result.failure.fix}`,
        ),
      );
      process.exitCode = 1;
      break;
    }
    const said =
      "answer" in result
        ? (result.answer.replyPlan.action === "reply" ? result.answer.say : []).map(({ text }) => text)
        : null;
    const shown =
      "failure" in result ? both`(${result.failure.problem})` : said?.join(" / ") || t("（没说话）", "(silent)");
    print(both`${column(verbatim(scene.name), 24)} ${shown}`);
    takes.push({ scene, said });
    qualities.push(result.quality);
  }
  const counts = joined(
    QUALITIES.map((quality) => counted(qualities.filter((it) => it === quality).length, quality)),
    COMMA,
  );
  print(t(`\n${endpoint.name} 的回答：${counts.zh}。`, `\nAnswers of ${endpoint.name}: ${counts}.`));
  return takes;
}

function printScores(takes: Take[]): void {
  const marks = score(takes);
  print();
  for (const [check, label] of Object.entries(CHECKS) as [Check, Text][]) {
    const applied = marks.filter((mark) => check in mark).length;
    const missed = takes.filter((_, index) => marks[index]?.[check] === false).map(({ scene }) => scene.name);
    print(
      both`${`${applied - missed.length}/${applied}`.padStart(5)}  ${label}${missed.length > 0 ? t(`；没通过：${missed.join(", ")}`, `; missed: ${missed.join(", ")}`) : ""}`,
    );
  }
}
