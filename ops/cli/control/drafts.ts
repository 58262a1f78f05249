import { both, joined } from "../../../config/wording.js";
import { t } from "../../../src/base/index.js";
import * as reins from "../../../src/features/reins/index.js";
import { draftsBefore, type ToldDraft } from "../../../src/reports/index.js";
import { inHome } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";
import { runControl } from "./run.js";

type Listed = Omit<ToldDraft, "lines" | "earlier" | "cues" | "uses"> & { tokens: number; cost: number };

function listed({ lines: _l, earlier: _e, cues: _c, uses, ...draft }: ToldDraft): Listed {
  const tokens = uses.reduce((sum, use) => sum + use.tokens + use.estimatedTokens, 0);
  return { ...draft, tokens, cost: uses.reduce((sum, use) => sum + use.cost, 0) };
}

export function list({ json }: { json?: boolean }): Promise<void> {
  return inHome(async ({ store, config, settings }) => {
    const moment = { db: store.db, now: store.now(), settings };
    const all = Number.MAX_SAFE_INTEGER;
    const drafts = (await draftsBefore(moment, {}, all, all)).reverse().map(listed);
    if (json) return printJson(drafts);
    if (drafts.length === 0) return print(t("没有等着的草稿。", "No draft is waiting."));
    for (const draft of drafts) {
      const { id, createdAt, conversation, title, parts, caught, reason, tokens } = draft;
      const word = caught && JSON.stringify(caught);
      print(
        joined([`${id}`, stamp(createdAt, config), conversation, title && JSON.stringify(title)], "  "),
        ...parts.map((part) => both`    ${JSON.stringify(part)}`),
      );
      if (word) print(t(`    过滤词：${word}`, `    The filter catches ${word}`));
      if (reason) print(both`    ${t("理由：", "Reason: ")}${JSON.stringify(reason)}`);
      if (tokens > 0) print(both`    ${reins.spendText(draft)}`);
    }
    print(
      t(
        '\n"drafts send 编号" 发出，"drafts send 编号 内容" 改写后发出，"drafts drop 编号" 丢弃。',
        '\n"drafts send N" sends one, "drafts send N TEXT" rewords it, and "drafts drop N" drops it.',
      ),
    );
  });
}

export function send(id: number, words: string[], isConfirmed: boolean): Promise<void> {
  return runControl((tx) => reins.send(tx, id, { text: words.length > 0 ? words.join(" ") : undefined, isConfirmed }));
}

export function drop(id: number): Promise<void> {
  return runControl((tx) => reins.drop(tx, id));
}
