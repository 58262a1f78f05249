import { statSync } from "node:fs";
import { importMessages, inBatches } from "../../src/memory/import.js";
import { readHistory } from "../history-file.js";
import { type Home, inHome, transactionsOf, userPath } from "../home.js";

const PROBLEMS_SHOWN = 50;
const BAR = 30;

export interface Progress {
  imported: number;
  skipped: number;
  bad: number;
}

export async function importFile(home: Home, file: string, isDryRun: boolean): Promise<Progress> {
  const { size } = statSync(file);
  const transactions = transactionsOf(home);
  const progress = { imported: 0, skipped: 0, bad: 0 };
  const redraw = (text: string): unknown => process.stderr.isTTY && process.stderr.write(`\r\u001b[K${text}`);
  for await (const lines of readHistory(file, home.settings.persona.timezone)) {
    redraw("");
    for (const line of lines)
      if ("problem" in line && ++progress.bad <= PROBLEMS_SHOWN) console.error(`Line ${line.number}: ${line.problem}`);
    for (const batch of inBatches(lines.flatMap((line) => ("message" in line ? line.message : [])))) {
      const { imported, skipped } = await transactions.run((tx) => importMessages(tx, batch, isDryRun));
      progress.imported += imported;
      progress.skipped += skipped;
    }
    const share = (lines.at(-1)?.bytesRead ?? 0) / size;
    if (share > 0)
      redraw(`[${"#".repeat(Math.round(BAR * Math.min(share, 1))).padEnd(BAR)}] ${progress.imported} messages`);
  }
  redraw("");
  return progress;
}

export function importHistory(name: string, { dryRun = false }: { dryRun?: boolean }): Promise<void> {
  return inHome(async (home) => {
    const { imported, skipped, bad } = await importFile(home, userPath(name), dryRun);
    console.log(
      `${dryRun ? "Would import" : "Imported"} ${imported} messages. Stored already, forgotten or blocked: ${skipped}. Bad lines: ${bad}.`,
    );
    if (imported > 0 && !dryRun)
      console.log(
        'The bridge indexes them for recall as it runs. "consolidate --imported" shows what learning from them would cost.',
      );
    if (bad > 0) process.exitCode = 1;
  });
}
