import * as limits from "../../../adapters/documents/limits.js";
import { defineTexts, type Fault, prefixOf, printable, type Text, t } from "../../../src/base/index.js";

export const MAX_FILES = 2000;
export const MAX_ALL_PASSAGES = 20_000;
export const MAX_DEPTH = 8;

const SPLIT = t("请把它拆成几个小一些的文件。", "Split it into smaller files.");
const SHRINK = t("请去掉里面的图片，或把它拆开。", "Take its pictures out, or split it.");
const MAKE_ROOM = t("请移走一些文件。", "Take some files away.");

/** Why something in the folder is left out, and what to do. */
const REASONS = {
  encoding: [
    t("它不是 UTF-8 编码", "it is not UTF-8"),
    t("请在记事本里选“另存为”，编码选 UTF-8。", "In Notepad choose Save As, and UTF-8 under Encoding."),
  ],
  empty: [t("里面没有文字", "it holds no text"), t("请写入内容，或删掉它。", "Write something in it, or delete it.")],
  noText: [
    t("里面没有文字，可能是扫描件", "it holds no text, so it may be a scan"),
    t("请先用 OCR 识别出文字，再另存。", "Run OCR on it, and save the text."),
  ],
  password: [t("它有密码", "it has a password"), t("请另存一份没有密码的。", "Save a copy without one.")],
  oldWord: [
    t("它是旧的 .doc 格式", "it is in the old .doc format"),
    t("请用 Word 或 WPS 另存为 .docx，并移走旧文件。", "Save it as .docx in Word or WPS, and take the old file away."),
  ],
  damaged: [
    t("它已损坏，或内容与扩展名不符", "it is damaged, or is not what its extension says"),
    t("请打开它，重新另存一份。", "Open it, and save it afresh."),
  ],
  type: [
    t("不支持这种文件", "files of this kind are not read"),
    t("请另存为 .md、.txt、.docx 或 .pdf。", "Save it as .md, .txt, .docx or .pdf."),
  ],
  access: [
    t("打不开", "it cannot be opened"),
    t("请关掉占用它的程序，并确认当前用户有权读取。", "Close the program that holds it, and let this user read it."),
  ],
  loose: [
    t("它不在任何对话的文件夹里", "it is in no chat's folder"),
    t("请把它移到 all 或 qq-group-500 这样的文件夹里。", "Move it into all, or into a folder such as qq-group-500."),
  ],
  noChat: [
    t("这个名字不可能是任何对话", "its name is that of no possible chat"),
    t(
      "请改名为 all，或“连接的 id-类型-号码”，例如 qq-group-500、qq-private-20001。",
      "Name it all, or by a connector's id, a kind and a number, as in qq-group-500 or qq-private-20001.",
    ),
  ],
  size: [t(`它超过了 ${limits.MAX_FILE_MIB} MiB`, `it is over ${limits.MAX_FILE_MIB} MiB`), SHRINK],
  unpacked: [
    t(`它解压后超过 ${limits.MAX_UNPACKED_MIB} MiB`, `it unpacks to over ${limits.MAX_UNPACKED_MIB} MiB`),
    SHRINK,
  ],
  passages: [t(`它超过了 ${limits.MAX_PASSAGES} 段`, `it has over ${limits.MAX_PASSAGES} passages`), SPLIT],
  time: [t(`${limits.MAX_SECONDS} 秒内没有读完`, `reading it takes over ${limits.MAX_SECONDS} seconds`), SPLIT],
  stopped: [
    t(
      `读取中途退出了，多半是用完了 ${limits.MAX_HEAP_MIB} MiB 内存`,
      `its reader stopped, most likely at its ${limits.MAX_HEAP_MIB} MiB of memory`,
    ),
    SPLIT,
  ],
  full: [
    t(
      `加上它，所有文档会超过 ${MAX_ALL_PASSAGES} 段`,
      `with it the documents would have over ${MAX_ALL_PASSAGES} passages`,
    ),
    MAKE_ROOM,
  ],
  files: [t(`文档已有 ${MAX_FILES} 个`, `there are ${MAX_FILES} documents already`), MAKE_ROOM],
  depth: [
    t(`文件夹超过了 ${MAX_DEPTH} 层`, `it is over ${MAX_DEPTH} folders deep`),
    t("请把里面的文件往外移。", "Move its files further up."),
  ],
} satisfies Record<string, [why: Text, fix: Text]>;

export interface Problem {
  reason: keyof typeof REASONS;
  /** What the system or a library said. */
  detail?: string;
}

const TEXTS = defineTexts("knowledge", {
  leftOut: (path: string, reason: Problem["reason"], detail: string) =>
    t(
      `没有读入 knowledge/${path}：${REASONS[reason][0].zh}${detail && `（${detail}）`}。`,
      `knowledge/${path} is left out: ${REASONS[reason][0]}${detail && ` (${detail})`}.`,
    ),
  fix: (reason: Problem["reason"]) => REASONS[reason][1],
});

export function faultOf(path: string, { reason, detail = "" }: Problem): Fault {
  return { problem: TEXTS.leftOut(printable(path), reason, printable(prefixOf(detail, 80))), fix: TEXTS.fix(reason) };
}
