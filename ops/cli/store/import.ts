import { statSync } from "node:fs";
import { both } from "../../../config/wording.js";
import { t, UserError } from "../../../src/base/index.js";
import { importMessages, inBatches } from "../../../src/inbox/index.js";
import { readHistory } from "../../home/history-file.js";
import { engineOf, type Home, inHome, userPath } from "../../home/home.js";
import { local, print, printError } from "../../home/language.js";

const PROBLEMS_SHOWN = 50;
const BAR = 30;

export interface Progress {
  imported: number;
  skipped: number;
  bad: number;
  /** The ids of those that the messages belong to. */
  connectors: string[];
}

export async function importFile(home: Home, file: string, isDryRun: boolean): Promise<Progress> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(t(`没有 ${file} 这个文件。`, `There is no file ${file}.`));
  const connectors = new Set<string>();
  const transactions = engineOf(home);
  const progress = { imported: 0, skipped: 0, bad: 0 };
  const redraw = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\u001b[K${text}`);
  for await (const lines of readHistory(file, home.settings.persona.timezone)) {
    redraw("");
    for (const line of lines)
      if ("problem" in line && ++progress.bad <= PROBLEMS_SHOWN) printError(both`${line.place}: ${line.problem}`);
    const messages = lines.flatMap((line) => ("message" in line ? line.message : []));
    for (const { connector } of messages) connectors.add(connector);
    for (const batch of inBatches(messages)) {
      const { imported, skipped } = await transactions.run((tx) => importMessages(tx, batch, isDryRun));
      progress.imported += imported;
      progress.skipped += skipped;
    }
    const share = (lines.at(-1)?.bytesRead ?? 0) / stats.size;
    if (share > 0)
      redraw(
        `[${"#".repeat(Math.round(BAR * Math.min(share, 1))).padEnd(BAR)}] ${progress.imported} ${local(t("条消息", "messages"))}`,
      );
  }
  redraw("");
  return { ...progress, connectors: [...connectors] };
}

export function importHistory(name: string, { dryRun = false }: { dryRun?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const { imported, skipped, bad, connectors } = await importFile(home, userPath(name), dryRun);
    print(
      t(
        `${dryRun ? "将导入" : "已导入"} ${imported} 条消息。已存在、已遗忘或已屏蔽：${skipped}。有问题的行：${bad}。`,
        `${dryRun ? "Would import" : "Imported"} ${imported} messages. Stored already, forgotten or blocked: ${skipped}. Bad lines: ${bad}.`,
      ),
    );
    const unknown = connectors.filter((id) => !Object.hasOwn(home.settings.chatRules, id));
    if (unknown.length > 0)
      print(
        t(
          `config.yaml 里没有 id 为 ${unknown.slice(0, 5).join(" 或 ")} 的连接。添加之前，任何对话都想不起这些消息。`,
          `config.yaml has no connector with the id ${unknown.slice(0, 5).join(" or ")}. No chat recalls those messages until it has.`,
        ),
      );
    if (imported > 0 && !dryRun)
      print(
        t(
          '桥接程序运行时会为它们建立索引，以便回想。"consolidate --imported" 会显示把它们整理成记忆要花多少钱。',
          'The bridge indexes them for recall as it runs. "consolidate --imported" shows what learning from them would cost.',
        ),
      );
    if (bad > 0) process.exitCode = 1;
  });
}
