import type { Settings } from "../settings.js";
import type { ShownPattern } from "./schema.js";
import { readRoot, SECTIONS, type Sight, walk } from "./sections.js";
import { readBuild, readTotals } from "./snapshot.js";

const WORDING = {
  zh: {
    headings: { root: "我是谁", authored: "主人写的", volumes: "贯穿的主题", faces: "反复出现的规律" },
    forming: "还没有成形。",
    none: "还没有。",
    status: { not_built: "还没有完成过构建", complete: "构建完成于", degraded: "构建不完整，结束于" },
    points: (count: number): string => `共 ${count} 条记忆`,
    days: (count: number): string => `${count} 天`,
    redacted: "号码、邮箱、密钥、路径和账号已隐去，名字没有。",
    raw: "未脱敏，含私聊内容。",
  },
  en: {
    headings: { root: "Who I am", authored: "Written by the operator", volumes: "Themes", faces: "Patterns" },
    forming: "Still forming.",
    none: "None yet.",
    status: { not_built: "No build has finished", complete: "Built on", degraded: "Built with gaps on" },
    points: (count: number): string => `${count} memories`,
    days: (count: number): string => `${count} days`,
    redacted: "Numbers, e-mail addresses, keys, paths and accounts are redacted. Names are not.",
    raw: "Not redacted: it holds what was said in private.",
  },
};

/** One line that Markdown shows as written, with no link, picture or tag of its own. */
function plain(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/[\\`*_[\]<>&~|]|^[#+=-]/g, "\\$&");
}

/** HUMAN.md in pieces: the upper levels, and the operator's own entries word for word. */
export async function* humanText(sight: Sight, { name, language }: Settings["persona"]): AsyncGenerator<string> {
  const words = WORDING[language];
  const note = (...parts: string[]): string => `(${plain(parts.join(" · "))})`;
  const told = ({ id, content, audience, days }: ShownPattern): string =>
    `${plain(content)} ${note(id, audience.conversation, words.days(days.length), `${days[0]} – ${days.at(-1)}`)}`;
  const { status, completed_at } = await readBuild(sight);
  const built = `${words.status[status]} ${completed_at?.slice(0, 10) ?? ""}`.trim();
  const root = await readRoot(sight);
  yield `# ${plain(name)}\n\n${built} · ${words.points((await readTotals(sight)).points)}\n\n`;
  yield `> ${sight.view.isRedacted ? words.redacted : words.raw}\n\n`;
  yield `## ${words.headings.root}\n\n${root ? told(root) : words.forming}\n`;

  async function* list<Item>(
    heading: string,
    items: AsyncIterable<{ item: Item }>,
    tell: (item: Item) => string | false,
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
