import { describe, expect, it } from "vitest";
import { answerSchema, readLines } from "../../../../src/features/day/lines.js";
import { readAnswer } from "../../../../src/model/answer.js";

const rowsOf = (lines) => lines?.map(({ from, text }) => `${from} ${text}`);
const read = (answer) =>
  rowsOf(Object(readAnswer(typeof answer === "string" ? answer : JSON.stringify(answer), answerSchema)).answer?.day);

describe("a model's plan", () => {
  it.each([
    ["9:00", "09:00"],
    ["９：０５", "09:05"],
    [9, "09:00"],
    ["0930", "09:30"],
    ["09:30:00", "09:30"],
    ["2026-03-02T09:30", "09:30"],
    ["9:00-10:30", "09:00"],
    ["下午3点半", "15:30"],
    ["中午12点", "12:00"],
    ["晚上8:15", "20:15"],
    ["7:30 PM", "19:30"],
    ["12am", "00:00"],
    ["24:00", "23:59"],
  ])("may give a time as %j", (from, time) => {
    expect(read({ day: [{ from, text: "3 个花盆要洗" }] })).toEqual([`${time} 3 个花盆要洗`]);
  });

  it.each([
    ["in a fence, after thinking", '<think>嗯</think>```json\n{"day":[{"from":"9:00","text":"浇花"}]}\n```'],
    ["as a bare list", [{ from: "9:00", text: "浇花" }]],
    ["under other keys", { day: [{ time: "9:00", to: "10:00", activity: "浇花" }] }],
    ["as rows", { day: ["9:00 - 浇花"] }],
    ["by time", { day: { "9:00": "浇花" } }],
    ["among lines that cannot be read", { day: [null, { from: "25:00", text: "梦游" }, { from: "8:00" }, "9点浇花"] }],
  ])("may come %s", (_, answer) => expect(read(answer)).toEqual(["09:00 浇花"]));

  it("is put in order, and thinned to six lines that still reach the evening", () => {
    const day = [22, 8, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17].map((hour) => ({ from: `${hour}:00`, text: "忙" }));
    expect(read({ day }).map((row) => row.slice(0, 2))).toEqual(["08", "10", "12", "14", "16", "22"]);
  });

  it("has each text cut to one short line", () => {
    expect(read({ day: [{ from: "9:00", text: `浇\n${"花".repeat(500)}` }] })).toEqual([
      `09:00 浇 ${"花".repeat(77)}…`,
    ]);
  });

  it.each([[{ day: [] }], [{ day: [{ from: "早上", text: "浇花" }] }], [{ say: ["早"] }], ["今天浇花"]])(
    "is no plan as %j",
    (answer) => expect(read(answer)).toBeUndefined(),
  );
});

describe("the operator's lines", () => {
  it("are read from any keyboard, and keep their punctuation", () => {
    expect(rowsOf(readLines("１４：００　看书，喝茶\r\n\r\n9:00 - 3 pots to wash\n10:00 - 11:00 shift"))).toEqual([
      "09:00 3 pots to wash",
      "10:00 shift",
      "14:00 看书，喝茶",
    ]);
  });

  it.each([
    ["浇花", /cannot be read/],
    ["9:00", /cannot be read/],
    ["9:75 浇花", /cannot be read/],
    ["3个人吃饭", /cannot be read/],
    ["9:00 浇花\n09:00 看书", /two lines for 09:00/],
    [`9:00 ${"花".repeat(81)}`, /over 80/],
    ["1234567".replace(/./g, "$&:00 忙\n"), /at most 6/],
  ])("are refused as %j", (text, why) => expect(() => readLines(text)).toThrow(why));
});
