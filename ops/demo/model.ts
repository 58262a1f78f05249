import { estimateTokens, HOUR } from "../../src/base/index.js";
import type { Completion, Endpoint, Model, ModelRequest, Purpose, Usage } from "../../src/ports/index.js";
import { zh } from "../../src/prompt/index.js";
import type { Line } from "./script.js";
import type { Timeline } from "./timeline.js";
import { DIARY, FOLLOW_UPS, PLANS } from "./week.js";

export const PRICES = { input: 2, cachedInput: 0.5, output: 8 };

const ENDPOINT: Endpoint = {
  id: "scripted",
  name: "scripted",
  maxInputTokens: 16_000,
  maxOutputTokens: 2000,
  prices: PRICES,
};
const OFF_SCRIPT = { say: ["这是演示，我的话都是事先写好的 / This is the demo: all my words are scripted."] };
const CALLS_TO_ONE_WITHOUT_USAGE = 13;

/** Stands in for a model: it finds the script's lines in a prompt, and gives the answers written for them. */
export class ScriptedModel implements Model {
  readonly #lines: Line[];
  readonly #timeline: Timeline;
  readonly #asked = new Map<Line, number>();
  readonly #diary = [...DIARY];
  #calls = 0;
  #plans = 0;

  constructor(lines: Line[], timeline: Timeline) {
    this.#lines = lines;
    this.#timeline = timeline;
  }

  route(): Endpoint[] {
    return [ENDPOINT];
  }

  async complete({ purpose, turn, messages }: ModelRequest): Promise<Completion> {
    const [system = "", prompt = ""] = messages.map(({ content }) => content);
    const rows = prompt.split("\n");
    const answer = turn === "self" ? this.#reflect(prompt) : turn ? this.#decide(rows) : this.#work(purpose, rows);
    this.#timeline.spend(900 + ((++this.#calls * 577) % 2100));
    if ("failure" in answer) return { status: null, usage: null, ...answer } as Completion;
    const text = JSON.stringify(answer);
    const usage = this.#calls % CALLS_TO_ONE_WITHOUT_USAGE === 0 ? null : usageOf(system, prompt, text);
    return { status: 200, usage, text };
  }

  #lineIn(row: string): Line | undefined {
    return this.#lines.find(({ by, text }) => row.includes(` ${by.id} `) && row.endsWith(JSON.stringify(text)));
  }

  #decide(rows: string[]): object {
    const pending = rows.findLast((row) => row.startsWith("→ "));
    if (!pending) {
      const due = Object.keys(FOLLOW_UPS).find((note) => rows.includes(zh.remind.check(JSON.stringify(note), null)));
      return FOLLOW_UPS[due ?? ""] ?? { replyPlan: { action: "listen", reason: "他们聊得挺好，没什么要加的" } };
    }
    const line = this.#lineIn(pending);
    if (!line) return OFF_SCRIPT;
    const asked = this.#asked.get(line) ?? 0;
    this.#asked.set(line, asked + 1);
    return line.answers?.[asked] ?? { replyPlan: { action: "listen" } };
  }

  /** It stays up through a night that would reach the week's last hour, so that the demo always opens on it awake. */
  #reflect(prompt: string): object {
    if (!prompt.includes(zh.remind.bedtime)) return {};
    const diary = this.#diary.shift();
    if (this.#timeline.left < 10 * HOUR) return { diary };
    return { diary, sleepPlan: { action: "sleep", wakeCondition: "at_time", wakeAt: "07:30" } };
  }

  #work(purpose: Purpose, rows: string[]): object {
    return purpose === "day" ? { day: PLANS[this.#plans++ % PLANS.length] } : this.#consolidate(rows);
  }

  #consolidate(rows: string[]): object {
    const idOf = (row: string | undefined): string | undefined => row?.split(" ")[0];
    const entries = rows.flatMap((row) =>
      (this.#lineIn(row)?.lessons ?? []).map(({ replaces, ...entry }) => ({
        ...entry,
        sourceIds: [idOf(row)],
        supersedes: replaces && idOf(rows.find((known) => known.endsWith(JSON.stringify(replaces)))),
      })),
    );
    return { entries };
  }
}

/** As a provider reports it, with the system part as a cache hit. */
function usageOf(system: string, prompt: string, answer: string): Usage {
  const [cachedInput, output] = [estimateTokens(system), estimateTokens(answer)];
  const input = cachedInput + estimateTokens(prompt);
  const raw = { prompt_tokens: input, completion_tokens: output, prompt_cache_hit_tokens: cachedInput };
  return { raw, input, cachedInput, output };
}
