import { createModel } from "../../adapters/model/client.js";
import { systemClock } from "../../src/clock.js";
import { QUALITIES, type Quality } from "../../src/model/answer.js";
import { spendOf } from "../../src/model/budget.js";
import type { Endpoint, Model } from "../../src/model/port.js";
import { probe } from "../../src/model/probe.js";
import { cleaned, namesIn } from "../../src/turn/clean.js";
import type { Prompt } from "../../src/turn/compose.js";
import { decisionSchema } from "../../src/turn/decision.js";
import { UserError } from "../../src/user-error.js";
import { type EvalScene, SCENES } from "../eval/scenes.js";
import { CHECKS, type Check, score, type Take } from "../eval/score.js";
import { promptFor } from "../eval/staging.js";
import { type Home, inHome, transactionsOf } from "../home.js";
import { confirm } from "./asking.js";
import { modelFix, printable } from "./printing.js";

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
    if (!endpoint) throw new UserError(`No model is set. ${modelFix(home.config)}`);
    const staged = SCENES.map((scene) => ({ scene, prompt: promptFor(scene, home.settings, endpoint) }));
    console.log(describeCost(staged, endpoint));
    if (!yes && !(await confirm("Run them?"))) return console.log("Nothing was called. Add --yes to run it.");
    printScores(await play(home, model, endpoint, staged).finally(() => model.close()));
  });
}

function describeCost(staged: Staged[], endpoint: Endpoint): string {
  const input = staged.reduce((sum, { prompt }) => sum + prompt.tokens, 0);
  const amount = (output: number): string => {
    const { tokens, cost } = spendOf(endpoint, input, output * staged.length);
    return `${tokens} tokens${endpoint.prices ? ` (${cost.toFixed(4)} at your prices)` : ""}`;
  };
  return `${staged.length} calls to ${endpoint.name}: an estimated ${amount(USUAL_ANSWER_TOKENS)}, and at most ${amount(endpoint.maxOutputTokens)}.`;
}

async function play(home: Home, model: Model, endpoint: Endpoint, staged: Staged[]): Promise<Take[]> {
  const takes: Take[] = [];
  const qualities: (Quality | null)[] = [];
  const names = namesIn({ settings: home.settings, now: systemClock.now() }, null);
  for (const { scene, prompt } of staged) {
    const call = { purpose: "eval", endpoint, prompt, schema: cleaned(schema, names) } as const;
    const result = await probe(transactionsOf(home), model, call).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      return { failure: { kind: "locked_out", problem: error.message, fix: "" } as const, quality: null };
    });
    // Such a refusal says nothing about the model's talk. What has been paid for is still scored.
    if ("failure" in result && !["broken", "moderation"].includes(result.failure.kind)) {
      console.log(`Stopped after ${takes.length} scenes. ${result.failure.problem} ${result.failure.fix}`);
      process.exitCode = 1;
      break;
    }
    const said =
      "answer" in result
        ? (result.answer.replyPlan.action === "reply" ? result.answer.say : []).map(({ text }) => text)
        : null;
    const shown = "failure" in result ? `(${result.failure.problem})` : said?.join(" / ") || "(silent)";
    console.log(`${scene.name.padEnd(24)} ${printable(shown)}`);
    takes.push({ scene, said });
    qualities.push(result.quality);
  }
  const counts = QUALITIES.map((quality) => `${qualities.filter((it) => it === quality).length} ${quality}`);
  console.log(`\nAnswers of ${endpoint.name}: ${counts.join(", ")}.`);
  return takes;
}

function printScores(takes: Take[]): void {
  const marks = score(takes);
  console.log();
  for (const [check, label] of Object.entries(CHECKS) as [Check, string][]) {
    const applied = marks.filter((mark) => check in mark).length;
    const missed = takes.filter((_, index) => marks[index]?.[check] === false).map(({ scene }) => scene.name);
    console.log(
      `${`${applied - missed.length}/${applied}`.padStart(5)}  ${label}${missed.length > 0 ? `; missed: ${missed.join(", ")}` : ""}`,
    );
  }
}
