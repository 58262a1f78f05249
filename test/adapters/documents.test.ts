import { zipSync } from "fflate";
import { expect, it } from "vitest";
import { readPassages } from "../../adapters/documents/formats.js";
import { DocumentReader } from "../../adapters/documents/reader.js";
import { built } from "../../ops/home/built.js";
import { paragraph, pdfFile, table, wordFile } from "../support/documents.js";
import { FakeClock } from "../support/fake-clock.js";

const read = async (format, content) =>
  (await readPassages(format, Buffer.from(content))).map(({ heading, text }) => [heading, text]);

it("gives Markdown's sections their headings, and a table's rows their columns", async () => {
  const markdown = `---\ntitle: 店规\n---\n# 花店\n\n## 问：化水了怎么办？\n\n## 答：**切掉**，见[图解](https://a.invalid/b)\n
\`\`\`sh\n# 不是标题\n\`\`\`\n\n价格\n---\n\n| 花 | 价 |\n|--|--|\n| 玫瑰 | 5 & 6 |\n\n**签到**\n\n1. 发 /签到 <name>\n2. 等<!-- 别说 -->\n\n## 周一休息`;
  expect(await read("markdown", markdown)).toEqual([
    ["", "title: 店规"],
    ["花店 > 问：化水了怎么办？", "答：切掉，见图解 (https://a.invalid/b)\n# 不是标题"],
    ["花店 > 价格", "花: 玫瑰 | 价: 5 & 6"],
    ["花店 > 价格 > 签到", "1. 发 /签到 <name>\n2. 等"],
    ["花店", "周一休息"],
  ]);
});

it.each([
  ["问：几点开门", "答：九点"],
  ["Q1. When do you open", "A1. At nine"],
  ["1、问题：几点开门", "九点"],
  ["【问】几点开门", "【答】九点"],
  ["几点开门？", "九点"],
])("keeps the answer with %s", async (question, answer) => {
  const pair = `${question}\n\n${answer}\n`;
  for (const format of ["text", "markdown"])
    expect(await read(format, `一、常见问题\n\n${pair}\n${pair}`)).toEqual(
      Array(2).fill([`一、常见问题 > ${question}`, answer]),
    );
});

it("reads a bold label that no space follows", async () => {
  expect(await read("markdown", "**问：**几点开门\n**答：**九点")).toEqual([["问：几点开门", "答：九点"]]);
});

it("reads a pair on one line, two questions with one answer, and an answer that asks", async () => {
  expect(await read("text", "问：包邮吗？答：包\n问：能退吗\n问：能换吗\n答：看情况\n拆封了吗？\n没拆就行")).toEqual([
    ["问：包邮吗？", "答：包"],
    ["问：能退吗 问：能换吗", "答：看情况\n拆封了吗？\n没拆就行"],
  ]);
});

it("cuts a long section between sentences, or else between characters, and loses nothing", async () => {
  for (const [unit, end] of [
    ["先把土晾干，再换盆。", /。$/],
    ["🌵", /🌵$/u],
  ] as const) {
    const passages = await read("text", `# 换盆\n${unit.repeat(500)}`);
    expect(passages.length).toBeGreaterThan(2);
    expect(passages.map(([, text]) => text).join("")).toBe(unit.repeat(500));
    for (const passage of passages) expect(passage).toEqual(["换盆", expect.stringMatching(end)]);
  }
});

it("reads Notepad's mark and line ends as if they were not there", async () => {
  const text = "# 花店\n\n问：几点开门\n答：九点\n";
  for (const format of ["text", "markdown"])
    expect(await read(format, `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(await read(format, text));
});

it("reads Word's headings, bold titles and merged cells", async () => {
  const file = wordFile(
    paragraph("花店", { heading: 1 }),
    paragraph("价格", { isBold: true }),
    table(["类", "花"], ["切花", "玫瑰"], [null, "百合"]),
    paragraph("售后", { heading: 2 }),
    paragraph("七天包退"),
  );
  expect(await read("word", file)).toEqual([
    ["花店 > 价格", "类: 切花 | 花: 玫瑰\n类: 切花 | 花: 百合"],
    ["花店 > 售后", "七天包退"],
  ]);
});

it("reads a PDF's headings, and joins a sentence across lines and pages", async () => {
  const full = "浇水要等到盆土完全干透以后再浇，夏天尽量放在傍晚，冬天放在中";
  const file = pdfFile(["花店手册", ["养护", 16], full, "1"], ["花店手册", "午。", "问：要晒吗", "答：要", "2"]);
  expect(await read("pdf", file)).toEqual([
    ["养护", `${full}午。`],
    ["养护 > 问：要晒吗", "答：要"],
  ]);
});

const OLD_WORD = Buffer.from("d0cf11e0a1b11ae1", "hex");

it.each([
  ["encoding", "text", () => Buffer.from("bba8b5ea", "hex")],
  ["encoding", "markdown", () => Buffer.from("\ufeff花店", "utf16le")],
  ["encoding", "text", () => Buffer.from("shop", "utf16le")],
  ["empty", "markdown", () => "\ufeff\r\n"],
  ["noText", "pdf", () => pdfFile([])],
  ["noText", "pdf", () => pdfFile(["扫描软件 创建"], ["扫描软件 创建"])],
  ["oldWord", "word", () => OLD_WORD],
  ["password", "word", () => Buffer.concat([OLD_WORD, Buffer.from("EncryptedPackage", "utf16le")])],
  ["unpacked", "word", () => zipSync({ big: new Uint8Array(101 * 2 ** 20) }, { level: 1 })],
  ["passages", "text", () => "问：一\n答：二\n".repeat(5001)],
])("refuses for the reason %s (%s)", async (reason, format, content) => {
  await expect(read(format, content())).rejects.toMatchObject({ reason });
});

it("ends a read that takes too long, and goes on with the next", async () => {
  const clock = new FakeClock();
  const reader = new DocumentReader(built("adapters/documents/child.js"), clock);
  const slow = reader.read({ format: "pdf", bytes: pdfFile(["花店"]) });
  await clock.advance(60_000, async () => {});
  expect(await slow).toEqual({ reason: "time" });
  expect(await reader.read({ format: "pdf", bytes: Buffer.from("花店") })).toMatchObject({ reason: "damaged" });
  expect(await reader.read({ format: "text", bytes: Buffer.from("花店") })).toMatchObject({ passages: [{}] });
  reader.close();
});
