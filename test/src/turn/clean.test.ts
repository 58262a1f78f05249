import { describe, expect, it } from "vitest";
import { cleanWords } from "../../../src/turn/clean.js";

const clean = (text) => cleanWords(text, ["小满", "C++"]);

describe("a bubble", () => {
  it.each([
    ["要**慢慢**来", "要慢慢来"],
    ["***真的***，*别急*", "真的，别急"],
    ["it is **very** *good*", "it is very good"],
    ["一共**3**个，**共 5 元**", "一共3个，共 5 元"],
    ["## 结论\n__可以去__", "结论\n可以去"],
    ["睡吧<|im_end|>", "睡吧"],
    ["<|begin_of_box|>睡吧<｜end▁of▁sentence｜></s>", "睡吧"],
    ["<think>他累了</think>睡吧", "睡吧"],
    ["他累了</think>睡吧", "睡吧"],
    ['等下<tool_call>{"name":"x"}</tool_call>', "等下"],
    ['等下<｜DSML｜function_calls><｜DSML｜invoke name="x">书</｜DSML｜invoke></｜DSML｜function_calls>', "等下"],
    ["等下<｜tool▁calls▁begin｜>x<｜tool▁sep｜>{}", "等下"],
    ["小满: 在呢", "在呢"],
    ["**小满**：在呢", "在呢"],
    ["【小满】在呢", "在呢"],
    ["C++：在呢", "在呢"],
    ['m7 05-01 09:30 你: "他说\\"好\\""', '他说"好"'],
    ['→ m7 05-01 09:30 qq:20001 "阿青": (引用 m5 你: "走吗") "走"', "走"],
    ['m7 05-01 09:30 you: "fine"', "fine"],
    ['看[表情包 "猫猫点头"]', "看"],
    ["[图片]", ""],
    ["就这样[后略]", "就这样"],
    ["到了\\n你呢\\r\\n快点", "到了\n你呢\n快点"],
    ["\u202e在\u200b呢\u0000\ufeff", "在呢"],
    ["好的 NO_REPLY", "好的"],
  ])("loses what is not words: %s", (said, words) => expect(clean(said)).toBe(words));

  it.each([
    "2*3*4=24，2**10 是 1024，2**3**2 呢",
    "a*b*c 和 长*宽*高",
    "(*￣︶￣*) *^_^* (*ﾉωﾉ*)",
    "删掉 *.tmp 和 *.log",
    "138****1234，你个**，真**烦",
    "__init__ 里写",
    "#1 是我，#话题#",
    "放在 C:\\new\\notes 或 \\\\nas\\new 里",
    "换行要写 `\\n`",
    "阿青：你来吗（不来也行）",
    "小满今天很忙",
    "10:30 见，m2 芯片不错",
    "你：？",
    "[捂脸] <3 a<b>c",
    "👨‍👩‍👧 ❤️ 🏳️‍🌈",
    "沉默",
    "pass",
  ])("keeps what a person would type: %s", (said) => expect(clean(said)).toBe(said));

  it.each([
    "NO_REPLY",
    "no reply.",
    "[SILENT]",
    "<no_response>",
    "（沉默）",
    "【不回复】",
    "无需回复",
    "小满：**NO_REPLY**",
    "null",
  ])("stands for silence: %s", (said) => expect(clean(said)).toBeNull());
});
