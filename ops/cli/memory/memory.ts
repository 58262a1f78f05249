import { createModel } from "../../../adapters/model/client.js";
import { rewriteStore } from "../../../adapters/sqlite/copies.js";
import { both, joined } from "../../../config/wording.js";
import { readInstant, systemClock, type Text, t, UserError } from "../../../src/base/index.js";
import { findMessage } from "../../../src/chat/index.js";
import { forget as forgetTarget, type Target } from "../../../src/forget/index.js";
import {
  correct,
  knownRecord,
  recordIdOf,
  recordsNamed,
  searchIn,
  setPromoted,
  sourcesOf,
  textOfMessage,
} from "../../../src/memory/index.js";
import { listRecords, OFFERED } from "../../../src/reports/index.js";
import type { Change } from "../../../src/store/index.js";
import { dropVault, engineOf, inHome, syncVault } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { storeFile } from "../../home/stores.js";
import { confirm } from "../terminal/asking.js";
import { column } from "../terminal/columns.js";
import { printable, stamp } from "../terminal/printing.js";
import { wordFor } from "../terminal/words.js";
import { toSpeaker } from "./people.js";

const oneLine = (text: string): string => printable(text.replace(/\s+/g, " "));

export function search(
  words: string[],
  options: { conversation?: string; limit: number; past?: boolean; asOf?: string; json?: boolean },
): Promise<void> {
  return inHome(async (home) => {
    const { conversation = null, limit, past, json } = options;
    const asOf =
      options.asOf === undefined ? undefined : readInstant(options.asOf, Date.now(), home.settings.persona.timezone);
    if (asOf === null)
      throw new UserError(
        t(
          "--as-of 请写成 2026-05-01 或 2026-05-01T09:00 这样。",
          "Write --as-of as in 2026-05-01 or 2026-05-01T09:00.",
        ),
      );
    await syncVault(home);
    const model = createModel(home.config.model, { clock: systemClock });
    const hits = await searchIn(engineOf(home), model.embedder?.(), conversation, {
      text: words.join(" "),
      limit: Math.min(limit, 200),
      past,
      asOf,
    }).finally(() => model.close());
    if (!hits)
      throw new UserError(
        t("没有这个对话。请写成 qq:group:500 这样。", "There is no such conversation. Write it as in qq:group:500."),
      );
    if (json) return printJson({ hits });
    if (hits.length === 0)
      print(
        t(
          `什么也没找到。${conversation ? "" : "想连消息一起搜，请指定 --conversation。"}`,
          `Nothing was found.${conversation ? "" : " To search messages too, name a --conversation."}`,
        ),
      );
    for (const hit of hits) {
      const [id, what] =
        "recordId" in hit
          ? [hit.recordId, wordFor(hit.state === "active" ? hit.document : hit.state)]
          : [`m${hit.eventId}`, hit.speaker];
      print(both`${id}  ${stamp(hit.at, home.config)}  ${hit.conversation}  ${what}  ${oneLine(hit.text)}`);
    }
  });
}

/** Runs a change to memory, with the vault's edits taken in before it and the vault rewritten after. */
function changing(change: Change<Text>): Promise<void> {
  return inHome(async (home) => {
    await syncVault(home);
    print(await engineOf(home).run(change));
    await syncVault(home);
  });
}

export function show(name: string): Promise<void> {
  return changing(async (tx) => {
    const record = await knownRecord(tx, name);
    const shown = (key: string, value: unknown): string =>
      /(At|From|To)$/.test(key) ? new Date(Number(value)).toISOString() : oneLine(String(value));
    const lines = Object.entries(record)
      .filter(([, value]) => value)
      .map(([key, value]) => both`${key.padEnd(13)} ${shown(key, value)}`);
    for (const { message: id, speaker } of await sourcesOf(tx, { record: record.id })) {
      const message = await findMessage(tx, id);
      lines.push(
        both`${column(t("来源", "source"), 13)} m${id} ${speaker}: ${message ? oneLine(textOfMessage(message)) : t("（已过期）", "(expired)")}`,
      );
    }
    return joined(lines, "\n");
  });
}

export function edit(which: string, words: string[]): Promise<void> {
  return changing(async (tx) => {
    const [record, ...others] = await recordsNamed(tx, which);
    if (!record || others.length > 0)
      throw new UserError(
        t(
          `${record ? "有好几条记忆都含这些词" : "没有这条记忆"}。编号可用 "memory search" 查看。`,
          `${record ? "Several records hold those words" : "There is no such record"}. "memory search" shows their ids.`,
        ),
      );
    const { id } = await correct(tx, record, words.join(" ").trim());
    return t(`r${record.id} 已被 r${id} 取代。`, `r${record.id} is superseded by r${id}.`);
  });
}

export function promote(name: string | undefined, { undo }: { undo?: boolean }): Promise<void> {
  return changing(async (tx) => {
    if (name === undefined) {
      const offered = await listRecords(tx, OFFERED, 100);
      if (offered.length === 0)
        return t("角色还没有可以公开的、关于自己的记忆。", "The persona has no entry about itself to offer.");
      return joined(
        offered.map(({ id, conversation, text }) => `r${id}  ${conversation}  ${oneLine(text)}`),
        "\n",
      );
    }
    await setPromoted(tx, await knownRecord(tx, name), undo ? 0 : 1);
    return undo
      ? t(`${name} 已恢复原来的可见范围。`, `${name} is back with its own audience.`)
      : t(`${name} 现在可以出现在所有对话里。`, `${name} may now be shown in every conversation.`);
  });
}

interface ForgetOptions {
  person?: string;
  conversation?: string;
  message?: string;
  record?: string;
  withSources?: boolean;
  yes?: boolean;
}

function targetOf({ person, conversation, message, record, withSources }: ForgetOptions): Target {
  if ([person, conversation, message, record].filter(Boolean).length !== 1)
    throw new UserError(
      t(
        "请指定 --person、--conversation、--message、--record 中的一个。",
        "Name one of --person, --conversation, --message and --record.",
      ),
    );
  if (person) return { person: toSpeaker(person) };
  if (conversation) return { conversation };
  return record
    ? { record: recordIdOf(record) ?? 0, withSources }
    : { message: /^m\d{1,15}$/.test(message ?? "") ? Number(message?.slice(1)) : 0 };
}

export function forget(options: ForgetOptions): Promise<void> {
  return inHome(async (home) => {
    const target = targetOf(options);
    if (
      !options.yes &&
      !(await confirm(
        t("遗忘无法撤销，从备份恢复也不行。确定吗？", "This cannot be undone, even by a restore. Forget it?"),
      ))
    )
      throw new UserError(
        t("没有遗忘任何内容。加上 --yes 即可继续。", "Nothing was forgotten. Add --yes to go ahead."),
      );
    await syncVault(home);
    const { messages, records } = await engineOf(home).run((tx) => forgetTarget(tx, target));
    await syncVault(home);
    if (!home.settings.memory.vault) await dropVault(home.folder, engineOf(home));
    const isClean = home.config.databaseUrl !== undefined || (await rewriteStore(storeFile(home.folder)));
    print(
      t(
        `已遗忘 ${messages} 条消息和 ${records} 条记忆。${isClean ? "" : "数据库的日志正在使用，稍后会清空。"}`,
        `Forgot ${messages} messages and ${records} records.${isClean ? "" : " The store's log is in use, and will be emptied shortly."}`,
      ),
    );
  });
}
