import { describe, expect, it } from "vitest";
import { compileFilter } from "../../adapters/filter/filter.js";

const filterOf = (words, patterns = []) => compileFilter({ words, patterns, incoming: false });

describe("a word", () => {
  const filter = filterOf([
    "六合彩",
    "發財",
    "什么鬼",
    "色情",
    "操",
    "ass",
    "shit",
    "A片",
    "64",
    "18+",
    "🐔巴",
    "𠮷祥",
  ]);

  it.each([
    ["六合彩", "买六 合\u200b彩吗"],
    ["六合彩", "六。合，彩"],
    ["六合彩", "第六。合彩票"],
    ["六合彩", "六👨‍👩‍👧合👍🏻彩"],
    ["六合彩", "六™合㊙️彩"],
    ["六合彩", "六丶合\u3164彩"],
    ["六合彩", "六[doge]合[微笑]彩"],
    ["六合彩", "[六合彩]"],
    ["六合彩", "\uf9d1合彩"],
    ["六合彩", "来玩六", "合", "彩吧"],
    ["發財", "发财"],
    ["什么鬼", "什麼鬼"],
    ["色情", "看色，情片"],
    ["色情", "红色 情况"],
    ["色情", "色", "情"],
    ["操", "我操"],
    ["ass", "你个ＡＳＳ啊"],
    ["ass", "my a.s s!"],
    ["ass", "a\u0336s\u0336s\u0336"],
    ["ass", "𝐀𝐒𝐒123"],
    ["ass", "kick", "áss"],
    ["A片", "看ａ 片"],
    ["64", "是⑥④吗"],
    ["18+", "18 ＋"],
    ["🐔巴", "🐔，巴"],
    ["𠮷祥", "很𠮷 祥"],
  ])("%s is found in %j", (word, ...texts) => expect(filter.find(texts)).toBe(word));

  it.each([
    ["class"],
    ["assume"],
    ["cl\u200bass"],
    ["has seen"],
    ["it's hit"],
    ["banana片"],
    ["1964年"],
    ["18岁"],
    ["巴士"],
    ["我喜欢红色，情况就是这样"],
    ["我喜欢红色", "情况就是这样"],
    ["六个合彩"],
    [""],
  ])("is not found in %j", (...texts) => expect(filter.find(texts)).toBeNull());

  it("is found after a place where it only seemed to be", () => {
    expect([filter.find(["class ass"]), filter.find(["红色，情况。色情"])]).toEqual(["ass", "色情"]);
  });

  it("is found where a longer one begins alike", () => {
    expect(filterOf(["六合彩票", "六合", "六"]).find(["六合"])).toBe("六");
    expect(filterOf(["六合彩票", "六合"]).find(["六合彩"])).toBe("六合");
  });

  it("that folds to nothing is skipped, and named", () => {
    const filter = filterOf(["---", "\u200b", "六合彩", "六 合 彩"]);
    expect(filter).toMatchObject({ skipped: ["---", "\u200b"], wordCount: 1 });
    expect(filter.find(["你好---\u200b"])).toBeNull();
  });
});

describe("a pattern", () => {
  it.each([
    ["加微信\\d{5}", "加 微 信：１２", "3-45"],
    ["開獎.{0,2}號碼", "开奖的号码"],
    ["[開關]奖", "关獎"],
    ["example\\.com", "ＥＸＡＭＰＬＥ．com"],
    ["VX\\s\\d", "vx　1"],
    ["（内部）", "(内部)"],
    ["^[０-９]+$", "好", "１２"],
    ["[\\u4e00-\\u9fa5]群", "加群"],
    ["\\u767c財", "發財"],
    ["\\Q（發）\\E", "（發）"],
  ])("%s matches %j", (pattern, ...texts) => {
    const filter = filterOf([], ["无关", pattern]);
    expect([filter.find(texts), filter.find(["内部"])]).toEqual([pattern, null]);
  });

  it("that would backtrack for ever comes to an end", () => {
    expect(filterOf([], ["(a+)+b$"]).find([`${"a".repeat(5000)}bc`])).toBeNull();
  });
});
