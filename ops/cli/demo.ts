import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { configSchema } from "../../config/schema.js";
import type { Chat } from "../../src/connector/port.js";
import type { Model } from "../../src/model/port.js";
import { readStatus } from "../../src/status.js";
import { openHome } from "../home.js";
import { openTerminal } from "./terminal.js";

interface Act {
  caption: string;
  chat: Chat;
  lines: [speaker: string, text: string][];
  /** What the model answers, if it is called. */
  answer: string;
}

const PRIVATE: Chat = { kind: "private", peer: "甲" };
const GROUP: Chat = { kind: "group", peer: "1" };

const ACTS: Act[] = [
  {
    caption: "私聊：连发三条，只回一次 / In private, a burst gets one turn",
    chat: PRIVATE,
    lines: [
      ["甲", "在吗"],
      ["甲", "我的薄荷叶子黄了"],
      ["甲", "是不是水浇多了"],
    ],
    answer: '{"say":["多半是","先晾它三天，别心软"]}',
  },
  {
    caption: "群聊：没人叫它，不调用模型 / In a group, talk among others costs no call",
    chat: GROUP,
    lines: [
      ["乙", "晚上吃什么"],
      ["丙", "楼下新开了家米线"],
    ],
    answer: "",
  },
  {
    caption: "被叫到才开口，模型的思考不会发出去 / Called by name, it answers, and the model's thinking stays out",
    chat: GROUP,
    lines: [["乙", "小满去不去"]],
    answer: '<think>要不要提香菜</think>{"say":["不放香菜就去"]}',
  },
  {
    caption: "也可以选择不说话 / It may choose silence",
    chat: GROUP,
    lines: [["乙", "行，六点楼下见"]],
    answer: '{"replyPlan":{"action":"listen"}}',
  },
];

/** The real pipeline in a throwaway home. Only the model's answers are written beforehand. */
export async function demo(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "persona-demo-"));
  const home = await openHome(folder, configSchema.parse({ turn: { settleMs: 500 }, pacing: false }));
  const route = [{ id: "scripted", name: "scripted", maxInputTokens: 16_000, maxOutputTokens: 2000 }];
  let text = "";
  const model: Model = { route: () => route, complete: async () => ({ text, status: null, usage: null }) };
  const terminal = await openTerminal(home, model);
  try {
    console.log("模型是脚本，回答都是事先写好的 / The model is scripted: its answers were written beforehand.");
    for (const { caption, chat, lines, answer } of ACTS) {
      console.log(`\n# ${caption}`);
      text = answer;
      for (const [speaker, said] of lines) {
        console.log(`${speaker}: ${said}`);
        await terminal.type({ chat, speaker, text: said });
      }
      await terminal.settled();
    }
    const { messages, usage, outbox } = await readStatus(home.store, Date.now(), home.settings);
    console.log(
      `\n${messages.accepted} messages stored, ${usage.calls} model calls, ${outbox.delivered} bubbles delivered.`,
    );
  } finally {
    await terminal.close();
    await home.store.close();
    rmSync(folder, { recursive: true });
  }
}
