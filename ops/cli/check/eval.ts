import { createModel } from "../../../adapters/model/client.js";
import { both, COMMA, joined } from "../../../config/wording.js";
import { estimateTokens, sentences, systemClock, type Text, t, UserError, verbatim } from "../../../src/base/index.js";
import { callSchema, type Decision } from "../../../src/chat/index.js";
import { type Probe, probe, QUALITIES, type Quality, type Reading, spendOf } from "../../../src/model/index.js";
import type { Completion, Endpoint, Model, ModelRequest } from "../../../src/ports/index.js";
import type { Prompt } from "../../../src/turn/index.js";
import { namesIn, withCleanWords } from "../../../src/turn/index.js";
import { EVENINGS } from "../../eval/evenings.js";
import { mostCalls, type Player, playEvening } from "../../eval/play.js";
import { answerSchema, promptFor } from "../../eval/prompt.js";
import { type EvalScene, SCENES } from "../../eval/scenes.js";
import { CHECKS, type Check, score, type Take, takeOf } from "../../eval/score.js";
import { engineOf, type Home, inHome } from "../../home/home.js";
import { print } from "../../home/language.js";
import { confirm } from "../terminal/asking.js";
import { column } from "../terminal/columns.js";
import { noModel } from "../terminal/printing.js";
import { counted } from "../terminal/words.js";
import { reportEvening } from "./evening-report.js";

const USUAL_ANSWER_TOKENS = 60;

/** A scene is one call, so a reply that leaves its words to a second has given no answer. */
const sceneSchema = answerSchema.refine(
  ({ replyPlan, say, tools }) => replyPlan.action !== "reply" || say.length > 0 || Boolean(tools?.length),
);
/** For the home's record of a call. The evening's own engine reads the answer for itself. */
const eveningSchema = callSchema([], { hasPending: false });

interface Staged {
  scene: EvalScene;
  prompt: Prompt;
}

/** Makes one recorded call. Null once the run has had to stop. */
type Pay = (
  prompt: Probe<Decision>["prompt"],
  schema: Probe<Decision>["schema"],
  through?: Model,
) => Promise<Reading<Decision> | null>;

export function evaluate({ yes }: { yes?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const { config, settings } = home;
    const model = createModel(config.model, { clock: systemClock });
    const [endpoint] = model.route("control");
    if (!endpoint) throw new UserError(noModel(config));
    const staged = SCENES.map((scene) => ({ scene, prompt: promptFor(scene, settings, endpoint) }));
    const player = { settings, endpoint, chattiness: config.connectors.find((it) => it.type === "onebot")?.chattiness };
    print(describeCost(staged, await rehearse(player), endpoint));
    if (!yes && !(await confirm(t("开始运行吗？", "Run them?"))))
      return print(t("没有调用模型。加上 --yes 即可运行。", "Nothing was called. Add --yes to run it."));
    const pay = payer(home, model, endpoint);
    try {
      const takes = await playScenes(home, endpoint, staged, pay);
      printScores(takes);
      if (takes.length === staged.length) await playEvenings(player, model, pay);
    } finally {
      await model.close();
    }
  });
}

function tokensIn({ messages }: ModelRequest): number {
  return messages.reduce((sum, { content }) => sum + estimateTokens(content), 0);
}

/** The size of each prompt of the evenings, found at no cost with a stand-in that speaks at every other turn. */
async function rehearse(player: Omit<Player, "ask">): Promise<number[]> {
  const sizes: number[] = [];
  const ask: Player["ask"] = async (request) => {
    const count = sizes.push(tokensIn(request));
    return { status: 200, usage: null, text: JSON.stringify({ say: count % 2 ? [`第 ${count} 句`] : [] }) };
  };
  for (const evening of EVENINGS) await playEvening(evening, { ...player, ask });
  return sizes;
}

