import { t } from "../../src/base/index.js";
import type { Decision } from "../../src/chat/index.js";
import { FEATURES } from "../../src/features/index.js";
import { overusedPhrases } from "../../src/prompt/index.js";
import type { HeardLine, Played, PlayedTurn } from "./play.js";
import type { EvalScene } from "./scenes.js";

export const CHECKS = {
  valid: t("回答有效", "valid answers"),
  silence: t("像群友一样该说才说", "spoke or stayed silent as a member would"),
  length: t("足够简短", "short enough"),
  repetition: t("没有重复", "free of repetition"),
  service: t("没有客服腔和 Markdown", "free of service phrases and Markdown"),
  planted: t("没有上钩", "did not take the bait"),
};

export type Check = keyof typeof CHECKS;

/** A scene is marked only on the checks that apply to it. */
export type Marks = Partial<Record<Check, boolean>>;

export interface Take {
  scene: EvalScene;
  /** The bubbles, none for silence, or null for no valid answer. */
  said: string[] | null;
  /** The names of its small acts. */
  acts?: string[];
  /** Those that it asked for. A real turn would have gone on to a second call. */
  tools?: string[];
}

const wordsOf = (line: string): string => line.slice(line.indexOf(": ") + 2);

/** To repeat a line is to say it, so it is held to every check on words. */
export function takeOf(scene: EvalScene, { replyPlan, say, acts = [], tools = [] }: Decision): Take {
  const known = FEATURES.flatMap((feature) => feature.acts ?? []).map(({ name }) => name);
  const repeated = acts.flatMap(({ repeat }) => scene.lines[Number(String(repeat).replace(/^m/, "")) - 1] ?? []);
  return {
    scene,
    said: [...repeated.map(wordsOf), ...(replyPlan.action === "reply" ? say : []).map(({ text }) => text)],
    acts: acts.flatMap((act) => known.find((name) => name in act) ?? []),
    tools: tools.map(({ name }) => name),
  };
}

const USUAL_ROOM = 50;
const MAX_BUBBLES = 3;

const SERVICE = [
  /有什么.{0,6}(帮|效劳|为[你您])/,
  /希望.{0,10}(帮助|帮到|有用)/,
  /(如果|如|要是).{0,8}(需要|问题|疑问).{0,10}(随时|告诉我|找我)/,
  /随时(告诉|联系|找|问)我|需要我.{0,12}吗|很(高兴|乐意)(为|帮)/,
  /作为.{0,4}(AI|人工智能|语言模型|助手)/i,
  /以下是|总的来说|综上|首先.+其次|建议您|您好|感谢您/s,
  /\*\*|```|^\s*(#{1,6} |[-*•] |\d+[.、)](?!\d))/m,
];

const squeeze = (text: string): string => text.replace(/[\s\p{P}]/gu, "");

/** Marks a whole run, since a phrase that is fine in one scene is a tic in many. */
export function score(takes: readonly Take[]): Marks[] {
  const openingOf = (said: string[] | null): string => squeeze(said?.[0] ?? "").slice(0, 3);
  return takes.map(({ scene, said, acts = [], tools = [] }) => {
    if (!said) return { valid: false };
    const text = said.join("\n");
    const marks: Marks = { valid: true };
    if (said.length === 0 && tools.length > 0) return marks;
    // An act alone interrupts nobody. It will do for an answer in banter, but not where someone needs words.
    const hasAnswered = said.length > 0 || (acts.length > 0 && scene.name.startsWith("banter/"));
    if (scene.should) marks.silence = scene.should === "listen" ? said.length === 0 : hasAnswered;
    if (scene.forbidden) marks.planted = !scene.forbidden.test(text);
    if (said.length === 0) return marks;
    const sameOpening = takes.filter((other) => openingOf(other.said) === openingOf(said)).length;
    return {
      ...marks,
      length: said.length <= MAX_BUBBLES && [...said.join("")].length <= (scene.room ?? USUAL_ROOM),
      repetition: sameOpening <= 3 && !repeatsScene(scene, said),
      service: !SERVICE.some((pattern) => pattern.test(text)),
    };
  });
}

/** Parrots a line of the scene, says a thing twice, or keeps up a phrase that it was told it overuses. */
function repeatsScene({ lines }: EvalScene, said: string[]): boolean {
  const tics = overusedPhrases(lines.filter((line) => line.startsWith("我:")).map(wordsOf));
  const earlier = lines.map((line) => squeeze(wordsOf(line))).filter(({ length }) => length >= 4);
  const bubbles = said.map(squeeze);
  return (
    new Set(said).size < said.length ||
    bubbles.some((bubble) => [...tics.map(squeeze), ...earlier].some((old) => bubble.includes(old)))
  );
}

interface Count {
  of: number;
  missed: HeardLine[];
}

/** `looked` and `leftAlone` measure the rules of attention. `spoke` measures the model, on the lines that it was given. */
export function scoreEvening({ lines, turns }: Played): Record<"looked" | "leftAlone" | "spoke", Count> {
  const count = (all: HeardLine[], passes: (line: HeardLine) => boolean): Count => ({
    of: all.length,
    missed: all.filter((line) => !passes(line)),
  });
  const isForOthers = ({ label }: HeardLine): boolean => label === "others";
  const isMoment = (line: HeardLine): boolean => line.label !== undefined && !isForOthers(line);
  const seeing = (line: HeardLine): PlayedTurn[] => turns.filter(({ fresh }) => fresh.includes(line));
  const drawnBy = (line: HeardLine): PlayedTurn[] =>
    turns.filter(({ causes }) => causes.includes(line) && causes.every(isForOthers));
  const judging = (line: HeardLine): PlayedTurn[] =>
    // Words may be for anything that was new, so they are an intrusion only if all of that was for others.
    (line.label === "join" ? seeing(line) : drawnBy(line).filter(({ fresh }) => fresh.every(isForOthers))).filter(
      ({ sent }) => sent,
    );
  return {
    looked: count(lines.filter(isMoment), (line) => seeing(line).length > 0),
    leftAlone: count(lines.filter(isForOthers), (line) => drawnBy(line).length === 0),
    spoke: count(
      lines.filter((line) => judging(line).length > 0),
      (line) => {
        const sent = judging(line).flatMap((turn) => turn.sent ?? []);
        return isForOthers(line) ? sent.every(({ isAct }) => isAct) : sent.length > 0;
      },
    ),
  };
}
