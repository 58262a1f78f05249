import { type CodedText, defineTexts, inLanguage, type Text, t, UserError, verbatim } from "../base/text.js";
import type { Alert } from "../ports/log.js";

/** A system's own words are a string. */
type Why = Text | string;

const TEXTS = defineTexts("store", {
  unwritable: (file: string | undefined, why: Why) =>
    t(`无法写入${file ? ` ${file}` : "文件"}：${inLanguage(why, "zh")}。`, `Cannot write ${file ?? "a file"}: ${why}.`),
  makeRoom: t(
    "请给那个磁盘腾出空间，并确认它可以写入。",
    "Free some space on that disk, and check that it is writable.",
  ),
  damaged: (where: string, why: Why) =>
    t(`${where} 已损坏：${inLanguage(why, "zh")}。`, `${where} is damaged: ${why}.`),
  restore: t(
    '请停掉桥接程序，把它复制一份留底，再用最新的备份运行 "restore"。没有备份的话，见 docs/deploy.md。',
    'Stop the bridge, keep a copy of it, and run "restore" with your latest backup. Without one, see docs/deploy.md.',
  ),
  refusing: (problem: Text) => t(`现在无法接收消息。${problem.zh}`, `Messages are NOT being accepted. ${problem}`),
});

export const STORE_UNAVAILABLE = "store:unavailable";
export const STORE_DAMAGED = "store:damaged";

/** The store could not write, as on a full disk. Nothing was changed, and the same write may work later. */
export class StoreUnavailable extends UserError {
  /** For the operator of a running persona. */
  readonly alert: Alert;

  constructor(problem: CodedText, fix: CodedText = verbatim("")) {
    super(problem, fix);
    this.alert = { cause: STORE_UNAVAILABLE, problem: TEXTS.refusing(problem), fix };
  }
}

export class Unwritable extends StoreUnavailable {
  constructor(
    file: string | undefined,
    readonly why: Why,
  ) {
    super(TEXTS.unwritable(file, why), TEXTS.makeRoom);
  }
}

/** What a query met in the store is spoilt. Other queries may work, but this one never will. */
export class StoreDamaged extends StoreUnavailable {
  override readonly alert: Alert;

  constructor(where: string, why: Why) {
    const problem = TEXTS.damaged(where, why);
    super(problem, TEXTS.restore);
    this.alert = { cause: STORE_DAMAGED, problem, fix: TEXTS.restore };
  }
}

const DISK_ERRORS = ["ENOSPC", "EDQUOT", "EFBIG", "EROFS"];

/** Gives a system error that the disk caused its fix. Any other is left as it is. */
export function explainDiskError(error: unknown): unknown {
  const { code = "", path, message } = Object(error) as NodeJS.ErrnoException;
  return DISK_ERRORS.includes(code) ? new Unwritable(path, message.replace(/,.*/s, "")) : error;
}
