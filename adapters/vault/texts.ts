import { type CodedText, defineTexts, sentences, type Text, t } from "../../src/base/index.js";

/** Why a file is left alone. None holds any of the file's text. */
export const FLAWS = defineTexts("vault.flaw", {
  tooLarge: t("它超过了 8 MiB", "it is over 8 MiB"),
  notUtf8: t("它不是 UTF-8 编码", "it is not UTF-8"),
  unreadable: (code: string) => t(`它无法读取（${code}）`, `it cannot be read (${code})`),
  badFrontMatter: t("它开头的属性区无法解析", "its front matter cannot be read"),
  openFrontMatter: t("它开头的属性区缺少结尾的 ---", "its front matter has no closing ---"),
  conflict: t("里面有合并冲突", "it holds a merge conflict"),
  longEntry: (most: number) => t(`有一条超过了 ${most} 个字`, `an entry is over ${most} characters`),
  badDetails: (most: number) =>
    t(
      `有一条的标题超过了 ${most} 个字，或日期没有按先后写成 2026-05-01 → 2026-06-01 这样`,
      `an entry's title is over ${most} characters, or its dates are not in order and written as in 2026-05-01 → 2026-06-01`,
    ),
  sameId: (id: number) => t(`有两条都以 ^r${id} 结尾`, `two entries end in ^r${id}`),
});

export function leftAlone(file: string, flaw: Text): Text {
  return t(`没有改动 ${file}：${flaw.zh}。`, `${file} is left alone, as ${flaw}.`);
}

export const ALERT = defineTexts("vault", {
  broken: (files: [file: string, flaw: CodedText][]) => sentences(...files.map((each) => leftAlone(...each))),
  correct: t(
    "请改正它。在此之前，它可能还留着已被修改或遗忘的内容。",
    "Correct it. Until then it may hold what has since been changed or forgotten.",
  ),
});
