import { t } from "../../src/base/index.js";
import { overusedPhrases } from "../../src/prompt/index.js";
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
  return takes.map(({ scene, said }) => {
    if (!said) return { valid: false };
    const text = said.join("\n");
    const marks: Marks = { valid: true };
    if (scene.should) marks.silence = (scene.should === "listen") === (said.length === 0);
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
  const wordsOf = (line: string): string => line.slice(line.indexOf(": ") + 2);
  const tics = overusedPhrases(lines.filter((line) => line.startsWith("我:")).map(wordsOf));
  const earlier = lines.map((line) => squeeze(wordsOf(line))).filter(({ length }) => length >= 4);
  const bubbles = said.map(squeeze);
  return (
    new Set(said).size < said.length ||
    bubbles.some((bubble) => [...tics.map(squeeze), ...earlier].some((old) => bubble.includes(old)))
  );
}
