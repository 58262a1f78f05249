import { Recent } from "../base/recent.js";
import { characterIn, type Moment, type Place } from "./character.js";

const VERB =
  "喜欢|热爱|爱好是?|兴趣是|沉迷于?|痴迷于?|擅长|专业是|养活?过|[爱常](?=[养看玩吃喝听打逛读写画做钓种拍骑跑弹唱追])|(?<![大同中小化文科])学(?![生校院期习会姐长妹弟霸])";
/** Each captures a list of things. A denial does not count. */
const LIKED = [
  // In 一个喜欢天文的高中生, what follows 的 is the person.
  new RegExp(`[个位名](?:${VERB})([^\\p{P}\\n的]{2,30})的`, "gu"),
  new RegExp(`(?<![不没别可恋个位名])(?:${VERB})[:：]?([^，。；！？,.;!?\\n]{2,60})`, "gu"),
  /对([^，。；！？,.;!?\n不没]{2,30}?)(?:很|非常|特别|十分)?(?:感兴趣|有兴趣|着迷|有研究)/gu,
  /(?<!not |n't |never )\b(?:likes|loves|enjoys|studies|hobbies(?: are|:)|fond of|passionate about) ([^.;!?\n]{3,80})/gi,
];
const AND = /[、和与及,]|还有| and /;
/** The verb or the description before the thing itself, as in 逛菜市场 or 半夜的泡面. */
const LEAD = /^(?:.*的(?=..)|很多|各种|[看玩吃喝听打逛读](?=..))/u;
const FILLER =
  /^(?:the|and|her|his|their|its|with|for|about|old|new|people|things|东西|别人|自己|大家|朋友|时候|一个|事情|聊天|说话)$/i;
const MOST = 40;

const WORDS = new Intl.Segmenter("zh", { granularity: "word" });

/** The subjects that a character's text says it cares for. It is a guess, which `persona.interests` adds to. */
export function interestsIn(text: string): string[] {
  const phrases = LIKED.flatMap((liked) => [...text.matchAll(liked)].flatMap(([, list = ""]) => list.split(AND)));
  const words = phrases.flatMap((phrase) => {
    const thing = phrase.trim().replace(LEAD, "");
    const parts = [...WORDS.segment(thing)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
    // A name such as 原神 is in no dictionary, and falls apart.
    return [...(thing.length <= 4 ? [thing] : []), ...parts.filter((word) => Buffer.byteLength(word) > 3).slice(-1)];
  });
  return [...new Set(words)].filter((word) => word.length > 1 && !FILLER.test(word)).slice(0, MOST);
}

const known = new Recent<string[]>(100);

/** `persona.interests` are those of the character that holds everywhere. */
export function interestsAt(moment: Moment, place: Place): string[] {
  const { id, instructions, background } = characterIn(moment, place);
  const text = [instructions, ...(background?.passages.map((it) => it.text) ?? [])].join("\n");
  const found = known.get(text) ?? interestsIn(text);
  known.set(text, found);
  return id === characterIn(moment, null).id ? [...moment.settings.persona.interests, ...found] : found;
}
