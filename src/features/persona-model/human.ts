import { printable } from "../../base/quoting.js";
import { inLanguage, t } from "../../base/text.js";
import { dayOf } from "../../memory/wording.js";
import type { Settings } from "../../ports/settings.js";
import type { ShownPattern } from "./schema.js";
import { readRoot, SECTIONS, type Sight, walk } from "./sections.js";
import { readBuild, readTotals } from "./snapshot.js";

const WORDING = {
  headings: {
    root: t("我是谁", "Who I am"),
    authored: t("主人写的", "Written by the operator"),
    volumes: t("贯穿的主题", "Themes"),
    faces: t("反复出现的规律", "Patterns"),
  },
  forming: t("还没有成形。", "Still forming."),
  none: t("还没有。", "None yet."),
  status: {
    not_built: t("还没有完成过构建", "No build has finished"),
    complete: t("构建完成于", "Built on"),
    degraded: t("构建不完整，结束于", "Built with gaps on"),
  },
  points: (count: number) => t(`共 ${count} 条记忆`, `${count} memories`),
  days: (count: number) => t(`${count} 天`, `${count} days`),
  redacted: t(
    "号码、邮箱、密钥、路径和账号已隐去，名字没有。",
    "Numbers, e-mail addresses, keys, paths and accounts are redacted. Names are not.",
  ),
  raw: t("未脱敏，含私聊内容。", "Not redacted: it holds what was said in private."),
};

/** One line that Markdown shows as written, with no link, picture or tag of its own. */
function plain(text: string): string {
  return printable(text.replace(/[\s\p{Cc}]+/gu, " "))
    .trim()
    .replace(/[\\`*_[\]<>&~|]|^[#+=-]/g, "\\$&");
}

/** HUMAN.md in pieces: the upper levels, and the operator's own entries word for word. */
export async function* humanText(
  sight: Sight,
  { name, language, timezone }: Settings["persona"],
): AsyncGenerator<string> {
  const words = inLanguage(WORDING, language);
  const note = (...parts: string[]): string => `(${plain(parts.join(" · "))})`;
  const told = ({ id, content, audience, days }: ShownPattern): string =>
    `${plain(content)} ${note(id, audience.conversation, words.days(days.length), `${days[0]} – ${days.at(-1)}`)}`;
  const { status, completed_at } = await readBuild(sight);
  const built = `${words.status[status]} ${completed_at ? dayOf(Date.parse(completed_at), timezone) : ""}`.trim();
  const root = await readRoot(sight);
  yield `# ${plain(name)}\n\n${built} · ${words.points((await readTotals(sight)).points)}\n\n`;
  yield `> ${sight.view.isRedacted ? words.redacted : words.raw}\n\n`;
  yield `## ${words.headings.root}\n\n${root ? told(root) : words.forming}\n`;

  async function* list<Entry>(
    heading: string,
    items: AsyncIterable<{ item: Entry }>,
    tell: (item: Entry) => string | false,
  ): AsyncGenerator<string> {
    yield `\n## ${heading}\n\n`;
    let isEmpty = true;
    for await (const { item } of items) {
      const line = tell(item);
      if (line) yield `- ${line}\n`;
      isEmpty &&= !line;
    }
    if (isEmpty) yield `${words.none}\n`;
  }
  yield* list(
    words.headings.authored,
    walk(sight, SECTIONS.points),
    ({ id, authored, status, content, audience }) =>
      authored && status === "active" && `${plain(content)} ${note(id, audience.conversation)}`,
  );
  yield* list(words.headings.volumes, walk(sight, SECTIONS.volumes), told);
  yield* list(words.headings.faces, walk(sight, SECTIONS.faces), told);
}
