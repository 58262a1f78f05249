import type { Segment, SpeakerId } from "../../src/base/index.js";
import { defineTexts, t } from "../../src/base/index.js";
import type { Chat, ChatLimits, Failure, SendOutcome } from "../../src/ports/index.js";

export const TEXTS = defineTexts("demo", {
  disclaimer: t(
    "这是演示：模型和聊天的人都是脚本，消息不会发到任何地方。",
    "This is a demo: the model and the people are scripted, and nothing is sent anywhere.",
  ),
  forReal: t('要用真的账号和模型，请运行 "npm start"。', 'For a real account and model, run "npm start".'),
  commentsClosed: t("评论区已关闭回复", "the comment area is closed to replies"),
  noAnswer: t("平台没有及时答复", "the platform did not answer in time"),
});

export interface Person {
  id: SpeakerId;
  name: string;
}

export interface Place {
  connector: "qq" | "bilibili";
  chat: Chat;
  title?: string;
  limits?: ChatLimits;
}

/** An entry of a consolidation's patch. Its source is the line that carries it. */
export interface Lesson {
  document: string;
  text: string;
  title?: string;
  kind?: string;
  epistemic?: string;
  /** The text of the record that it supersedes. */
  replaces?: string;
}

/** One message, and all that the model and the platform make of it. The model knows a line by its `text`. */
export interface Line {
  by: Person;
  text: string;
  /** What comes before the text. */
  lead?: Segment[];
  quotesPrevious?: boolean;
  isWithdrawn?: boolean;
  /** The answers to the calls that find it pending, in order. Without any, it is let pass. */
  answers?: (object | { failure: Failure })[];
  lessons?: Lesson[];
  /** What becomes of the first bubble after it, if not delivery. */
  fate?: SendOutcome;
}

/** Lines that follow one another within minutes. */
export interface Scene {
  place: Place;
  lines: Line[];
}

export const ACCOUNTS = {
  qq: { id: "qq:70001", name: "小满" },
  bilibili: { id: "bilibili:70002", name: "小满的阳台" },
};

export const PEOPLE = {
  owner: { id: "qq:30001", name: "房东" },
  shu: { id: "qq:20001", name: "阿树" },
  shuOnBilibili: { id: "bilibili:41001", name: "一棵树" },
  pomelo: { id: "qq:20002", name: "柚子" },
  riceBall: { id: "qq:20003", name: "饭团" },
  cat: { id: "qq:20004", name: "老猫" },
  bean: { id: "qq:20005", name: "毛豆" },
  cloud: { id: "bilibili:41002", name: "路过的云" },
  soda: { id: "bilibili:41003", name: "橘子汽水" },
  moss: { id: "bilibili:41004", name: "苔藓观察员" },
} satisfies Record<string, Person>;

export const GROUP: Place = { connector: "qq", chat: { kind: "group", peer: "500" }, title: "阳台种菜互助会" };
export const COMMENTS: Place = {
  connector: "bilibili",
  chat: { kind: "comments", peer: "1-9001" },
  title: "第四盆薄荷，这次一定",
};
export const ROOM: Place = {
  connector: "bilibili",
  chat: { kind: "live", peer: "880001" },
  title: "一起给多肉换盆",
  limits: { maxTextLength: 20 },
};

export function privately({ id }: Person): Place {
  const [connector, peer = ""] = id.split(":");
  return { connector: connector as Place["connector"], chat: { kind: "private", peer } };
}
