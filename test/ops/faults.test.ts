import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parseAst } from "vite";
import { describe, expect, it } from "vitest";
import * as bilibili from "../../adapters/bilibili/problems.js";
import { toFailure } from "../../adapters/model/failures.js";
import * as onebot from "../../adapters/onebot/problems.js";
import * as official from "../../adapters/qq-official/problems.js";
import { CATALOGUES, toChinese } from "../../ops/faults/index.js";
import { translator } from "../../ops/faults/translate.js";

const ROOT = join(import.meta.dirname, "../..");
const SLOT = /\{\w+\*?\}/g;
const ENTRIES = CATALOGUES.flatMap(Object.entries);

const sourceOf = (file) => readFileSync(join(ROOT, file), "utf8");
const filesIn = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => file.endsWith(".ts") && !/^ops.(console.web|faults)/.test(file));

/** A string in the source, with {} for each variable part. */
function textOf(node) {
  if (node.type === "Literal" && typeof node.value === "string") return node.value;
  if (node.type === "TemplateLiteral") return node.quasis.map(({ value }) => value.cooked).join("{}");
  if (node.type !== "BinaryExpression" || node.operator !== "+") return undefined;
  return (textOf(node.left) ?? "{}") + (textOf(node.right) ?? "{}");
}

function nodesUnder(node, found = []) {
  if (node.type) found.push(node);
  for (const child of Object.values(node)) if (child && typeof child === "object") nodesUnder(child, found);
  return found;
}

const nodesIn = (file) => nodesUnder(parseAst(sourceOf(file), { lang: "ts" }));
const sentencesOf = (text) => text.split(/(?<=\.) /).map((sentence) => sentence.replace(/\.$/, ""));
const wordedUnder = (nodes) => nodes.flatMap((node) => sentencesOf(textOf(node) ?? ""));
/** A sentence, and the pieces that the translator can take it apart into. */
const piecesOf = (sentence) => [
  sentence,
  ...(/^(.*) \((.*)\)$/.exec(sentence)?.slice(1) ?? []),
  sentence.replace(/^\{\} /, ""),
];
const untranslated = (texts) =>
  texts.flatMap((text) => text.split(/(?<=\.) /)).filter((sentence) => toChinese(sentence) === sentence);

describe("the Chinese catalogues", () => {
  it("hold only sentences that the source still has", () => {
    const files = filesIn("src", "adapters", "workers", "config", "ops");
    const worded = new Set(files.flatMap((file) => wordedUnder(nodesIn(file))).flatMap(piecesOf));
    expect(ENTRIES.map(([key]) => key).filter((key) => !worded.has(key.replace(SLOT, "{}")))).toEqual([]);
  });

  it("have each sentence once, with the same variable parts in both languages, and none hidden by another", () => {
    const keys = ENTRIES.map(([key]) => key);
    expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
    const filled = (text) => text.replace(SLOT, (slot) => `<${slot.slice(1, -1)}>`);
    for (const [key, chinese] of ENTRIES) {
      expect(new Set(chinese.match(SLOT)), key).toEqual(new Set(key.match(SLOT)));
      expect(toChinese(filled(key))).toBe(filled(chinese));
    }
  });

  it("cover every problem that a connector exports", () => {
    const problemsIn = (value) => {
      if (typeof value !== "function") return "problem" in value ? [value] : Object.values(value).flatMap(problemsIn);
      return value.name === "toError" ? [] : (made[value.name] ?? expect.unreachable(`Call ${value.name} here`));
    };
    const made = {
      nobodyConnected: [onebot.nobodyConnected("127.0.0.1:6199")],
      cannotListen: ["EADDRINUSE", "EACCES"].map((code) => onebot.cannotListen("[::1]:6199", code)),
      unreachable: [onebot.unreachable("nas"), onebot.unreachable("nas", "HTTP 502"), bilibili.unreachable("code -1")],
      wrongAccount: [onebot.wrongAccount("10001", "10002")],
      selfEchoOff: [onebot.selfEchoOff("Start the bridge.")],
      callFailed: ["apiUrl", "tokenUrl"].map((setting) => official.callFailed(setting, "HTTP 500, code 1")),
      dropped: [official.dropped("close code 1006")],
      shutOut: Array.from({ length: 1000 }, (_, code) => official.shutOut(4000 + code)).filter(Boolean),
    };
    const problems = [onebot, official, bilibili].flatMap(problemsIn);
    expect(problems.length).toBeGreaterThan(40);
    expect(untranslated(problems.flatMap(({ problem, fix }) => [problem, fix]))).toEqual([]);
  });

  it("cover every failure of a model call", () => {
    const table = nodesIn("adapters/model/failures.ts").find(({ id }) => id?.name === "REASONS");
    const reasons = nodesUnder(table).find(({ type }) => type === "ObjectExpression").properties;
    const failures = reasons.flatMap(({ key }) => [toFailure(key.name), toFailure(key.name, 400, "some_code")]);
    expect(failures.length).toBeGreaterThan(40);
    expect(untranslated(failures.flatMap(({ problem, fix }) => [problem, fix]))).toEqual([]);
  });

  it("cover the reasons for a send's outcome, each connector's own faults, and the console's refusals", () => {
    const connectors = filesIn("adapters/onebot", "adapters/qq-official", "adapters/bilibili");
    const isTold = ({ key, id }) => /^(problem|fix|echoFix|reason|caveat)$/.test((key ?? id)?.name);
    const isRefusal = ({ callee }) => callee?.name === "Refusal";
    const told = [
      ...connectors.filter((file) => file.endsWith("outcome.ts")).flatMap(nodesIn),
      ...[...connectors, ...filesIn("src/outbox", "src/alerts", "src/model", "src/consolidation")]
        .filter((file) => !file.endsWith("problems.ts"))
        .flatMap((file) => nodesIn(file).filter(isTold))
        .map(({ value, init }) => value ?? init ?? {}),
      ...filesIn("ops/console").flatMap((file) =>
        nodesIn(file)
          .filter(isRefusal)
          .flatMap((it) => it.arguments),
      ),
    ];
    const platformsWords = ["msg in 1s", "msg repeat", "EventChecker Failed"];
    const sentences = wordedUnder(told).filter((it) => /\w \w/.test(it) && !platformsWords.includes(it));
    expect(sentences.length).toBeGreaterThan(150);
    expect(untranslated(sentences)).toEqual([]);
  });
});

