import { termsOf } from "../../memory/terms.js";

/** What talk is made of whatever it is about. A document holds these words too, and they are no reason to show it. */
const EVERYDAY_CHINESE = `
  有没有 是不是 能不能 可不可以 怎么样 怎么办 怎么 怎样 为什么 什么 如何 哪里 哪儿 哪个 多少 时候 请问 知道 可以 应该 需要 没有 不是 就是 还是
  这个 那个 这样 那样 这么 那么 这里 那里 一下 一个 一点 一起 一直 有点 已经 真的 好像 感觉 觉得 其实 但是 不过 因为 所以 如果 要是 然后 而且
  还有 比较 自己 大家 有人 东西 事情 今天 明天 昨天 现在 刚才 刚刚 最近 早上 中午 下午 晚上 你好 谢谢 早安 晚安 再见 收到 没事 不错 看看 喜欢`;
const PARTICLES = "的了吗呢吧啊呀嘛哦噢嗯哈啦呗诶唉我你您他她它们咱啥咋这那很也都就又太是";
const EVERYDAY_ENGLISH = `hi hello hey thanks thank please ok okay yes yeah no not lol good great nice today tomorrow tonight
  morning night now know think want need like get got go going see tell anyone everyone really one time day there up out`;
const wordsIn = (list: string): string => list.trim().split(/\s+/).join("|");
const EVERYDAY = new RegExp(`${wordsIn(EVERYDAY_CHINESE)}|[${PARTICLES}]|\\b(?:${wordsIn(EVERYDAY_ENGLISH)})\\b`, "gi");

const isCharacter = (term: string): boolean => /^\p{Script=Han}$/u.test(term);

export interface Topic {
  /** A single Chinese character stands for every term that begins with it. */
  terms: { term: string; isPrefix: boolean }[];
  /** About how many words it has. */
  words: number;
}

/** What a line of talk is about. */
export function topicOf(line: string): Topic {
  const rest = line.replace(EVERYDAY, " ");
  const alone = new Set(rest.match(/(?<!\p{Script=Han})\p{Script=Han}(?!\p{Script=Han})/gu));
  const terms = termsOf(rest).filter((term) => !isCharacter(term) || alone.has(term));
  // Of the pairs in Chinese, about every second one lies across two words.
  const words = terms.reduce((sum, term) => sum + (/^\p{Script=Han}/u.test(term) ? 0.6 : 1), 0);
  return { terms: terms.map((term) => ({ term, isPrefix: isCharacter(term) })), words };
}
