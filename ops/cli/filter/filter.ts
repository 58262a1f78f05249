import { loadConfig } from "../../../config/load.js";
import type { Config } from "../../../config/schema.js";
import { type Text, t, UserError } from "../../../src/base/index.js";
import { homeFolder } from "../../home/home.js";
import { print } from "../../home/language.js";
import { filterOf } from "../../home/settings.js";

/** What has been loaded. */
export function describeFilter(config: Config): Text {
  const { wordCount = 0, skipped = [], withholdsIncoming } = filterOf(config) ?? {};
  const { patterns = [], files = [] } = config.filter ?? {};
  const examples = skipped
    .slice(0, 3)
    .map((word) => JSON.stringify(word))
    .join(" ");
  const clauses = [
    t(
      `词：${wordCount}，正则：${patterns.length}，词表文件：${files.length}。`,
      `Words: ${wordCount}, patterns: ${patterns.length}, list files: ${files.length}.`,
    ),
    withholdsIncoming && t("收到的消息也会检查。", "Incoming messages are checked too."),
    skipped.length > 0 &&
      t(
        `跳过了 ${skipped.length} 个只有标点的词，例如 ${examples}。`,
        `Skipped for being only punctuation: ${skipped.length}, such as ${examples}.`,
      ),
  ].filter((clause) => !!clause);
  return t(clauses.map(({ zh }) => zh).join(""), clauses.map(({ en }) => en).join(" "));
}

export function test(texts: string[]): void {
  const config = loadConfig(homeFolder());
  const filter = filterOf(config);
  if (!filter)
    throw new UserError(
      t(
        "过滤器里还没有词。请在 config.yaml 的 filter 下填写 words、patterns 或 files。",
        "The filter has nothing to catch. Give it words, patterns or files under filter in config.yaml.",
      ),
    );
  const found = filter.find(texts);
  print(
    describeFilter(config),
    found === null ? t("没有命中。", "Nothing matches.") : t(`命中：${found}`, `Caught by: ${found}`),
  );
}