describe("translating a fault", () => {
  it.each([
    [
      "The model my model is paused. The account's balance is used up (HTTP 402, Arrearage).",
      "模型 my model 已暂停使用。账户余额已用完（HTTP 402，Arrearage）。",
    ],
    ["qq: QQ has logged the account out.", "qq：账号被 QQ 下线了。"],
    ["qqbot: QQ gave no access token (no answer in time).", "qqbot：没能从 QQ 取得访问凭证（等答复超时）。"],
    ["Live room 7 cannot be heard: ECONNRESET.", "收不到直播间 7 的消息：ECONNRESET。"],
    ["it goes as text: the account is offline", "改发文字：账号不在线"],
    [
      "a late answer: an earlier try may have arrived, and now the bot is muted there (HTTP 400, code 40054002)",
      "迟到的答复：之前那次可能已经送达，这次的结果是：机器人在那里被禁言了（HTTP 400，错误码 40054002）",
    ],
    [
      "the platform's answer; its visibility is unknown, as Bilibili hides some comments silently",
      "平台确认收到；B 站会悄悄隐藏一些评论，别人不一定看得到",
    ],
    [
      "Bubble 3 is delivered. Nobody knows this (yet). Look in the chat.",
      "消息 3 的状态是“已送达”。Nobody knows this (yet). 请到聊天里看一下。",
    ],
  ])("%s", (english, chinese) => expect(toChinese(english)).toBe(chinese));

  it("keeps a variable part as text, even one that looks like a slot, a pattern or a known sentence", () => {
    const translate = translator({ "{a*} met {b}": "{b} 见了 {a*}", gone: "走了" });
    expect(translate("$& <b>{b}</b> met gone.")).toBe("gone 见了 $& <b>{b}</b>。");
  });

  it("leaves alone a text that it does not know", () => {
    const pieces = fc.constantFrom("constructor", "x", "。", ". ", ": ", "; ", " (", ")", "\n", " ", "{why}");
    const texts = fc.array(pieces).map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, (text) => toChinese(text) === text),
      { seed: 1, numRuns: 500 },
    );
  });

  it("stops at a fixed depth, however deeply reasons are nested", () => {
    const nested = toChinese("a late answer: ".repeat(20_000));
    expect(nested.match(/迟到的答复/g)).toHaveLength(6);
    for (const text of ["a: ".repeat(50_000), `x${" (y)".repeat(50_000)}`]) expect(toChinese(text)).toBe(text);
  });
});