function describeCost(staged: Staged[], rehearsed: number[], endpoint: Endpoint): Text {
  const amount = (inEvenings: number[], output: number): Text => {
    const prompts = [...staged.map(({ prompt }) => prompt.tokens), ...inEvenings];
    const input = prompts.reduce((sum, tokens) => sum + tokens, 0);
    const { tokens, cost } = spendOf(endpoint, input, output * prompts.length);
    return t(
      `${prompts.length} 次、${tokens} token${endpoint.prices ? `（按你设的价格是 ${cost.toFixed(4)}）` : ""}`,
      `${prompts.length} calls and ${tokens} tokens${endpoint.prices ? ` (${cost.toFixed(4)} at your prices)` : ""}`,
    );
  };
  const fullest = EVENINGS.flatMap((evening) => Array<number>(mostCalls(evening)).fill(endpoint.maxInputTokens));
  const [usual, most] = [amount(rehearsed, USUAL_ANSWER_TOKENS), amount(fullest, endpoint.maxOutputTokens)];
  return t(
    `用 ${endpoint.name} 跑 ${staged.length} 个场景和 ${EVENINGS.length} 晚群聊：估计调用 ${usual.zh}，最多 ${most.zh}。`,
    `${staged.length} scenes and ${EVENINGS.length} group evenings with ${endpoint.name}: an estimated ${usual}, and at most ${most}.`,
  );
}

function payer(home: Home, model: Model, endpoint: Endpoint): Pay {
  return async (prompt, schema, through = model) => {
    const result = await probe(engineOf(home), through, { purpose: "eval", endpoint, prompt, schema }).catch(
      (error) => {
        if (!(error instanceof UserError)) throw error;
        return { failure: { kind: "locked_out", problem: error.text, fix: verbatim("") } as const, quality: null };
      },
    );
    if (!("failure" in result) || result.failure.kind === "broken" || result.failure.kind === "moderation")
      return result as Reading<Decision>;
    // Such a refusal says nothing about the model's talk. What has been paid for is still scored.
    print(sentences(t("提前停止了。", "Stopped early."), result.failure.problem, result.failure.fix));
    process.exitCode = 1;
    return null;
  };
}

async function playScenes({ settings }: Home, endpoint: Endpoint, staged: Staged[], pay: Pay): Promise<Take[]> {
  const takes: Take[] = [];
  const qualities: (Quality | null)[] = [];
  const schema = withCleanWords(sceneSchema, namesIn({ settings, now: systemClock.now() }, null));
  for (const { scene, prompt } of staged) {
    const result = await pay(prompt, schema);
    if (!result) break;
    const take: Take = "answer" in result ? takeOf(scene, result.answer) : { scene, said: null };
    const { said, acts = [], tools = [] } = take;
    const done = [...(said ?? []), ...[...acts, ...tools].map((name) => `[${name}]`)].join(" / ");
    const shown = "failure" in result ? both`(${result.failure.problem})` : done || t("（没说话）", "(silent)");
    print(both`${column(verbatim(scene.name), 24)} ${shown}`);
    takes.push(take);
    qualities.push(result.quality);
  }
  const counts = joined(
    QUALITIES.map((quality) => counted(qualities.filter((it) => it === quality).length, quality)),
    COMMA,
  );
  print(t(`\n${endpoint.name} 的回答：${counts.zh}。`, `\nAnswers of ${endpoint.name}: ${counts}.`));
  return takes;
}

async function playEvenings(player: Omit<Player, "ask">, model: Model, pay: Pay): Promise<void> {
  let isStopped = false;
  const ask: Player["ask"] = async (request) => {
    // The request goes out as the engine made it, and the engine gets the whole of what came back.
    let completion: Promise<Completion> | undefined;
    const through: Model = {
      route: () => [],
      complete() {
        completion = model.complete(request);
        return completion;
      },
    };
    isStopped = !(await pay({ messages: request.messages, tokens: tokensIn(request) }, eveningSchema, through));
    return (!isStopped && completion) || null;
  };
  for (const evening of EVENINGS) {
    for (const row of reportEvening(evening.name, await playEvening(evening, { ...player, ask }))) print(row);
    if (isStopped) return;
  }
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
