import { expect, it } from "vitest";
import { defineTexts, inLanguage, readText, sentences, storeText, t } from "../../../src/base/text.js";

const TEXTS = defineTexts("test", {
  taken: (port) => t(`端口 ${port} 被占用。`, `Port ${port} is taken.`),
  retry: t("请重试。", "Try again."),
});

it("a text is its English in JSON and in a template", () => {
  expect(JSON.stringify({ problem: TEXTS.taken(80) })).toBe('{"problem":"Port 80 is taken."}');
  expect(`${sentences(TEXTS.taken(80), null, TEXTS.retry)}`).toBe("Port 80 is taken. Try again.");
});

it("a stored text keeps its code, its parameters and both wordings", () => {
  expect(readText(storeText(TEXTS.taken(80)))).toMatchObject({
    code: "test.taken",
    params: [80],
    zh: "端口 80 被占用。",
    en: "Port 80 is taken.",
  });
});

it("a row that holds only English still shows", () => {
  expect(readText("It is down.")).toMatchObject({ zh: "It is down.", en: "It is down." });
});

it("texts at any depth are put into one language", () => {
  const chinese = inLanguage({ rows: [{ id: 1, fix: TEXTS.retry, why: null }], taken: TEXTS.taken }, "zh");
  expect(chinese.rows).toEqual([{ id: 1, fix: "请重试。", why: null }]);
  expect(chinese.taken(80)).toBe("端口 80 被占用。");
});
