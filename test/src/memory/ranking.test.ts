import { expect, it } from "vitest";
import { DAY } from "../../../src/base/clock.js";
import { dateIn } from "../../../src/memory/named-date.js";
import { startWorld } from "../../support/world.js";

const GROUP = "qq:group:500";

/** Each talk is ten days after the last, and is set apart from it by lines that match nothing. */
async function ranked(talks: string[][], query: string): Promise<string[]> {
  const world = await startWorld({ qq: { chattiness: 0 }, memory: { dailyAt: null } });
  for (const lines of talks) {
    for (const words of [...lines, "嗯嗯", "哦哦", "哈哈"]) await world.group(500, 1, words);
    await world.skip(10 * DAY);
  }
  return world.search(GROUP, query, { limit: 30 });
}

// Of two equal matches the newer wins, so each case has the one that should win said first.
it.each([
  ["a statement before a question", [["烤鸭好吃"], ["烤鸭好吃吗"]], "烤鸭", "烤鸭好吃", "烤鸭好吃吗"],
  [
    "the answer to a question before what follows a statement",
    [
      ["烤鸭呢", "甲"],
      ["烤鸭好", "乙"],
    ],
    "烤鸭",
    "甲",
    "乙",
  ],
  [
    "what covers the query before what repeats a part",
    [["烤鸭 北京"], ["烤鸭甲", "烤鸭乙", "烤鸭丙", "烤鸭丁", "烤鸭戊"], ["北京", "北京", "北京", "北京", "北京"]],
    "烤鸭 北京",
    "烤鸭 北京",
    "烤鸭丙",
  ],
  [
    "a line from a talk that holds the rest of the query",
    [["北京", "一", "二", "三", "烤鸭甲"], ["烤鸭乙"]],
    "烤鸭 北京",
    "烤鸭甲",
    "烤鸭乙",
  ],
  ["what was said about the day that is named", [["烤鸭甲"], ["烤鸭乙"]], "三月一号的烤鸭", "烤鸭甲", "烤鸭乙"],
])("ranks %s", async (_, talks, query, better, worse) => {
  expect((await ranked(talks, query)).filter((text) => text === better || text === worse)).toEqual([better, worse]);
});

it.each([
  ["十二月三十一日", 12, 31],
  ["十月十号那天", 10, 10],
  ["去年5月 20 号", 5, 20],
  ["三月去了3次", 3, 0],
  ["on 3rd of June", 6, 3],
  ["June 3, 2025", 6, 3],
  ["in June 2025", 6, 0],
])("reads the date in %s", (text, month, day) => {
  expect(dateIn(text)).toEqual({ month, day });
});

it("finds no date in a length of time", () => {
  expect(["三个月", "it may rain"].map(dateIn)).toEqual([null, null]);
});
