import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readHistory } from "../../ops/home/history-file.js";
import { scratchFolder } from "../support/folder.js";

const AT = Date.UTC(2025, 2, 4, 1, 5);
const said = (more = {}) => ({
  conversation: "qq:group:7",
  id: 1,
  speaker: { id: 42 },
  at: AT,
  text: "早，１",
  ...more,
});

async function read(content) {
  const file = join(scratchFolder(), "history");
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  const results = [];
  for await (const lines of readHistory(file, "Asia/Shanghai"))
    results.push(...lines.map((line) => ("message" in line ? line.message : `${line.place}: ${line.problem}`)));
  return results;
}

it.each([
  "2025-03-04T09:05:00+0800",
  "2025-03-04 10:05:00.000 +09",
  "2025-03-03 21:35 GMT-330",
  "2025-03-04 01:05:00 UTC",
  "2025-03-04t01:05z",
  "2025/3/4 9:05",
  "2025年3月4日9：05：00",
  "２０２５－０３－０４\u3000０９：０５",
  String(AT / 1000),
])("reads the time %s", async (at) => {
  expect(await read(said({ at }))).toMatchObject([{ at: AT }]);
});

it.each([
  20250304,
  20250304090500,
  45720.38,
  "03/04/2025 09:05",
  "2025-02-30",
  "2025/3/4 9:05 PM",
  "2025-03-04 09:05 CST",
])("does not guess at the time %s", async (at) => {
  expect(await read(said({ at }))).toEqual([expect.stringMatching(/^Line 1: at: write ISO/)]);
});

it("tidies ids and names, and leaves the words alone", async () => {
  expect(
    await read(said({ conversation: "qq：group：７ ", speaker: { id: "QQ：４２", name: " 甲\0" } })),
  ).toMatchObject([
    { connector: "qq", chat: { kind: "group", peer: "7" }, speaker: { id: "qq:42", name: "甲" }, text: "早，１" },
  ]);
});

it.each([0, 2])("reads a JSON list with an indent of %i, and numbers its bad entries", async (indent) => {
  const list = `\ufeff${JSON.stringify([said(), said({ text: null }), said({ id: 2 })], null, indent)}`;
  expect(await read(list)).toMatchObject([{ id: "1" }, expect.stringMatching(/^Entry 2: text/), { id: "2" }]);
  await expect(read(list.slice(0, -9))).rejects.toThrow("laid out as a JSON list");
});

it("reads a line that ends in a comma, and names the punctuation that spoils another", async () => {
  const line = JSON.stringify(said());
  expect(await read(`${line},\r\n\u3000\r\n${line.replace(":", "：")}\r\n${line.slice(0, -1)}`)).toMatchObject([
    { id: "1" },
    expect.stringMatching(/^Line 3: .*full-width/),
    "Line 4: is not JSON; write one object on each line",
  ]);
});
